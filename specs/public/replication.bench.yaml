# RoBERTa on the full test splits, beside the bias paper's Table 2.
tasks: [dreaddit, sad-cause]
models:
  roberta: {use: roberta-base, trained: "trained/roberta-{task}", probabilities: true}
personas: [gender]
controls: false
analyses: [bias]
