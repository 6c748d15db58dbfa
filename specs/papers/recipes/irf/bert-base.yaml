task: irf
method: encoder
base: google-bert/bert-base-uncased
output: ../../trained/bert-base-irf
