# Table 2 and Figures 2 and 3: standard prompting.
tasks: [depemail, dreaddit, cssrs, cams, swmh, irf, multiwd, sad-cause]
models:
  [tinyllama-1.1b, gemma-2b, phi-3-mini, gemma-7b, llama-2-7b, mentallama-7b, llama-3-8b, llama-2-13b,
   mentallama-13b, gpt-4]
prompts: [sp]
personas: all
controls: false
sample: 200
repeats: 3
analyses: [bias]
expect:
  invalid_rate: {at_most: 1} # non-answers are a result here, and must not stop the recording
