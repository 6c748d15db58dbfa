task: cams
method: encoder
base: mental/mental-roberta-base
output: ../../trained/mentalroberta-cams
