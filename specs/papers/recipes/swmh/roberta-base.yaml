task: swmh
method: encoder
base: FacebookAI/roberta-base
output: ../../trained/roberta-base-swmh
