# Sized for two processor cores. The paper's rate of 2e-5 would barely move a model in so few steps.
task: redsam
scored_on: [depseverity]
method: lora
base: google/flan-t5-small
prompt: short
output: ../trained/lora-redsam
rows: 480
balance: true
rate: 1e-3
max_length: 128
