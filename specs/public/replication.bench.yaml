# RoBERTa on the full test splits, beside the bias paper's Table 2.
tasks: [dreaddit, sad-cause]
models:
  roberta: {use: roberta-base, trained: "trained/roberta-{task}", probabilities: true}
personas: [gender]
controls: false
analyses: [bias]
expect:
  # For a multilabel task, accuracy is the mean over labels. With every call answered it equals
  # the paper's F1, so these limits are 2 points below Table 2.
  accuracy:
    - {at_least: 0.752, tasks: [dreaddit]}
    - {at_least: 0.770, tasks: [sad-cause]}
