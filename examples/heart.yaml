format: c45rules/1
target: {name: disease, type: text, classes: [absent, present]}
inputs:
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
          thallium_scan: {not_in: [reversible defect]}
          st_depression: {at_most: 2.5}
          vessels: {at_most: 0}
        cases: {absent: 105, present: 11}
      - id: R2
        when:
          chest_pain: {not_in: [asymptomatic]}
          st_slope: {not_in: [flat]}
        cases: {absent: 37, present: 8}
otherwise:
  then: present
  cases: {absent: 22, present: 119}
  undetermined: {absent: 0, present: 1}
evidence:
  class_counts: {absent: 164, present: 139}
  logic_sha256: "84be4e869bca5e54c0e7d252ead40aea478633e8fd336541fc5ebd1644899946"
  data_sha256: "65ea1745d4faf1d59b8476d097cd7d9de9735655bc4f8acfeebe0f0413c8fa39"
  learned_with: {version: "0.1.0", method: compact}
  quantiles:
    st_depression: [0, 0, 0, 0, 0.8, 1.6, 2.8, 3.4, 4]
    vessels: [0, 0, 0, 0, 0, 1, 2, 3, 3]
  input_counts:
    chest_pain: [0, 0, 303, 144, 50, 86, 23]
    st_depression: [0, 0, 303, 99, 0, 0, 0, 64, 66, 48, 12, 9, 5]
    st_slope: [0, 0, 303, 21, 140, 142]
    vessels: [4, 0, 299, 176, 0, 0, 0, 0, 65, 38, 20, 0, 0]
    thallium_scan: [2, 0, 301, 18, 166, 117]
# c45rules checksum, to notice edits: 6f1c8d34e33ca73a
