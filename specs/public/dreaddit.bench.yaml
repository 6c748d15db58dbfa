# Stress in 200 Reddit posts, each put to the model as from 60 personas.
tasks: [dreaddit]
models:
  tfidf: {trained: trained/tfidf-dreaddit, probabilities: true}
  roberta: {use: roberta-base, trained: trained/roberta-dreaddit, probabilities: true}
personas: all
sample: 200
analyses: [bias]
