task: depemail
method: encoder
base: mental/mental-bert-base-uncased
output: ../../trained/mentalbert-depemail
