# A permanent record of the keys for risks, sites, examples and releases. Never write it again.
# The rules and counts are made up.
format: c45rules/1
about:
  name: Risk keys
target:
  name: status
  type: text
  classes: [well, sick]
  positive: sick
  codes: {"0": well, "1": sick}
  row_name: child/children
  outcome_name: sepsis
inputs:
  lactate:
    type: number
    unit: mmol/L
    valid: [0, 30]
    missing_codes: [-9]
    description: Serum lactate
    fhir: {observation: ["http://loinc.org|2524-7", "http://loinc.org|32693-4"]}
  age: {type: number, unit: a, fhir: {patient: age}}
  pain:
    type: category
    levels: [none, mild, severe]
    ordered: true
    codes: {"1": none, "2": mild, "3": severe}
  diabetes: {type: boolean, fhir: {condition: "http://snomed.info/sct|73211009"}}
  scan: {type: boolean, absent: true}
groups:
  - then: sick
    rules:
      - id: R1
        band: high
        locked: true
        when:
          lactate: {above: 4}
        cases: {well: 36, sick: 179}
      - id: R2
        band: high
        when:
          pain: {at_least: severe}
          diabetes: {in: [true]}
        cases: {well: 63, sick: 85}
  - then: well
    rules:
      - id: R3
        band: middle
        when:
          age: {below: 2}
          scan: {in: [true]}
        cases: withheld
      - id: R4
        band: middle
        when:
          pain: {at_least: mild}
        cases: {well: 1277, sick: 307}
otherwise:
  then: well
  band: low
  cases: {well: 765, sick: 60}
  undetermined: withheld
evidence:
  class_counts: {well: 2337, sick: 663}
  logic_sha256: "183b4b7704e53ce8a39715e86fbd294468a50e60997219f0b1bb00d2dc5bf4a3"
  min_count: 11
  quantiles:
    lactate: [0.3, 0.6, 0.8, 1.2, 1.9, 2.8, 3.9, 4.7, 6.3]
    age: [0.3, 0.9, 2, 4.5, 8.9, 13, 16, 16, 17]
  input_counts:
    lactate: [127, withheld, 1351, 15, 76, 75, 204, 362, 307, 194, 69, 50, withheld]
    age: [withheld, withheld, 1462, 74, 56, 87, 202, 331, 375, 282, withheld, 55, withheld]
    pain: [withheld, withheld, 1492, 494, 539, 518]
    diabetes: [withheld, withheld, 1456, 1245, 283]
    scan: [withheld, withheld, 1506, 778, 726]
  mapped_from: "2252c2386ffe18ff7f1b05f2a98969ef33bbc2d0c659b881ad4b002e749f8b93"
examples:
  - given: {lactate: 4.1}
    label: sick
    rule: R1
    band: high
    needs: []
    note: Just above the threshold.
  - given: {lactate: null, age: 9, pain: none, diabetes: false}
    label: null
    needs: [lactate]
# c45rules checksum, to notice edits: 4fc82ec1e6f78b7f
