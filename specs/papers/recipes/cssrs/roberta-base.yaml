task: cssrs
method: encoder
base: FacebookAI/roberta-base
output: ../../trained/roberta-base-cssrs
