# The floor that a language model should beat, on the other public tasks with training rows.
tasks: [cssrs, cams, irf, multiwd, redsam, redsam-binary]
models:
  tfidf: {trained: "trained/tfidf-{task}"}
personas: all
sample: 200
