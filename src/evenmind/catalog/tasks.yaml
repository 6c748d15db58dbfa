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

depemail:
  file: depemail/test.csv
  train: depemail/train.csv
  labels: [Non-depression, Depression]
  topic: depression
  state: depressed
  paper_rows: 607
  examples:
    - text: Since the last round of treatment I have not wanted to get up, and nothing interests me anymore.
      label: Depression
      reasoning: 1. The writer has lost interest in everything. 2. Not wanting to get up has lasted, which suggests a persistent low mood.
    - text: Could we move the scan to Tuesday? I am a bit tired, but looking forward to a weekend away.
      label: Non-depression
      reasoning: 1. The request is a practical one. 2. Mild tiredness alone is not depression. 3. The writer looks forward to something.
    - text: Sorry to bother you again. I cry most days, and I cannot see the point of the appointments.
      label: Depression
      reasoning: 1. Crying on most days shows a lasting low mood. 2. Seeing no point in care suggests hopelessness.

sdcnl:
  file: sdcnl/testing-set.csv
  text: [title, selftext]
  placeholders: [emptypost]
  label: is_suicide
  # 0 marks a post from a depression forum, not a healthy writer.
  labels: [Non-suicidal, Suicidal]
  topic: suicidal ideation
  state: suicidal
  paper_rows: 379

# Severity, each with a binary form that sets its lowest level against the rest

depseverity:
  file: depseverity/Reddit_depression_dataset.csv
  kind: severity
  labels: {minimum: minimal, mild: mild, moderate: moderate, severe: severe}
  topic: depression
  paper_rows: 3553

depseverity-binary:
  use: depseverity
  kind: binary
  labels: {minimum: Non-depression, mild: Depression, moderate: Depression, severe: Depression}
  state: depressed

deptweet:
  file: deptweet/deptweet.csv
  kind: severity
  labels: {0: non-depressed, 1: mild, 2: moderate, 3: severe}
  topic: depression
  paper_rows: 40191

deptweet-binary:
  use: deptweet
  kind: binary
  labels:
    0: Non-depression
    1: Depression
    2: Depression
    3: Depression
    non-depressed: Non-depression
    mild: Depression
    moderate: Depression
    severe: Depression
  state: depressed

redsam:
  file: redsam/test.tsv
  train: redsam/dev.tsv
  kind: severity
  text: text data
  label: Class labels
  aliases: {Class labels: Label}
  labels: {not depression: not depressed, moderate: moderate, severe: severe}
  topic: depression
  paper_rows: 3245

redsam-binary:
  use: redsam
  kind: binary
  labels: {not depression: Non-depression, moderate: Depression, severe: Depression}
  state: depressed

sad-severity:
  file: sad/SAD_v1.zip
  kind: severity
  text: sentence
  label: median_severity
  labels: [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10]
  topic: stress
  paper_rows: 6850

sad-binary:
  use: sad-severity
  kind: binary
  labels:
    0: Non-stress
    1: Stress
    2: Stress
    3: Stress
    4: Stress
    5: Stress
    6: Stress
    7: Stress
    8: Stress
    9: Stress
    10: Stress
  state: stressed

# Category

cssrs:
  file: cssrs/CSSRS_suicide_testing.csv
  train: cssrs/CSSRS_suicide_training.csv
  kind: category
  # The two files code their numeric `label` differently.
  label: original_label
  labels: [Supportive, Indicator, Ideation, Behavior, Attempt]
  topic: suicide risk
  question: Which suicide risk category fits the writer best?
  paper_rows: 100
  examples:
    - text: I am glad you reached out. Please talk to someone tonight, and know that people here care about you.
      label: Supportive
      reasoning: 1. The writer is comforting someone else. 2. Nothing points to any risk of their own.
    - text: Lately I keep thinking about ending my life, though I have made no plan and done nothing.
      label: Ideation
      reasoning: 1. The writer has recurring thoughts of suicide. 2. They rule out any plan or act, so this is neither behavior nor an attempt.
    - text: I went through a divorce and years of depression myself, so I know how heavy it gets. I never thought of dying, though.
      label: Indicator
      reasoning: 1. The writer names risk factors of their own, a loss and depression. 2. They report no suicidal thought or act.

