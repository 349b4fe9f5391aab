format: c45rules/1
target: {name: disease, type: text, classes: [absent, present]}
inputs:
  age: {type: number}
  sex: {type: category, levels: [female, male]}
  chest_pain: {type: category, levels: [asymptomatic, atypical angina, non-anginal, typical angina]}
  resting_bp: {type: number}
  cholesterol: {type: number}
  resting_ecg: {type: category, levels: [LV hypertrophy, normal]}
  exercise_angina: {type: category, levels: ["no", "yes"]}
  st_depression: {type: number}
  st_slope: {type: category, levels: [downsloping, flat, upsloping]}
  vessels: {type: number}
  thallium_scan: {type: category, levels: [fixed defect, normal, reversible defect]}
groups:
  - then: present
    rules:
      - id: R1
        when:
          thallium_scan: {in: [reversible defect]}
          chest_pain: {in: [asymptomatic]}
          st_depression: {above: 0.6}
        cases: {absent: 0, present: 57}
      - id: R2
        when:
          vessels: {above: 0}
          chest_pain: {in: [asymptomatic]}
          sex: {in: [male]}
        cases: withheld
      - id: R3
        when:
          thallium_scan: {in: [reversible defect]}
          chest_pain: {in: [asymptomatic]}
          resting_ecg: {in: [LV hypertrophy]}
        cases: withheld
      - id: R4
        when:
          thallium_scan: {in: [reversible defect]}
          st_slope: {in: [flat]}
          vessels: {above: 0}
        cases: withheld
      - id: R5
        when:
          st_slope: {in: [flat]}
          sex: {in: [female]}
          exercise_angina: {in: ["yes"]}
          age: {above: 54}
        cases: withheld
      - id: R6
        when:
          thallium_scan: {in: [fixed defect]}
          vessels: {above: 0}
        cases: withheld
      - id: R7
        when:
          vessels: {above: 0}
          chest_pain: {in: [atypical angina]}
          resting_ecg: {in: [LV hypertrophy]}
          exercise_angina: {in: ["no"]}
        cases: withheld
  - then: absent
    rules:
      - id: R8
        when:
          sex: {in: [female]}
          st_slope: {in: [upsloping]}
        cases: withheld
      - id: R9
        when:
          thallium_scan: {in: [normal]}
          vessels: {at_most: 0}
          resting_bp: {at_most: 157}
        cases: withheld
      - id: R10
        when:
          st_depression: {at_most: 0.6}
          resting_ecg: {in: [normal]}
          resting_bp: {at_most: 137}
          vessels: {at_most: 0}
        cases: withheld
      - id: R11
        when:
          chest_pain: {in: [non-anginal]}
          vessels: {at_most: 0}
          resting_bp: {at_most: 122}
        cases: withheld
      - id: R12
        when:
          thallium_scan: {in: [normal]}
          chest_pain: {in: [non-anginal]}
        cases: withheld
      - id: R13
        when:
          chest_pain: {in: [non-anginal]}
          st_slope: {in: [upsloping]}
        cases: withheld
      - id: R14
        when:
          chest_pain: {in: [typical angina]}
          cholesterol: {at_most: 229}
        cases: withheld
      - id: R15
        when:
          chest_pain: {in: [typical angina]}
          resting_bp: {above: 139}
        cases: withheld
otherwise:
  then: present
  cases: withheld
  undetermined: withheld
evidence:
  class_counts: {absent: 164, present: 139}
  logic_sha256: "9935f9d71b8134f61d880ed4d37f57c9f9fb8d434e936037382efee3da939350"
  learned_with: {version: "0.1.0", method: c45}
# c45rules checksum, to notice edits: a6d03cb1e92a2316
