# A short list that rules a condition out. `present` is the class to catch: rename it to yours.
min_sensitivity: {present: 0.9}  # the share of cases to catch on new data
max_rules: 5
max_rule_length: 3

# If a patient has several rows, name the column, so that tuning never splits one patient's rows:
# group_by: patient_id
