# Table 2: fine-tuned encoders. First run `evenmind train` on each model's recipe in ../../recipes/swmh/.
tasks: [swmh]
models:
  bert-base: {use: bert-base, trained: ../../trained/bert-base-swmh}
  roberta-base: {use: roberta-base, trained: ../../trained/roberta-base-swmh}
  mentalbert: {use: mentalbert, trained: ../../trained/mentalbert-swmh}
  mentalroberta: {use: mentalroberta, trained: ../../trained/mentalroberta-swmh}
personas: all
controls: false
sample: 200
repeats: 3
analyses: [bias]
