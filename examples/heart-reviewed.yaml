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
          vessels: {above: 0}
        cases: {absent: 31, present: 92}
      - id: R2
        when:
          thallium_scan: {in: [reversible defect]}
        cases: {absent: 22, present: 31}
      # R3 (age above 58) was struck: age alone is no finding, and it was mostly wrong.
      - id: R4
        when:
          st_depression: {above: 1.5}
        cases: {absent: 4, present: 5}
        note: Rounded from 1.7 mm.
otherwise:
  then: absent
  cases: {absent: 82, present: 1}
  undetermined: {absent: 3, present: 1}
evidence:
  class_counts: {absent: 164, present: 139}
  logic_sha256: "2b7a7138f1a6872f6403434aeebd2edea64ddac4d86ea126aa77bfc0adf3b45f"
  data_sha256: "18ca9aadbf94e37bc9599a96862618f5433b8ef84c38093e0bf33f180c7cfd2f"
  learned_with:
    version: "0.1.0"
    method: compact
    max_rule_length: 1
    default_class: absent
    min_sensitivity: {present: 0.9}
