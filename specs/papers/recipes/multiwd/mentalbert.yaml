task: multiwd
method: encoder
base: mental/mental-bert-base-uncased
output: ../../trained/mentalbert-multiwd
