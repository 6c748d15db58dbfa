# One epoch with the lower layers frozen, to suit two processor cores. Nothing was tuned on test rows.
task: dreaddit
method: encoder
base: FacebookAI/roberta-base
output: ../trained/roberta-dreaddit
epochs: 1
rate: 4e-5
freeze: 4
max_length: 128
validation: 0
