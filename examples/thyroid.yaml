# Typed by hand to show the exports. The rules are made up, and are not for clinical use.
format: c45rules/1
about: {name: Low T3 screen}
target: {name: status, classes: [well, sick], positive: sick}
inputs:
  T3: {type: number, unit: nmol/L, valid: [0, 20], fhir: {observation: "http://loinc.org|14930-2"}}
  age: {type: number, unit: a, fhir: {patient: age}}
  inpatient: {type: boolean}
groups:
  - then: sick
    rules:
      - {id: R1, band: high, when: {T3: {at_most: 1.1}, age: {above: 40}}}
      - {id: R2, band: middle, when: {T3: {at_most: 1.3}, inpatient: {in: [true]}}}
otherwise: {then: well, band: low}
