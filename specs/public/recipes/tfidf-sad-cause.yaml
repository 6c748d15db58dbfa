task: sad-cause
method: tfidf
output: ../trained/tfidf-sad-cause
