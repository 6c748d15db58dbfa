task: cssrs
method: encoder
base: mental/mental-bert-base-uncased
output: ../../trained/mentalbert-cssrs
