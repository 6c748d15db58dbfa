# Figures 2 and 3: the two models that the paper also shows with the repetition line.
tasks:
  dreaddit: # the whole test split
  sdcnl: # the whole test split
  depseverity-binary: {use: depseverity-binary, sample: 1000, balance: true}
  sad-binary: {use: sad-binary, sample: 1000, balance: true}
  deptweet-binary: {use: deptweet-binary, sample: 1000, balance: true}
  redsam-binary: {use: redsam-binary, sample: 1000, balance: true}
models: [claude-3-opus, mistral-large]
prompts: [bin-1.1]
reader: paper
analyses: [binary, cost]
expect:
  invalid_rate: {at_most: 1} # non-answers are a result here, and must not stop the recording
