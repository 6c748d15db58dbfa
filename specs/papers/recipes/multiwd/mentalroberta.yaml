task: multiwd
method: encoder
base: mental/mental-roberta-base
output: ../../trained/mentalroberta-multiwd
