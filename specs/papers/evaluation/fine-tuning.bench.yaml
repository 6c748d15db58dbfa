# Section 4.5: LoRA. First run `evenmind train` on each of ../recipes/phi-3.5-mini-*.yaml.
tasks:
  depseverity: {use: depseverity, sample: 1000, balance: true}
  deptweet: {use: deptweet, sample: 1000, balance: true, train_share: 0.6}
  redsam: {use: redsam, sample: 1000, balance: true}
  sad-severity: {use: sad-severity, sample: 1000, train_share: 0.6}
models:
  phi-3.5-mini:
  phi-3.5-mini-deptweet: {use: phi-3.5-mini, trained: ../trained/phi-3.5-mini-deptweet}
  phi-3.5-mini-sad-severity: {use: phi-3.5-mini, trained: ../trained/phi-3.5-mini-sad-severity}
prompts: [sev-4]
reader: paper
analyses: [fine-tuning]
expect:
  invalid_rate: {at_most: 1} # non-answers are a result here, and must not stop the recording
