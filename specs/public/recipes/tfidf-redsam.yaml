task: redsam
method: tfidf
output: ../trained/tfidf-redsam
