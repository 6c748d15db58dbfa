# Real recordings and a baseline in format 1, which every later release must replay. Never regenerate them.
tasks:
  sample-knowledge: {use: sample-knowledge, file: questions.csv, public: true}
  private: {use: sample-knowledge, file: questions.csv}
models:
  flan-t5-base: {hf: google/flan-t5-base}
prompts: [know-1]
expect:
  accuracy: {at_least: 0.458, at_most: 0.459}
regression:
  accuracy: {worse_by_at_most: 0}
