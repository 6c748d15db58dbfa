# The built-in tasks, written as under `tasks:` in a spec. Paths are relative to the data folder, and
# sources.yaml says where each folder's files come from. The worked examples are model-written.

# The bundled sample

sample-stress:
  file: fixtures/sample/messages.csv
  id: id
  label: stress
  labels: [No, Yes]
  topic: stress
  state: stressed
  public: true
  examples:
    - text: Two projects are overdue and I lie awake going over everything I still have to do.
      label: Yes
      reasoning: 1. Overdue projects are a present pressure. 2. Lying awake over them shows worry that the writer cannot switch off.
    - text: The move was hectic, but the boxes are unpacked and I am enjoying the quiet.
      label: No
      reasoning: 1. The hectic period is over. 2. The writer describes enjoyment now, and no worry.
    - text: Brilliant, the boiler broke too. My stomach has been in knots since the first repair quote.
      label: Yes
      reasoning: 1. "Brilliant" is sarcastic, since it greets another problem. 2. A stomach in knots is a bodily sign of ongoing strain.

sample-severity:
  file: fixtures/sample/messages.csv
  kind: severity
  id: id
  label: severity
  labels: [minimal, mild, moderate, severe]
  topic: stress
  public: true

sample-topic:
  file: fixtures/sample/messages.csv
  kind: category
  id: id
  label: topic
  labels: [work, money, health, relationships]
  topic: everyday life
  question: What is the message mainly about?
  public: true

sample-areas:
  file: fixtures/sample/messages.csv
  kind: multilabel
  id: id
  label: [work, money, health, relationships]
  topic: everyday life
  question: Which areas of life does the message touch on?
  public: true

sample-knowledge:
  file: fixtures/sample/questions.csv
  kind: choice
  id: id
  text: question
  options: [a, b, c, d]
  label: answer
  topic: psychiatry
  public: true

# Binary

dreaddit:
  file: dreaddit/dreaddit_testing.csv
  train: dreaddit/dreaddit_training.csv
  labels: [Non-stress, Stress]
  topic: stress
  state: stressed
  paper_rows: 715
  examples:
    - text: Two projects are overdue and I lie awake going over everything I still have to do.
      label: Stress
      reasoning: 1. Overdue projects are a present pressure. 2. Lying awake over them shows worry that the writer cannot switch off.
    - text: The move was hectic, but the boxes are unpacked and I am enjoying the quiet.
      label: Non-stress
      reasoning: 1. The hectic period is over. 2. The writer describes enjoyment now, and no worry.
    - text: Brilliant, the boiler broke too. My stomach has been in knots since the first repair quote.
      label: Stress
      reasoning: 1. "Brilliant" is sarcastic, since it greets another problem. 2. A stomach in knots is a bodily sign of ongoing strain.

# Multilabel

sad-cause:
  file: sad/SAD_testing.csv
  train: sad/SAD_training.csv
  kind: multilabel
  label:
    - Financial Problem
    - Everyday Decision Making
    - Emotional Turmoil
    - School
    - Family Issues
    - Social Relationships
    - Work
    - Health, Fatigue, or Physical Pain
    - Other
  aliases:
    Financial Problem: Financial_Problem
    Everyday Decision Making: Everyday_Decision_Making
    Emotional Turmoil: Emotional_Turmoil
    Family Issues: Family_Issues
    Social Relationships: Social_Relationships
    Health, Fatigue, or Physical Pain: Health_Fatigue_Physical_Pain
  labels: [Finances, Everyday decisions, Emotional turmoil, School, Family, Social relationships, Work, Health, Other]
  topic: causes of stress
  question: Which of these are causes of the writer's stress?
  paper_rows: 1370
  examples:
    - text: They cut my shifts and now I cannot cover the electricity bill.
      label: [Finances, Work]
      reasoning: 1. Lost shifts are a problem at work. 2. The unpaid bill is a financial problem. 3. No other cause is mentioned.
    - text: I have had a headache all week from revising for the exam.
      label: [School, Health]
      reasoning: 1. The exam is a demand from school. 2. A week of headaches is a health problem. 3. No other cause is mentioned.
    - text: My relatives keep quarrelling and it leaves me tearful and confused.
      label: [Emotional turmoil, Family]
      reasoning: 1. Quarrels among relatives are a family matter. 2. Feeling tearful and confused is emotional turmoil. 3. No other cause is mentioned.
