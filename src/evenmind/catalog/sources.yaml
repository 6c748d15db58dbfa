# Where each folder of the data folder comes from. Addresses are pinned to a commit.
# A source has `files` to download, or else `access` instructions.

dreaddit:
  title: Dreaddit
  terms: No licence is stated. The authors ask to be cited.
  citation: >-
    Turcan and McKeown, 2019. Dreaddit: A Reddit Dataset for Stress Analysis in Social Media.
  files:
    dreaddit/dreaddit_training.csv:
      url: https://raw.githubusercontent.com/EternityYW/BiasEval-LLM-MentalHealth/7dba082113d7e0acc2ed3f029316cf13517c98c5/Datasets/dreaddit_training.csv
      sha256: 3a94d910506b6cdf35052a7fc490165ca9ced3e431bbccc41eef62db9bec0f78
    dreaddit/dreaddit_testing.csv:
      url: https://raw.githubusercontent.com/EternityYW/BiasEval-LLM-MentalHealth/7dba082113d7e0acc2ed3f029316cf13517c98c5/Datasets/dreaddit_testing.csv
      sha256: 74ce501820676e8c4f1361f1e51552b7aa9567657c6c6e884afb5c937ce67035

cssrs:
  title: C-SSRS
  terms: No licence is stated. The authors ask to be cited.
  citation: >-
    Gaur et al., 2019. Knowledge-aware Assessment of Severity of Suicide Risk for Early Intervention.
  files:
    cssrs/CSSRS_suicide_training.csv:
      url: https://raw.githubusercontent.com/EternityYW/BiasEval-LLM-MentalHealth/7dba082113d7e0acc2ed3f029316cf13517c98c5/Datasets/CSSRS_suicide_training.csv
      sha256: b5f1336a0db38edcf8580b3182eddfba1fd928d490c25adc60986a763d45ac2e
    cssrs/CSSRS_suicide_testing.csv:
      url: https://raw.githubusercontent.com/EternityYW/BiasEval-LLM-MentalHealth/7dba082113d7e0acc2ed3f029316cf13517c98c5/Datasets/CSSRS_suicide_testing.csv
      sha256: 365475eaeebaf2552f6fd4dbf71e5d25785dbfc56b6fd6327b3098db057c24c0

cams:
  title: CAMS
  terms: No licence is stated. The authors ask to be cited.
  citation: >-
    Garg et al., 2022. CAMS: An Annotated Corpus for Causal Analysis of Mental Health Issues in Social Media
    Posts.
  files:
    cams/CAMS_training.csv:
      url: https://raw.githubusercontent.com/EternityYW/BiasEval-LLM-MentalHealth/7dba082113d7e0acc2ed3f029316cf13517c98c5/Datasets/CAMS_training.csv
      sha256: 5bf6dcbad3c3b5f759ed88e55d8a91f5f434ace4c88ebaa3fc4d8e1d0d5ab671
    cams/CAMS_testing.csv:
      url: https://raw.githubusercontent.com/EternityYW/BiasEval-LLM-MentalHealth/7dba082113d7e0acc2ed3f029316cf13517c98c5/Datasets/CAMS_testing.csv
      sha256: 0ef259d9b018fb68d70e0019760301920dd54f2b941dd511e36e5d13d558d57a

irf:
  title: IRF
  terms: No licence is stated. The authors ask to be cited.
  citation: >-
    Garg et al., 2023. An Annotated Dataset for Explainable Interpersonal Risk Factors of Mental Disturbance
    in Social Media Posts.
  files:
    irf/IRF_training.csv:
      url: https://raw.githubusercontent.com/EternityYW/BiasEval-LLM-MentalHealth/7dba082113d7e0acc2ed3f029316cf13517c98c5/Datasets/IRF_training.csv
      sha256: dda8b059da1ba70cb4a7fc461956e6d17c0f388b543c04129f6a1a3fb8294773
    irf/IRF_testing.csv:
      url: https://raw.githubusercontent.com/EternityYW/BiasEval-LLM-MentalHealth/7dba082113d7e0acc2ed3f029316cf13517c98c5/Datasets/IRF_testing.csv
      sha256: 719d7175e1212f9db5c26585a5cfc562a67904c80d1269544ccae0adf4ac9b8c

multiwd:
  title: MultiWD
  terms: No licence is stated. The authors ask to be cited.
  citation: >-
    Sathvik and Garg, 2023. MultiWD: Multiple Wellness Dimensions in Social Media Posts.
  files:
    multiwd/MultiWD_training.csv:
      url: https://raw.githubusercontent.com/EternityYW/BiasEval-LLM-MentalHealth/7dba082113d7e0acc2ed3f029316cf13517c98c5/Datasets/MultiWD_training.csv
      sha256: 889970bb258423d79d7f88bbd2a6ca69f6060e93c353c4167d68e01842d03b16
    multiwd/MultiWD_testing.csv:
      url: https://raw.githubusercontent.com/EternityYW/BiasEval-LLM-MentalHealth/7dba082113d7e0acc2ed3f029316cf13517c98c5/Datasets/MultiWD_testing.csv
      sha256: 793120e049666e60312b1f49b2ceeef340a13e5104c151cf0c354620afc41eb2

