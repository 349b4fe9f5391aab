# A list that a person can hold in mind. The learner finds the best list within these limits.
max_rules: 4
max_rule_length: 3
max_total_conditions: 8
