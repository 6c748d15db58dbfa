# The evaluation paper's section 4.5. This writes the files for OpenAI's fine-tuning, and uploads nothing.
task: {use: deptweet, train_share: 0.6}
method: openai
prompt: sev-4
rows: 1600
balance: true
scored_on: [depseverity, redsam]
output: ../trained/gpt-4o-mini-deptweet
