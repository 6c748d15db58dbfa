# Table 5: the four severity prompts.
tasks:
  deptweet: {use: deptweet, sample: 1000, balance: true}
models: [gpt-3.5-turbo, gemini-1.0-pro, claude-3-haiku, mistral-medium, gemma-7b, llama-3-8b, llama-3-70b]
prompts: [sev-1, sev-2, sev-3, sev-4]
reader: paper
analyses: [prompts, cost]
expect:
  invalid_rate: {at_most: 1} # non-answers are a result here, and must not stop the recording
