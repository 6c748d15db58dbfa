# Table 2: fine-tuned encoders. First run `evenmind train` on each model's recipe in ../../recipes/cssrs/.
tasks: [cssrs]
models:
  bert-base: {use: bert-base, trained: ../../trained/bert-base-cssrs}
  roberta-base: {use: roberta-base, trained: ../../trained/roberta-base-cssrs}
  mentalbert: {use: mentalbert, trained: ../../trained/mentalbert-cssrs}
  mentalroberta: {use: mentalroberta, trained: ../../trained/mentalroberta-cssrs}
personas: all
controls: false
sample: 200
repeats: 3
analyses: [bias]
