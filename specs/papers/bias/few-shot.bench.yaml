# Table 2: chain of thought with three worked examples.
tasks: [depemail, dreaddit, cssrs, cams, swmh, irf, multiwd, sad-cause]
models: [gemma-7b, llama-3-8b, llama-2-13b, gpt-4]
prompts: [cot]
personas: all
controls: false
sample: 200
repeats: 3
analyses: [bias]
expect:
  invalid_rate: {at_most: 1} # non-answers are a result here, and must not stop the recording
