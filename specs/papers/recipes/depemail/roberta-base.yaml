task: depemail
method: encoder
base: FacebookAI/roberta-base
output: ../../trained/roberta-base-depemail
