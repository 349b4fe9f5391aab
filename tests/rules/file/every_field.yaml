# A permanent record of the c45rules/1 format: every later version must read it. Never edit it.
# The rules and counts are made up.
format: c45rules/1
about:
  name: Every field
  version: "1.10"
  intended_use: |
    A test of the format.
    Not for patients.
target: {name: status, type: text, classes: [negative, sick, "yes"], x-coding: local}
inputs:
  T3: {type: number, unit: nmol/L, valid: [0, 20], missing_codes: [-999, haemolysed], x-assay: 7}
  age: {type: number, valid: [0, null]}
  referral: {type: category, levels: [clinic, ward, "010"]}
  stage: {type: category, levels: [1, 2, 3]}
  pain: {type: category, levels: [None, Mild, Severe], ordered: true}
  smoker: {type: boolean}
  seen: {type: date, valid: ["2000-01-01", null], date_format: "%d/%m/%Y"}
groups:
  - then: sick
    rules:
      - id: R1
        when:
          T3: {at_least: 1.0e-05, below: 1.1}
          age: {above: 40, at_most: 85}  # as agreed
          referral: {in: [ward, "010"]}
        cases: {negative: 9, sick: 150, "yes": 0}
        note: Threshold agreed with the laboratory.
        x-signed: [A, B]
    x-kind: alarm
  - then: "yes"
    rules:
      - id: R2
        when:
          stage: {not_in: [1]}
          pain: {at_least: Mild}
          smoker: {in: [true]}
        cases: withheld
  - then: sick
    rules:
      - id: late
        when:
          seen: {above: "2020-02-29"}
          T3: {missing: true}
        cases: {negative: 0, sick: 20, "yes": 0}
otherwise:
  then: null
  cases: {negative: 2900, sick: 30, "yes": 0}
  undetermined: withheld
  note: Ask a clinician.
  x-route: null
evidence:
  class_counts: {negative: 3409, sick: 240, "yes": 51}
  logic_sha256: "814c3027616f7da508c3d9e9caf53e5c55ad7a8704a01719c881f05e13efa821"
  data_sha256: e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855
  learned_with: {version: "0.1.0", method: compact, miss_cost: {sick: 20}}
  x-site: north
x-owner: {team: thyroid, reviewed: true}
# c45rules checksum, to notice edits: be9feda89ce9f8df
