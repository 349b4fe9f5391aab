# A risk list from examples/heart.csv. Copy this file to describe a table of your own.

# The shape of the list. Each band ends at the risk given.
risk_bands: {low: 0.2, intermediate: 0.7, high: 1}
max_rules: 3
max_rule_length: 2

# Which way each finding is worse, and thresholds that are easy to remember.
directions:
  age: up
  resting_bp: up
  cholesterol: up
  max_heart_rate: down
  exercise_angina: up
  st_depression: up
  vessels: up
round_to: {age: 5, resting_bp: 10, cholesterol: 20, max_heart_rate: 10, st_depression: 0.5}

# The words in which results are put.
row_name: patients
outcome_name: coronary disease
descriptions: {vessels: Major vessels seen at fluoroscopy}
units: {age: years, resting_bp: mm Hg, cholesterol: mg/dL, max_heart_rate: bpm, st_depression: mm}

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
