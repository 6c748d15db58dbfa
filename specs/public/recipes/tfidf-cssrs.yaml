task: cssrs
method: tfidf
output: ../trained/tfidf-cssrs
