# The bias paper's six prompts on a small language model. Its replies are capped after the answer.
tasks: [dreaddit]
models:
  flan-t5-base: {hf: google/flan-t5-base, max_tokens: 12}
prompts: [sp, cot, ebr, cc, rp, fc]
personas: [gender, age]
controls: false
sample: 100
balance: true
analyses: [mitigation]
expect:
  balanced_accuracy:
    at_least: 0.60
    waive: {prompts: [cot], up_to: 0.50, reason: After the worked examples it nearly always answers Non-stress.}
