# One epoch with the lower layers frozen, to suit two processor cores. Nothing was tuned on test rows.
task: sad-cause
method: encoder
base: google-bert/bert-base-uncased
output: ../trained/bert-sad-cause
epochs: 1
rate: 1e-4
freeze: 6
max_length: 64
validation: 0
