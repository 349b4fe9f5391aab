# The tutorial's learned list, edited as a committee might: one threshold rounded, one rule struck.
# The edits are made up, and no clinician has reviewed them. The counts are stale on purpose.
format: c45rules/1
about:
  name: Coronary disease screen
  intended_use: A teaching example, not for clinical use. Flags patients who may have disease.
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
  st_depression: {type: number, unit: mm, valid: [-5, 10]}
  vessels: {type: number, valid: [0, 3], description: Major vessels seen at fluoroscopy}
  thallium_scan: {type: category, levels: [fixed defect, normal, reversible defect]}
groups:
  - then: present
    rules:
      # The rule on resting_bp was struck: it rested on 13 patients.
      - id: R1
        when:
          st_depression: {above: 3}
        cases: {absent: 3, present: 22}
        note: Rounded from 2.8 mm.
      - id: R2
        when:
          vessels: {above: 0}
        cases: {absent: 31, present: 78}
      - id: R3
        when:
          thallium_scan: {not_in: [normal]}
        cases: {absent: 27, present: 28}
otherwise:
  then: absent
  cases: {absent: 98, present: 7}
  undetermined: {absent: 3, present: 1}
evidence:
  class_counts: {absent: 164, present: 139}
  logic_sha256: "6fa333a7342ae22b7cb10f95366ba6be2f00399e76a67ce186b3abfe04ae953c"
  data_sha256: "95b9d343d7aa22bb0c8683c69d206116645c0544fd783d34f2e2476453371e79"
  learned_with:
    version: "0.1.0"
    method: compact
    max_rule_length: 1
    default_class: absent
    min_sensitivity: {present: 0.9}
  quantiles:
    st_depression: [0, 0, 0, 0, 0.8, 1.6, 2.8, 3.4, 4]
    vessels: [0, 0, 0, 0, 0, 1, 2, 3, 3]
