task: multiwd
method: encoder
base: FacebookAI/roberta-base
output: ../../trained/roberta-base-multiwd
