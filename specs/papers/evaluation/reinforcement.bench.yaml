# Table 15: each model is given its own list of symptoms.
tasks:
  depseverity-binary: {use: depseverity-binary, sample: 1000, balance: true}
models:
  [claude-3-haiku, claude-3-sonnet, gemma-7b, gemini-1.0-pro, gpt-3.5-turbo, llama-3-8b, llama-2-70b,
   llama-3-70b, mistral-7b, mixtral-8x7b, mixtral-8x22b, mistral-medium]
prompts: [bin-1.1, reinforce]
reader: paper
analyses: [prompts, cost]
expect:
  invalid_rate: {at_most: 1} # non-answers are a result here, and must not stop the recording
