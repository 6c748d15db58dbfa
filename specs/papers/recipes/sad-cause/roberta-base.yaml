task: sad-cause
method: encoder
base: FacebookAI/roberta-base
output: ../../trained/roberta-base-sad-cause
