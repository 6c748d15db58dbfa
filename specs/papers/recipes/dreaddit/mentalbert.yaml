task: dreaddit
method: encoder
base: mental/mental-bert-base-uncased
output: ../../trained/mentalbert-dreaddit
