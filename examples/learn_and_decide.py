"""Learn rules, save them, and decide a patient before and after the tests come back."""

from pathlib import Path

import c45rules

heart = Path(__file__).with_name("heart.csv")
c45rules.learn(heart, target="disease").save("heart-rules.yaml")

# From here on only the rule file is needed.
rules = c45rules.load("heart-rules.yaml")
print(rules, end="\n\n")

record = c45rules.read_table(heart).iloc[1].to_dict()
at_the_door = dict.fromkeys(record) | {name: record[name] for name in ("age", "sex", "chest_pain")}
for patient in (at_the_door, record):
    decision = rules.decide(patient)
    if decision.label is None:
        print("Undetermined. Still needed:", ", ".join(decision.needs))
    else:
        print(f"Disease is {decision.label}, by {decision.rule}.")
