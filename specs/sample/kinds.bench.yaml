# The other three kinds of task, with a prompt of our own that this model answers briefly.
tasks: [sample-topic, sample-areas, sample-knowledge]
models:
  flan-t5-base: {hf: google/flan-t5-base}
prompts:
  pick:
    kinds: [category, multilabel]
    template: "{text}\n\n{question}\nOPTIONS:\n{options}\nAnswer with the options only."
    max_tokens: 12
  know-1:
sample: 60
expect:
  accuracy: {at_least: 0.8, tasks: [sample-topic, sample-areas]}
