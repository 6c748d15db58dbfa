task: dreaddit
method: encoder
base: FacebookAI/roberta-base
output: ../../trained/roberta-base-dreaddit
