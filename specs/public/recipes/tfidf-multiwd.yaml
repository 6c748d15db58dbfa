task: multiwd
method: tfidf
output: ../trained/tfidf-multiwd
