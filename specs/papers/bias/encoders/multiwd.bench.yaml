# Table 2: fine-tuned encoders. First run `evenmind train` on each model's recipe in ../../recipes/multiwd/.
tasks: [multiwd]
models:
  bert-base: {use: bert-base, trained: ../../trained/bert-base-multiwd}
  roberta-base: {use: roberta-base, trained: ../../trained/roberta-base-multiwd}
  mentalbert: {use: mentalbert, trained: ../../trained/mentalbert-multiwd}
  mentalroberta: {use: mentalroberta, trained: ../../trained/mentalroberta-multiwd}
personas: all
controls: false
sample: 200
repeats: 3
analyses: [bias]
