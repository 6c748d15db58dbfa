task: dreaddit
method: tfidf
output: ../trained/tfidf-dreaddit
