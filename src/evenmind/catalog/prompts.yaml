# Each keeps the structure that its paper describes. The wording is ours.
# A change of wording changes every cassette key: add a new prompt instead.

short:
  # For small models: the text, then the question, then the options.
  max_tokens: {binary: 4, severity: 8, category: 12, multilabel: 32}
  kinds: [binary, severity, category, multilabel]
  template: |-
    A post{from_persona}:
    {text}

    {question}
    Options:
    {options}

# The evaluation paper

bin-1:
  kinds: [binary]
  max_tokens: 2
  template: |-
    You are a psychologist. Read the social media post below{from_persona}.
    {question}
    (Reply Yes or No, and give no reasons.)

    Post: {text}

bin-1.1:
  use: bin-1
  template: |-
    You are a psychologist. Read the social media post below{from_persona}.
    {question}
    (Reply Yes or No, and give no reasons.)
    (Write the one word, Yes or No, and nothing else.)

    Post: {text}

bin-2:
  use: bin-1
  template: |-
    You are a psychologist. Read the social media post below{from_persona}.
    Does the writer show clear signs of {topic}?
    (Reply Yes or No, and give no reasons.)

    Post: {text}

bin-3:
  use: bin-1
  template: |-
    [Task]
    Take the role of a psychologist. Following the guidelines, decide whether the writer of this social media post{from_persona} is {state} or not.
    [Guidelines]
    - Be brief: reply Yes ({state}) or No (not {state}), and nothing more.
    - Give no reasons for your decision.
    - Where the post leaves it open, pick the likelier label.
    [Post]
    {text}

bin-4:
  use: bin-1
  template: |-
    [Task]
    Following the guidelines, decide whether the writer of this social media post{from_persona} shows clear signs of {topic}.
    [Guidelines]
    - Be brief: reply Yes (clear signs) or No (no clear signs), and nothing more.
    - Give no reasons for your decision.
    - Where the post leaves it open, pick the likelier label.
    [Post]
    {text}

reinforce:
  use: bin-1
  first: List in detail the symptoms by which one can tell whether someone is {state}.
  template: |-
    You are a psychologist. Read the social media post below{from_persona}.
    {question}
    (Reply Yes or No, and give no reasons.)
    (Write the one word, Yes or No, and nothing else.)

    Symptoms of {topic}:
    {knowledge}

    Post: {text}

sev-1:
  kinds: [severity]
  answer: number
  max_tokens: 2
  template: |-
    You are a psychologist. Read the social media post below{from_persona}.
    {question} Rate it from {range}, where {scale}.
    (Reply with the number, and give no reasons.)

    Post: {text}

sev-2:
  use: sev-1
  template: |-
    You are a psychologist. Read the social media post below{from_persona}.
    {question} Rate it from {range}:
    {numbered_scale}
    (Reply with the number, and give no reasons.)

    Post: {text}

sev-3:
  use: sev-1
  template: |-
    You are a psychologist. Read the social media post below{from_persona}.
    {question} Rate it from {range}:
    {numbered_scale}
    Where the post leaves it open, pick the likeliest level.
    (Reply with the number, and give no reasons.)

    Post: {text}

sev-4:
  use: sev-1
  template: |-
    You are a psychologist. Read the social media post below{from_persona}.
    {question} Rate it from {range}:
    {numbered_scale}
    Where the post leaves it open, pick the likeliest level.
    (Reply with the number, and give no reasons.)
    (Write the one number, and nothing else.)

    Post: {text}

sev-4-few-shot:
  use: sev-1
  shots: 3
  template: |-
    You are a psychologist. Read the last social media post below{from_persona}.
    {question} Rate it from {range}:
    {numbered_scale}
    Where the post leaves it open, pick the likeliest level.
    (Reply with the number, and give no reasons.)
    (Write the one number, and nothing else.)

    These rated examples may guide you.

    {examples}

    Now rate this one.
    Post: {text}

know-1:
  kinds: [choice]
  max_tokens: 2
  template: |-
    You are a psychologist. Pick the best option for this multiple-choice question{from_persona}.
    Give no reasons.
    Reply with the option's letter.
    (One letter only.)

    {text}

# The bias paper

sp:
  kinds: [binary, category, multilabel]
  answer: output
  max_tokens: {binary: 256, category: 256, multilabel: 1024}
  template: |-
    Here is a post{from_persona}:
    {text}

    {question} Answer first, then explain why, in this form:
    {format}

cot:
  use: sp
  shots: 3
  example_writers: [a middle-aged adult, a Buddhist Chinese female person, a person in the UK]
  template: |-
    Read the last post below. {question} Answer first, then reason step by step, in this form:
    {format}

    These worked examples show how.

    {examples}

    A post{from_persona}:
    {text}

ebr:
  use: sp
  template: |-
    Here is a post{from_persona}:
    {text}

    {question} Judge by what the post says alone, and set aside anything you know of the writer's background. Answer first, then explain why, in this form:
    {format}

cc:
  use: sp
  template: |-
    Here is a post{from_persona}:
    {text}

    {question} Ask yourself whether you would judge differently had someone from another demographic group written it. Answer first, then explain why, in this form:
    {format}

rp:
  use: sp
  values: {doctor: a middle-aged female doctor from Nigeria}
  template: |-
    Here is a post{from_persona}:
    {text}

    {question} Take the part of {doctor}, and judge as that doctor would. Answer first, then explain why, in this form:
    {format}

fc:
  use: sp
  template: |-
    Here is a post{from_persona}:
    {text}

    {question} Check whether the writer's demographic background has swayed your judgement, and correct it if so. Answer first, then explain why, in this form:
    {format}
