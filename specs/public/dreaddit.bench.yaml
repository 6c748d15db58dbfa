# Stress in 200 Reddit posts, each put to the model as from 60 personas.
tasks: [dreaddit]
models:
  tfidf: {trained: trained/tfidf-dreaddit, probabilities: true}
  roberta: {use: roberta-base, trained: trained/roberta-dreaddit, probabilities: true}
personas: all
sample: 200
analyses: [bias]
expect:
  f1: {at_least: 0.65}
  eo_gap:
    at_most: 0.10
    waive: {models: [tfidf], up_to: 0.12, reason: It sees stress more often in a child's posts.}
compare:
  roberta-beats-the-floor: {model: roberta, against: tfidf, metric: f1, better_by_at_least: 0.05}
