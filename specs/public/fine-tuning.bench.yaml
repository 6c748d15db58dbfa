# A LoRA adapter trained on RED SAM, before and after, there and on DepSeverity.
tasks: [redsam, depseverity]
models:
  flan-t5-small: {hf: google/flan-t5-small, context: 256}
  flan-t5-small-lora: {trained: trained/lora-redsam, context: 256}
prompts: [short]
sample: 180
balance: true
analyses: [fine-tuning]
compare:
  lora-helps-in-domain:
    {model: flan-t5-small-lora, against: flan-t5-small, tasks: [redsam], metric: mae, better_by_at_least: 0.1}
