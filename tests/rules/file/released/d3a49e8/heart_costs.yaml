format: c45rules/1
target: {name: disease, type: text, classes: [absent, present]}
inputs:
  age: {type: number}
  st_depression: {type: number}
  vessels: {type: number}
  thallium_scan: {type: category, levels: [fixed defect, normal, reversible defect]}
groups:
  - then: absent
    rules:
      - id: R1
        when:
          thallium_scan: {in: [normal]}
          vessels: {at_most: 0}
          age: {at_most: 57}
          st_depression: {at_most: 3.1}
        cases: {absent: 76, present: 1}
otherwise:
  then: present
  cases: {absent: 85, present: 137}
  undetermined: {absent: 3, present: 1}
evidence:
  class_counts: {absent: 164, present: 139}
  logic_sha256: "26409d9f32ae2d7c0a70893175684b1e10e43de98a8691dcc1f871fa0a12a90e"
  data_sha256: "18ca9aadbf94e37bc9599a96862618f5433b8ef84c38093e0bf33f180c7cfd2f"
  learned_with: {version: "0.1.0", method: compact, miss_cost: {present: 5}}
# c45rules checksum, to notice edits: 5a1067a40aab37eb
