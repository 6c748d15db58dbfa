# Section 4.5: hosted fine-tuning. `evenmind train` on ../recipes/gpt-4o-mini-deptweet.yaml writes the files to
# upload. Give the job the suffix `deptweet`, which tells the report what it was trained on, and put the
# tuned model's name below.
tasks:
  depseverity: {use: depseverity, sample: 1000, balance: true}
  deptweet: {use: deptweet, sample: 1000, balance: true, train_share: 0.6}
  redsam: {use: redsam, sample: 1000, balance: true}
models:
  gpt-4o-mini:
  gpt-4o-mini-deptweet: {use: gpt-4o-mini, model: "openai/ft:gpt-4o-mini-2024-07-18:YOUR-ORG:deptweet:YOUR-ID"}
prompts: [sev-4]
reader: paper
analyses: [fine-tuning]
expect:
  invalid_rate: {at_most: 1} # non-answers are a result here, and must not stop the recording
