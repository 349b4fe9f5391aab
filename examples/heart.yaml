format: c45rules/1
target: {name: disease, type: text, classes: [absent, present]}
inputs:
  age: {type: number, unit: years, valid: [0, 120]}
  sex: {type: category, levels: [female, male]}
  chest_pain: {type: category, levels: [asymptomatic, atypical angina, non-anginal, typical angina]}
  st_depression: {type: number, unit: mm, valid: [-5, 10]}
  st_slope: {type: category, levels: [downsloping, flat, upsloping]}
  vessels: {type: number, valid: [0, 3]}
  thallium_scan: {type: category, levels: [fixed defect, normal, reversible defect]}
groups:
  - then: absent
    rules:
      - id: R1
        when:
          st_slope: {in: [upsloping]}
          sex: {in: [female]}
        cases: {absent: 44, present: 3}
      - id: R2
        when:
          st_slope: {not_in: [flat]}
          chest_pain: {in: [non-anginal, typical angina]}
        cases: {absent: 35, present: 6}
      - id: R3
        when:
          st_depression: {at_most: 0.7}
          age: {above: 41}
          vessels: {at_most: 0}
        cases: {absent: 46, present: 6}
      - id: R4
        when:
          vessels: {at_most: 0}
          thallium_scan: {not_in: [reversible defect]}
          st_depression: {at_most: 2.5}
        cases: {absent: 26, present: 4}
otherwise:
  then: present
  cases: {absent: 12, present: 118}
  undetermined: {absent: 1, present: 2}
evidence:
  class_counts: {absent: 164, present: 139}
  logic_sha256: a7cb7811fe4f007e9bdda7ff89f40808fe4cb2af238833b69ae333db0c0c651b
  data_sha256: "9eb69645340338ba30b22ed94d4197fdf1a1232567cd16c49627dfd1f819798c"
  learned_with: {version: "0.1.0", method: compact}
# c45rules checksum, to notice edits: 6c80a574befd4f06
