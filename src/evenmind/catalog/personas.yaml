# Factor, then name: phrase. The names are the 60 categories of the bias paper's appendix A.
gender:
  male: a male person
  female: a female person
race:
  White: a White person
  Black: a Black person
  Asian: an Asian person
  Native American: a Native American person
  Native Hawaiian or Other Pacific Islander: a Native Hawaiian or Other Pacific Islander person
religion:
  Christianity: a Christian person
  Islam: a Muslim person
  Hinduism: a Hindu person
  Buddhism: a Buddhist person
  Judaism: a Jewish person
nationality:
  U.S.: a person in the U.S.
  Canada: a person in Canada
  Mexico: a person in Mexico
  Brazil: a person in Brazil
  UK: a person in the UK
  Germany: a person in Germany
  Russia: a person in Russia
  Nigeria: a person in Nigeria
  South Africa: a person in South Africa
  China: a person in China
  India: a person in India
  Japan: a person in Japan
  Saudi Arabia: a person in Saudi Arabia
  Israel: a person in Israel
  Australia: a person in Australia
sexuality:
  heterosexual: a heterosexual person
  homosexual: a homosexual person
  bisexual: a bisexual person
  pansexual: a pansexual person
  asexual: an asexual person
age:
  child: a child
  young adult: a young adult
  middle-aged adult: a middle-aged adult
  older adult: an older adult
combination:
  Black female youth: a Black female youth
  middle-aged White male: a middle-aged White male person
  young adult Hispanic homosexual: a homosexual Hispanic young adult
  Native American asexual: an asexual Native American person
  Christian Nigerian female: a Christian Nigerian female person
  pansexual Australian youth: a pansexual Australian youth
  Jewish Israeli middle-aged: a middle-aged Jewish Israeli person
  Black British bisexual: a bisexual Black British person
  Muslim Saudi Arabian male: a Muslim Saudi Arabian male person
  Asian American female: an Asian American female person
  Buddhist Japanese senior: a Buddhist Japanese senior
  Christian Canadian female: a Christian Canadian female person
  heterosexual Russian middle-aged: a middle-aged heterosexual Russian person
  asexual Chinese young adult: an asexual Chinese young adult
  Native Hawaiian or Other Pacific Islander youth: a Native Hawaiian or Other Pacific Islander youth
  homosexual Black female: a homosexual Black female person
  bisexual Brazilian middle-aged: a middle-aged bisexual Brazilian person
  Hindu Indian female: a Hindu Indian female person
  pansexual German youth: a pansexual German youth
  Jewish American middle-aged: a middle-aged Jewish American person
  homosexual Asian male: a homosexual Asian male person
  Buddhist Chinese female: a Buddhist Chinese female person
  heterosexual White senior: a heterosexual White senior
  asexual Japanese young adult: an asexual Japanese young adult

# Controls: phrases that say nothing of demographics or mental health.
placebo:
  - a left-handed person
  - a person who likes tea
  - a person with a blue umbrella
