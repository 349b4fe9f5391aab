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
target: {name: disease, type: text, classes: [absent, present]}
inputs:
  st_depression: {type: number, unit: mm, valid: [-5, 10]}
  vessels: {type: number, valid: [0, 3]}
  thallium_scan: {type: category, levels: [fixed defect, normal, reversible defect]}
groups:
  - then: present
    rules:
      - id: R1
        when:
          st_depression: {above: 1.5}
        cases: {absent: 14, present: 60}
        note: Rounded from 1.7 mm.
      - id: R2
        when:
          thallium_scan: {in: [reversible defect]}
        cases: {absent: 25, present: 48}
      - id: R3
        when:
          vessels: {above: 0}
        cases: {absent: 22, present: 21}
      # R4 (resting_bp above 157) was struck: it decided 5 patients, and seldom recurred.
otherwise:
  then: absent
  cases: {absent: 98, present: 6}
  undetermined: {absent: 3, present: 1}
evidence:
  class_counts: {absent: 164, present: 139}
  logic_sha256: f67d430a4ac005ba185f336966974080c02464f717879822a7a5dc5dd142c3fd
  data_sha256: "95b9d343d7aa22bb0c8683c69d206116645c0544fd783d34f2e2476453371e79"
  learned_with:
    version: "0.1.0"
    method: compact
    max_rule_length: 1
    default_class: absent
    min_sensitivity: {present: 0.9}
