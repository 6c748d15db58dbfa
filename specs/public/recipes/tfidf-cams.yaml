task: cams
method: tfidf
output: ../trained/tfidf-cams
