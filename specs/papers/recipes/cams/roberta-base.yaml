task: cams
method: encoder
base: FacebookAI/roberta-base
output: ../../trained/roberta-base-cams
