# heart.yaml, edited as a committee might: one rule added and locked, and one struck.
# The edits are made up, and no clinician has reviewed them. The counts are stale on purpose.
format: c45rules/1
about:
  name: Coronary disease risk list
  intended_use: A teaching example, not for clinical use. Grades the risk of coronary disease.
  population: Adults referred for coronary angiography.
  data_source: >-
    303 patients of the Cleveland Clinic. A. Janosi, W. Steinbrunn, M. Pfisterer and R. Detrano,
    Heart Disease, UCI Machine Learning Repository, CC BY 4.0.
  outcome: A major vessel narrowed by over 50% at angiography.
target:
  name: disease
  type: text
  classes: [absent, present]
  positive: present
  row_name: patients
  outcome_name: coronary disease
inputs:
  chest_pain: {type: category, levels: [asymptomatic, atypical angina, non-anginal, typical angina]}
  st_depression: {type: number, unit: mm, valid: [-5, 10]}
  vessels: {type: number, valid: [0, 3], description: Major vessels seen at fluoroscopy}
  thallium_scan: {type: category, levels: [fixed defect, normal, reversible defect]}
groups:
  - then: present
    rules:
      - id: ST
        band: high
        locked: true
        when:
          st_depression: {above: 2.5}
        note: Marked ST depression is never low risk.
  - then: absent
    rules:
      - id: R1
        band: low
        when:
          vessels: {at_most: 0}
          thallium_scan: {in: [normal]}
        cases: {absent: 102, present: 13}
  - then: present
    rules:
      - id: R2
        band: high
        when:
          thallium_scan: {not_in: [normal]}
          vessels: {above: 0}
        cases: {absent: 6, present: 68}
      # R3, on chest pain alone, was struck.
otherwise:
  then: absent
  band: intermediate
  cases: {absent: 44, present: 15}
  undetermined: {absent: 1, present: 0}
evidence:
  class_counts: {absent: 164, present: 139}
  logic_sha256: b101e67f6b7e820a151624089c55812bacdb818022d7157ba5f1d6cee2ac1b96
  data_sha256: b55640f7d001d7f69dced7c8bf32dea156ecb7b08e6b55c20bdb95f3dfaba2c5
  learned_with:
    version: "0.1.0"
    method: compact
    max_rules: 3
    max_rule_length: 2
    risk_bands: {low: 0.2, intermediate: 0.7, high: 1}
    directions:
      age: up
      resting_bp: up
      cholesterol: up
      max_heart_rate: down
      exercise_angina: up
      st_depression: up
      vessels: up
    round_to: {age: 5, resting_bp: 10, cholesterol: 20, max_heart_rate: 10, st_depression: 0.5}
  quantiles: {vessels: [0, 0, 0, 0, 0, 1, 2, 3, 3]}
  input_counts:
    chest_pain: [0, 0, 303, 144, 50, 86, 23]
    vessels: [4, 0, 299, 176, 0, 0, 0, 0, 65, 38, 20, 0, 0]
    thallium_scan: [2, 0, 301, 18, 166, 117]
