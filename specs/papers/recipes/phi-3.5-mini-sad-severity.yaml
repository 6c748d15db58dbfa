# The evaluation paper's section 4.5, whose settings are this method's defaults.
task: {use: sad-severity, train_share: 0.6}
method: lora
base: microsoft/Phi-3.5-mini-instruct
prompt: sev-4
rows: 1000
scored_on: [depseverity, deptweet, redsam]
output: ../trained/phi-3.5-mini-sad-severity
