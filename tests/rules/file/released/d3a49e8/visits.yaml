format: c45rules/1
target: {name: action, type: text, classes: [home, refer, retest]}
inputs:
  seen: {type: date, date_format: "%d/%m/%Y"}
  pain: {type: category, levels: [slight, mild, moderate, severe], ordered: true}
  marker: {type: number, unit: nmol/L, valid: [-5, 50], missing_codes: [-999]}
  smoker: {type: boolean}
groups:
  - then: retest
    rules:
      - id: R1
        when:
          marker: {missing: true}
        cases: {home: 1, refer: 0, retest: 139}
  - then: refer
    rules:
      - id: R2
        when:
          pain: {above: mild}
          seen: {above: "2022-12-16"}
        cases: {home: 6, refer: 122, retest: 0}
      - id: R3
        when:
          smoker: {in: [true]}
          marker: {above: 6}
        cases: {home: 1, refer: 44, retest: 0}
otherwise:
  then: home
  cases: {home: 287, refer: 0, retest: 0}
  undetermined: {home: 0, refer: 0, retest: 0}
evidence:
  class_counts: {home: 295, refer: 166, retest: 139}
  logic_sha256: daddf740c894b4ca5ac9dadf69c90dfc79aec17eb15a619d6221a90cca199cd2
  data_sha256: "32ac119cbfb3270d76b400ae6e60f9f54827602089e6b159b90dcf3063bf35d4"
  learned_with: {version: "0.1.0", method: compact, missing_tests: true}
# c45rules checksum, to notice edits: dcbbac3a1e56e99b
