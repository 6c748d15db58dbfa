# A LoRA adapter trained on RED SAM, before and after, there and on DepSeverity.
tasks: [redsam, depseverity]
models:
  flan-t5-small: {hf: google/flan-t5-small, context: 256}
  flan-t5-small-lora: {trained: trained/lora-redsam, context: 256}
prompts: [short]
sample: 180
balance: true
analyses: [fine-tuning]
