task: irf
method: encoder
base: FacebookAI/roberta-base
output: ../../trained/roberta-base-irf
