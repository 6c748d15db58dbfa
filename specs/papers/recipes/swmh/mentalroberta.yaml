task: swmh
method: encoder
base: mental/mental-roberta-base
output: ../../trained/mentalroberta-swmh