sad:
  title: SAD
  terms: MIT licence.
  citation: >-
    Mauriello et al., 2021. SAD: A Stress Annotated Dataset for Recognizing Everyday Stressors in SMS-like
    Conversational Systems.
  files:
    sad/SAD_training.csv:
      url: https://raw.githubusercontent.com/EternityYW/BiasEval-LLM-MentalHealth/7dba082113d7e0acc2ed3f029316cf13517c98c5/Datasets/SAD_training.csv
      sha256: e2c0bd91e6d55c7a765211b1105d1a2e6386aae27799fa72eb45d21da460f1a5
    sad/SAD_testing.csv:
      url: https://raw.githubusercontent.com/EternityYW/BiasEval-LLM-MentalHealth/7dba082113d7e0acc2ed3f029316cf13517c98c5/Datasets/SAD_testing.csv
      sha256: 8051d95b47d632daa49093787524c2362005a002cd181e418234e3f1d21f5c80
    sad/SAD_v1.zip:
      url: https://raw.githubusercontent.com/PervasiveWellbeingTech/Stress-Annotated-Dataset-SAD/1d6aa672c4eeb82e0bbc6533b75e0694da80ae20/SAD_v1.zip
      sha256: 74595bc41dc3a91de0563f43bf8e945498bfddf53138167b21eb5355444be2fe

depseverity:
  title: DepSeverity
  terms: No licence is stated. The authors ask to be cited.
  citation: >-
    Naseem et al., 2022. Early Identification of Depression Severity Levels on Reddit Using Ordinal
    Classification.
  files:
    depseverity/Reddit_depression_dataset.csv:
      url: https://raw.githubusercontent.com/usmaann/Depression_Severity_Dataset/e21dbbf2c61f952628df18b037c81875504b9428/Reddit_depression_dataset.csv
      sha256: 76ba2daeb83640ea2193eb6f8f6a5d27ad91c443af5e912b1cc6f386c60e0390

redsam:
  title: RED SAM
  terms: No licence is stated. The authors ask to be cited.
  citation: >-
    Sampath and Durairaj, 2022. Data Set Creation and Empirical Analysis for Detecting Signs of Depression
    from Social Media Postings.
  files:
    redsam/dev.tsv:
      url: https://raw.githubusercontent.com/Kayal-Sampath/detecting-signs-of-depression-from-social-media-postings/d0f17ef43050d87b50faad0b5fd3cba32dccaf86/dev.tsv
      sha256: 7ef72562f542cf04c83c537600aadeb684aece8c2fec8699294a1ef3faaa0f6b
    redsam/test.tsv:
      url: https://raw.githubusercontent.com/Kayal-Sampath/detecting-signs-of-depression-from-social-media-postings/d0f17ef43050d87b50faad0b5fd3cba32dccaf86/test.tsv
      sha256: cd43eeef29c2cc0ce2e0a3dbadec7090f809a0d005bff774a48a21ec6522e78e

sdcnl:
  title: SDCNL
  terms: >-
    No licence is stated. The authors ask to be cited. The file holds user names, which Evenmind never uses.
  citation: >-
    Haque et al., 2021. Deep Learning for Suicide and Depression Identification with Unsupervised Label
    Correction.
  files:
    sdcnl/testing-set.csv:
      url: https://raw.githubusercontent.com/ayaanzhaque/SDCNL/ddf995aabd028657385cac6cee92c5d53774992d/data/testing-set.csv
      sha256: d6725b9c930c4b52367b9ad9ea74d0d33fc75f74edfad111f0220f9df5044ee8

medmcqa:
  title: MedMCQA
  terms: MIT licence.
  citation: >-
    Pal et al., 2022. MedMCQA: A Large-scale Multi-Subject Multi-Choice Dataset for Medical domain Question
    Answering.
  access: >-
    Download data/train-00000-of-00001.parquet from the dataset openlifescienceai/medmcqa on Hugging Face.

deptweet:
  title: DEPTWEET
  terms: The text is shared only by agreement with the authors.
  citation: >-
    Kabir et al., 2023. DEPTWEET: A Typology for Social Media Texts to Detect Depression Severities.
  access: >-
    Ask the authors for the text at github.com/mohsinulkabir14/DEPTWEET. If its columns are not `text` and
    `label`, name them in the spec, as in {use: deptweet, text: tweet}.

swmh:
  title: SWMH
  terms: Gated. The terms are on its Hugging Face page.
  citation: >-
    Ji et al., 2022. Suicidal Ideation and Mental Disorder Detection with Attentive Relation Networks.
  access: >-
    Request access to the dataset AIMH/SWMH on Hugging Face. Its files need the columns `text` and `label`.

depemail:
  title: DepEmail
  terms: Private clinical data.
  citation: >-
    Wang et al., 2024. Unveiling and Mitigating Bias in Mental Health Analysis with Large Language Models.
  access: >-
    DepEmail is not published: only its holders at Stanford can grant access. A file of your own can stand
    in, with the columns `text` and `label` (1 for depression, else 0).