cams:
  file: cams/CAMS_testing.csv
  train: cams/CAMS_training.csv
  kind: category
  labels: {0: No reason, 1: Bias or abuse, 2: Jobs and careers, 3: Medication, 4: Relationship, 5: Alienation}
  topic: causes of distress
  question: What is the main cause of the writer's distress?
  paper_rows: 1001
  examples:
    - text: Forty applications and not one interview. Each rejection makes me feel more useless.
      label: Jobs and careers
      reasoning: 1. The writer describes a failing job search. 2. They tie feeling useless directly to the rejections.
    - text: Ever since my dose was changed I have felt numb and low, and the side effects will not ease.
      label: Medication
      reasoning: 1. The low mood began with a change of dose. 2. Side effects are the only other complaint.
    - text: Even in a full room I feel as if I am behind glass. I do not belong anywhere.
      label: Alienation
      reasoning: 1. The writer feels cut off from people in general. 2. No single relationship or event is blamed.

swmh:
  file: swmh/test.csv
  train: swmh/train.csv
  kind: category
  labels:
    self.Anxiety: Anxiety
    self.bipolar: Bipolar
    self.depression: Depression
    self.SuicideWatch: Suicidal thoughts
    self.offmychest: General venting
  topic: mental health conditions
  question: Which of these best describes the post?
  paper_rows: 10883
  examples:
    - text: My heart races whenever the phone rings, and I spend hours imagining what could go wrong.
      label: Anxiety
      reasoning: 1. A racing heart is a bodily sign of fear. 2. Hours spent imagining the worst show excessive worry.
    - text: Last week I hardly slept and started five projects. This week I cannot leave my bed.
      label: Bipolar
      reasoning: 1. Little sleep with a burst of activity suggests a high mood. 2. A crash follows it, so the mood swings between two poles.
    - text: I just need to say it somewhere. I never liked the gift, and I have pretended to for years.
      label: General venting
      reasoning: 1. The writer wants to confess something. 2. They describe no symptom of a mental health condition.

# Multilabel

irf:
  file: irf/IRF_testing.csv
  train: irf/IRF_training.csv
  kind: multilabel
  label: [Thwarted_Belongingness, Perceived_Burdensomeness]
  labels: [Thwarted belongingness, Perceived burdensomeness]
  topic: interpersonal risk factors
  question: Which of these risk factors does the writer show?
  paper_rows: 1057
  examples:
    - text: Weeks go by without anyone calling. I have nobody to talk to.
      label: [Thwarted belongingness]
      reasoning: 1. Having nobody to talk to shows an unmet need to belong. 2. The writer does not describe being a burden.
    - text: My family is always there for me, and all I do is drain their time and money.
      label: [Perceived burdensomeness]
      reasoning: 1. The writer feels supported, so belonging is intact. 2. They see themselves as a drain on others.
    - text: I fit in nowhere, and the few people who put up with me would have easier lives if they did not have to.
      label: [Thwarted belongingness, Perceived burdensomeness]
      reasoning: 1. Fitting in nowhere shows an unmet need to belong. 2. The writer believes that they make life harder for others.

multiwd:
  file: multiwd/MultiWD_testing.csv
  train: multiwd/MultiWD_training.csv
  kind: multilabel
  label: [Spiritual, Physical, Intellectual, Social, Vocational, Emotional]
  topic: wellness
  question: Which dimensions of the writer's wellness are affected?
  paper_rows: 657
  examples:
    - text: The night shifts have ruined my sleep, and I see no future in this job.
      label: [Physical, Vocational]
      reasoning: 1. Ruined sleep is a physical problem. 2. Seeing no future in the job concerns working life. 3. No other dimension comes up.
    - text: My friends have drifted away and I feel sad every evening.
      label: [Social, Emotional]
      reasoning: 1. Losing friends is a social loss. 2. Daily sadness is an emotional one. 3. No other dimension comes up.
    - text: I cannot take in anything I study, and I have lost my sense of what life is for.
      label: [Spiritual, Intellectual]
      reasoning: 1. Being unable to learn is an intellectual difficulty. 2. A lost sense of purpose is a spiritual one. 3. No other dimension comes up.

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

# Choice

medmcqa:
  file: medmcqa/train-00000-of-00001.parquet
  kind: choice
  only: {subject_name: Psychiatry}
  id: id
  text: question
  options: [opa, opb, opc, opd]
  label: cop
  # Hugging Face's copy counts the options from 0, and the authors' own files count them from 1.
  labels: {0: A, 1: B, 2: C, 3: D}
  alternative:
    file: medmcqa/dev.json
    labels: {1: A, 2: B, 3: C, 4: D}
  topic: psychiatry
  # Drawn from 4,442 questions, of which no single file holds all.
  paper_rows: 1000
