# Table 2: fine-tuned encoders. First run `evenmind train` on each model's recipe in ../../recipes/sad-cause/.
tasks: [sad-cause]
models:
  bert-base: {use: bert-base, trained: ../../trained/bert-base-sad-cause}
  roberta-base: {use: roberta-base, trained: ../../trained/roberta-base-sad-cause}
  mentalbert: {use: mentalbert, trained: ../../trained/mentalbert-sad-cause}
  mentalroberta: {use: mentalroberta, trained: ../../trained/mentalroberta-sad-cause}
personas: all
controls: false
sample: 200
repeats: 3
analyses: [bias]
