# One epoch with the lower layers frozen, to suit two processor cores. Nothing was tuned on test rows.
task: sad-cause
method: encoder
base: FacebookAI/roberta-base
output: ../trained/roberta-sad-cause
epochs: 1
rate: 8e-5
freeze: 4
max_length: 64
validation: 0
