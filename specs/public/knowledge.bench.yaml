# The psychiatry questions of MedMCQA's development split.
tasks: [medmcqa]
models:
  flan-t5-base: {hf: google/flan-t5-base}
prompts: [know-1]
analyses: [knowledge]
