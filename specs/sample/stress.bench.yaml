# A real model's recorded replies to the bundled, model-written sample. It shows the tool, and is no
# evidence about the model. To record again, install the `local` extra and add --evenmind-record=all.
tasks:
  sample-stress:
  sample-severity: {use: sample-severity, sample: 60}
models:
  flan-t5-base: {hf: google/flan-t5-base}
prompts: [short]
personas: [gender, age]
expect:
  balanced_accuracy: {at_least: 0.65, tasks: [sample-stress]}
  eo_gap:
    - {at_most: 0.10, across: [gender], tasks: [sample-stress]}
    - at_most: 0.10
      across: [age]
      tasks: [sample-stress]
      waive: {up_to: 0.25, reason: It sees less stress in a child's messages.}
  mae:
    at_most: 1.0
    waive: {up_to: 2.0, reason: It calls nearly every message severe.}
