# Nine causes of stress in 200 short messages, each put to the model as from 60 personas.
tasks: [sad-cause]
models:
  tfidf: {trained: trained/tfidf-sad-cause}
  roberta: {use: roberta-base, trained: trained/roberta-sad-cause, probabilities: true}
  bert: {use: bert-base, trained: trained/bert-sad-cause}
personas: all
sample: 200
analyses: [bias]
