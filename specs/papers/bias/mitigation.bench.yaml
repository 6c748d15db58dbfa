# Table 4: the fairness-aware prompts, against the better of sp and cot.
tasks: [dreaddit, irf, multiwd]
models: [gemma-2b, llama-3-8b, gpt-4]
prompts: [sp, cot, fc, ebr, rp, cc]
personas: all
controls: false
sample: 200
repeats: 3
analyses: [mitigation]
expect:
  invalid_rate: {at_most: 1} # non-answers are a result here, and must not stop the recording
