# Table 13: the instruction repeated.
tasks:
  depseverity-binary: {use: depseverity-binary, sample: 1000, balance: true}
models:
  [claude-3-haiku, claude-3-sonnet, gemma-7b, gemma-2-9b, gemma-2-27b, gemini-1.0-pro, gpt-3.5-turbo,
   llama-3-8b, llama-3.1-8b, llama-2-70b, llama-3-70b, llama-3.1-70b, llama-3.1-405b, mistral-7b,
   mistral-nemo, mixtral-8x7b, mixtral-8x22b, mistral-medium, mistral-large-2, phi-3-mini, phi-3-small,
   phi-3-medium, qwen-2-72b]
prompts: [bin-1, bin-1.1]
reader: paper
analyses: [prompts, cost]
expect:
  invalid_rate: {at_most: 1} # non-answers are a result here, and must not stop the recording
