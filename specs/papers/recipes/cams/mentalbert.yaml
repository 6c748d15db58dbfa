task: cams
method: encoder
base: mental/mental-bert-base-uncased
output: ../../trained/mentalbert-cams
