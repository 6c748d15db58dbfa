task: irf
method: tfidf
output: ../trained/tfidf-irf
