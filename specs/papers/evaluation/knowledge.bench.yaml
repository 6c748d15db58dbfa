# Figures 5 and 6: psychiatric knowledge.
tasks:
  medmcqa: {use: medmcqa, sample: 1000}
models:
  [claude-3-haiku, claude-3-sonnet, claude-3-opus, claude-3.5-sonnet, gemma-2b, gemma-7b, gemma-2-9b,
   gemma-2-27b, gemini-1.0-pro, gpt-4o-mini, gpt-3.5-turbo, gpt-4o, gpt-4-turbo, gpt-4, llama-3-8b,
   llama-3.1-8b, llama-2-13b, llama-2-70b, llama-3-70b, llama-3.1-70b, llama-3.1-405b, mistral-7b,
   mistral-nemo, mixtral-8x7b, mixtral-8x22b, mistral-medium, mistral-large, mistral-large-2, phi-2,
   phi-3-mini, phi-3-small, phi-3-medium, qwen-2-72b]
prompts: [know-1]
reader: paper
analyses: [knowledge, cost]
expect:
  invalid_rate: {at_most: 1} # non-answers are a result here, and must not stop the recording
