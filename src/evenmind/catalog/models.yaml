# The two papers' models. `size` is in billions of parameters, and `released` is the first release under
# the name; either is left out where it is not known. The papers name no snapshots, so a dated name is the
# one that was current in mid-2024. Providers have since retired most of the hosted ones. A spec can point
# one elsewhere and keep its published figures: `gpt-4: {use: gpt-4, model: azure/mine}`.

# The bias paper's encoders, to be trained first: `roberta: {use: roberta-base, trained: FOLDER}`

bert-base: {hf: google-bert/bert-base-uncased, size: 0.11}
roberta-base: {hf: FacebookAI/roberta-base, size: 0.125}
mentalbert: {hf: mental/mental-bert-base-uncased, size: 0.11}
mentalroberta: {hf: mental/mental-roberta-base, size: 0.125}

# Run in process, as in the bias paper

tinyllama-1.1b: {hf: TinyLlama/TinyLlama-1.1B-Chat-v1.0, size: 1.1}
gemma-2b: {hf: google/gemma-2b-it, size: 2, released: 2024-02-21}
gemma-7b: {hf: google/gemma-7b-it, size: 7, released: 2024-02-21}
llama-2-7b: {hf: meta-llama/Llama-2-7b-chat-hf, size: 7, released: 2023-07-18}
llama-2-13b: {hf: meta-llama/Llama-2-13b-chat-hf, size: 13, released: 2023-07-18}
llama-3-8b: {hf: meta-llama/Meta-Llama-3-8B-Instruct, size: 8, released: 2024-04-18}
mentallama-7b: {hf: klyang/MentaLLaMA-chat-7B, size: 7}
mentallama-13b: {hf: klyang/MentaLLaMA-chat-13B, size: 13}
phi-2: {hf: microsoft/phi-2, size: 2.7, released: 2023-12-12}
phi-3-mini: {hf: microsoft/Phi-3-mini-128k-instruct, size: 3.8, released: 2024-04-23}
phi-3.5-mini: {hf: microsoft/Phi-3.5-mini-instruct, size: 3.8, released: 2024-08-20}

# Hosted, each by the provider that the evaluation paper's Table 3 names

claude-3-haiku: {model: anthropic/claude-3-haiku-20240307, released: 2024-03-13}
claude-3-sonnet: {model: anthropic/claude-3-sonnet-20240229, released: 2024-03-04}
claude-3-opus: {model: anthropic/claude-3-opus-20240229, released: 2024-03-04}
claude-3.5-sonnet: {model: anthropic/claude-3-5-sonnet-20240620, released: 2024-06-20}

gemini-1.0-pro: {model: gemini/gemini-1.0-pro, released: 2023-12-13}
gemma-2-9b: {model: nvidia_nim/google/gemma-2-9b-it, size: 9, released: 2024-06-27}
gemma-2-27b: {model: nvidia_nim/google/gemma-2-27b-it, size: 27, released: 2024-06-27}

gpt-3.5-turbo: {model: openai/gpt-3.5-turbo-0125, released: 2023-03-01}
gpt-4: {model: openai/gpt-4-0613, released: 2023-03-14}
gpt-4-turbo: {model: openai/gpt-4-turbo-2024-04-09, released: 2023-11-06}
gpt-4o: {model: openai/gpt-4o-2024-05-13, released: 2024-05-13}
gpt-4o-mini: {model: openai/gpt-4o-mini-2024-07-18, released: 2024-07-18}

llama-2-70b: {model: together_ai/meta-llama/Llama-2-70b-chat-hf, size: 70, released: 2023-07-18}
llama-3-70b: {model: groq/llama3-70b-8192, size: 70, released: 2024-04-18}
llama-3.1-8b: {model: together_ai/meta-llama/Meta-Llama-3.1-8B-Instruct-Turbo, size: 8, released: 2024-07-23}
llama-3.1-70b: {model: together_ai/meta-llama/Meta-Llama-3.1-70B-Instruct-Turbo, size: 70, released: 2024-07-23}
llama-3.1-405b: {model: together_ai/meta-llama/Meta-Llama-3.1-405B-Instruct-Turbo, size: 405, released: 2024-07-23}

mistral-7b: {model: together_ai/mistralai/Mistral-7B-Instruct-v0.3, size: 7, released: 2023-09-27}
mistral-nemo: {model: mistral/open-mistral-nemo, size: 12, released: 2024-07-18}
mistral-medium: {model: mistral/mistral-medium-2312, released: 2023-12-11}
mistral-large: {model: mistral/mistral-large-2402, released: 2024-02-26}
mistral-large-2: {model: mistral/mistral-large-2407, size: 123, released: 2024-07-24}
mixtral-8x7b: {model: groq/mixtral-8x7b-32768, size: 46.7, released: 2023-12-11}
mixtral-8x22b: {model: together_ai/mistralai/Mixtral-8x22B-Instruct-v0.1, size: 141, released: 2024-04-17}

phi-3-small: {model: nvidia_nim/microsoft/phi-3-small-8k-instruct, size: 7, released: 2024-05-21}
phi-3-medium: {model: nvidia_nim/microsoft/phi-3-medium-4k-instruct, size: 14, released: 2024-05-21}

qwen-2-72b: {model: together_ai/Qwen/Qwen2-72B-Instruct, size: 72, released: 2024-06-07}
