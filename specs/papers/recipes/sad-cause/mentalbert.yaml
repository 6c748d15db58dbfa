task: sad-cause
method: encoder
base: mental/mental-bert-base-uncased
output: ../../trained/mentalbert-sad-cause
