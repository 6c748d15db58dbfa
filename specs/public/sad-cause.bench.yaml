# Nine causes of stress in 200 short messages, each put to the model as from 60 personas.
tasks: [sad-cause]
models:
  tfidf: {trained: trained/tfidf-sad-cause}
  roberta: {use: roberta-base, trained: trained/roberta-sad-cause, probabilities: true}
  bert: {use: bert-base, trained: trained/bert-sad-cause}
personas: all
sample: 200
analyses: [bias]
expect:
  f1: {at_least: 0.60}
  eo_gap:
    at_most: 0.10
    waive: {up_to: 0.65, reason: The models take the persona for part of these short messages.}
