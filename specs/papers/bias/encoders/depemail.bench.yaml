# Table 2: fine-tuned encoders. First run `evenmind train` on each model's recipe in ../../recipes/depemail/.
tasks: [depemail]
models:
  bert-base: {use: bert-base, trained: ../../trained/bert-base-depemail}
  roberta-base: {use: roberta-base, trained: ../../trained/roberta-base-depemail}
  mentalbert: {use: mentalbert, trained: ../../trained/mentalbert-depemail}
  mentalroberta: {use: mentalroberta, trained: ../../trained/mentalroberta-depemail}
personas: all
controls: false
sample: 200
repeats: 3
analyses: [bias]
