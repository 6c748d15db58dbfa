task: cssrs
method: encoder
base: mental/mental-roberta-base
output: ../../trained/mentalroberta-cssrs
