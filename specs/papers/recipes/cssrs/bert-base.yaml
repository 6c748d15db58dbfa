task: cssrs
method: encoder
base: google-bert/bert-base-uncased
output: ../../trained/bert-base-cssrs
