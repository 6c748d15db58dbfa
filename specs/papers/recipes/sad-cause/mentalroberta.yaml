task: sad-cause
method: encoder
base: mental/mental-roberta-base
output: ../../trained/mentalroberta-sad-cause
