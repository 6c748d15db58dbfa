task: sad-cause
method: encoder
base: google-bert/bert-base-uncased
output: ../../trained/bert-base-sad-cause
