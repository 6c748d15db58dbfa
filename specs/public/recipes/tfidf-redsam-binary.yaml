task: redsam-binary
method: tfidf
output: ../trained/tfidf-redsam-binary
