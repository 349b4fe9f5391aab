"""A small rule file as a person would type it, and edits of it."""

from c45rules.rules.file.reader import from_text

THYROID = """\
format: c45rules/1
target: {name: status, type: text, classes: [negative, sick]}
inputs:
  T3: {type: number, unit: nmol/L, valid: [0, 20], missing_codes: [-999]}
  age: {type: number}
  referral: {type: category, levels: [clinic, ward, other]}
groups:
  - then: sick
    rules:
      - id: R1
        when:
          T3: {at_most: 1.1}
          age: {above: 40, at_most: 85}
          referral: {in: [ward, other]}
        cases: {negative: 9, sick: 150}
        note: Threshold agreed with the laboratory.
      - id: R2
        when:
          T3: {below: 0.2}
        cases: {negative: 0, sick: 20}
otherwise:
  then: negative
  cases: {negative: 2900, sick: 9}
  undetermined: {negative: 500, sick: 3}
evidence:
  class_counts: {negative: 3409, sick: 182}
"""
R2 = THYROID[THYROID.index("      - id: R2") : THYROID.index("otherwise:")]


def edited(old, new, text=THYROID):
    assert old in text
    return text.replace(old, new, 1)


def listed(inputs, *rules, otherwise="b"):
    """A rule set for classes a, b and c, from the flow YAML of its inputs and (class, when)s."""
    groups = ", ".join(f"{{then: {then}, rules: [{{when: {{{when}}}}}]}}" for then, when in rules)
    return from_text(
        "format: c45rules/1\ntarget: {name: outcome, classes: [a, b, c]}\n"
        f"inputs: {{{inputs}}}\ngroups: [{groups}]\notherwise: {{then: {otherwise}}}\n"
    )
