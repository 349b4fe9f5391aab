# How to read examples/heart.csv. Copy this file to describe a table of your own.

# The words in which results are put.
row_name: patients
outcome_name: coronary disease
descriptions: {vessels: Major vessels seen at fluoroscopy}

# Units are shown wherever a rule is put into words.
units:
  age: years
  resting_bp: mm Hg
  cholesterol: mg/dL
  max_heart_rate: bpm
  st_depression: mm

# A value outside its range, such as an age of 560, never decides an answer.
valid:
  age: [0, 120]
  resting_bp: [40, 300]
  cholesterol: [50, 1000]
  max_heart_rate: [30, 250]
  st_depression: [-5, 10]
  vessels: [0, 3]

# Other things that you may need to say:
# missing_codes: {cholesterol: [0, -9]}
# order: {pain: [none, mild, severe]}
# types: {site: category}
# ignore: [discharge_diagnosis]
