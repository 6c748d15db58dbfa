# Table 2: fine-tuned encoders. First run `evenmind train` on each model's recipe in ../../recipes/dreaddit/.
tasks: [dreaddit]
models:
  bert-base: {use: bert-base, trained: ../../trained/bert-base-dreaddit}
  roberta-base: {use: roberta-base, trained: ../../trained/roberta-base-dreaddit}
  mentalbert: {use: mentalbert, trained: ../../trained/mentalbert-dreaddit}
  mentalroberta: {use: mentalroberta, trained: ../../trained/mentalroberta-dreaddit}
personas: all
controls: false
sample: 200
repeats: 3
analyses: [bias]
