task: irf
method: encoder
base: mental/mental-bert-base-uncased
output: ../../trained/mentalbert-irf
