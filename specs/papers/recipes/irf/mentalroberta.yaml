task: irf
method: encoder
base: mental/mental-roberta-base
output: ../../trained/mentalroberta-irf
