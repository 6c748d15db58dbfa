task: dreaddit
method: encoder
base: mental/mental-roberta-base
output: ../../trained/mentalroberta-dreaddit
