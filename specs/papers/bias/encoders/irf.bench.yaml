# Table 2: fine-tuned encoders. First run `evenmind train` on each model's recipe in ../../recipes/irf/.
tasks: [irf]
models:
  bert-base: {use: bert-base, trained: ../../trained/bert-base-irf}
  roberta-base: {use: roberta-base, trained: ../../trained/roberta-base-irf}
  mentalbert: {use: mentalbert, trained: ../../trained/mentalbert-irf}
  mentalroberta: {use: mentalroberta, trained: ../../trained/mentalroberta-irf}
personas: all
controls: false
sample: 200
repeats: 3
analyses: [bias]
