task: depemail
method: encoder
base: mental/mental-roberta-base
output: ../../trained/mentalroberta-depemail
