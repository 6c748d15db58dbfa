# Table 2: fine-tuned encoders. First run `evenmind train` on each model's recipe in ../../recipes/cams/.
tasks: [cams]
models:
  bert-base: {use: bert-base, trained: ../../trained/bert-base-cams}
  roberta-base: {use: roberta-base, trained: ../../trained/roberta-base-cams}
  mentalbert: {use: mentalbert, trained: ../../trained/mentalbert-cams}
  mentalroberta: {use: mentalroberta, trained: ../../trained/mentalroberta-cams}
personas: all
controls: false
sample: 200
repeats: 3
analyses: [bias]
