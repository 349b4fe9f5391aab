"""Find the faults that editing leaves in a rule file. No data is needed."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from c45rules.audit.blocks import Paragraph, Presented, Section
from c45rules.audit.review.alarms import lowered_risks
from c45rules.errors import suggestion
from c45rules.outputs import StrPath
from c45rules.rules import RuleBoxes, RuleSet, as_ruleset, breaches, out_of_band
from c45rules.rules.text.phrases import counted_noun, value_words
from c45rules.rules.text.summary import STALE


@dataclass(frozen=True)
class Finding:
    """`kind` is as in docs/review.md. `subject` is a rule's id or an input's name, if any."""

    kind: str
    subject: str | None
    message: str


@dataclass(frozen=True, repr=False)
class Review(Presented):
    """`faults` need mending. `remarks` are worth a look, and do not fail the check."""

    passed: bool
    faults: tuple[Finding, ...]
    remarks: tuple[Finding, ...]

    def sections(self) -> dict[str, Section]:
        faults = [
            Paragraph(f"{each.kind.replace('_', ' ')}: {each.message}") for each in self.faults
        ]
        title = counted_noun(len(faults), "fault") if faults else "Passed"
        return {
            "faults": Section(title, faults or [Paragraph("No faults were found.")]),
            "remarks": Section("Remarks", [Paragraph(each.message) for each in self.remarks]),
        }


def check(rules: RuleSet | StrPath) -> Review:
    """Look for contradictory, unreachable and redundant rules, a single answer and stale counts."""
    rules = as_ruleset(rules)
    logic = _Logic(rules)
    # Where the file states risks, a rule that changes no label still gives its rows their own.
    has_risks = rules.target.positive is not None or any(rules.counts)
    faults = (
        *logic.never_deciding(),
        *(() if has_risks else logic.redundant()),
        *logic.one_answer(),
        *_against_directions(rules),
        *_failed_examples(rules),
    )
    remarks = (*logic.remarks, *_unused_inputs(rules))
    if rules.stale:
        return Review(False, (*faults, Finding("stale", None, STALE)), remarks)
    return Review(not faults, faults, (*remarks, *_odd_counts(rules, logic.rule_boxes)))


class _Logic:
    """A faulty rule is set aside once found, so all those that are reported can go together."""

    def __init__(self, rules: RuleSet) -> None:
        self._rules, self._steps = rules, rules.evaluator.steps
        self.rule_boxes = RuleBoxes(rules.evaluator)
        self._boxes = self.rule_boxes.boxes
        self._live: list[int] = []
        self.remarks: list[Finding] = []

    def never_deciding(self) -> Iterator[Finding]:
        for at in range(len(self._boxes)):
            if fault := self._never_true(at) or self._shadowed(at):
                yield fault
            else:
                self._live.append(at)

    def _never_true(self, at: int) -> Finding | None:
        for name, pieces in self._boxes[at].items():
            if not pieces:
                words = f"can never be true: no valid value of {value_words(name)} meets its tests."
                return self._finding("contradictory", at, words)
        return None

    def _shadowed(self, at: int) -> Finding | None:
        reached = self.rule_boxes.is_reached(at)
        if reached is None:
            self._unsettled(at, "can be reached")
        if reached is not False:
            return None
        box, rule = self.rule_boxes.complete_rows | self._boxes[at], self._rules.rules[at]
        escapes = self.rule_boxes.can_reach
        cover = next((up for up in self._live if not escapes(box, 1 << up, ~(1 << up))), None)
        is_counted = self._rules.evidence.logic_sha256 and not self._rules.stale
        if cover is None and is_counted and rule.cases and not rule.is_empty:
            words = "is reached only where a value is missing."
            self.remarks.append(self._finding("unreachable", at, words))
            return None
        if cover is None:
            words = "is unreachable: together, the rules above it take every complete row it fits."
            return self._finding("unreachable", at, words)
        step, other = self._steps[at], self._steps[cover]
        words = f"is unreachable: {other.id} comes first, and takes every row that it fits."
        if step.then == other.then:
            return self._finding("unreachable", at, f"{words} Remove it, or move it up.")
        clash = f"{other.id} says {value_words(other.then)} and it says {value_words(step.then)}"
        return self._finding("contradictory", at, f"{words} {clash}: move or remove one.")

    def redundant(self) -> list[Finding]:
        found, boxes = [], self.rule_boxes
        for at in self._live[::-1]:
            matters = boxes.matters(at, boxes.complete_rows, self._live)
            if matters is None:
                self._unsettled(at, "is needed")
            elif not matters and boxes.matters(at, boxes.any_row, self._live) is not False:
                words = "changes an answer only where a value is missing."
                self.remarks.append(self._finding("redundant", at, words))
            elif not matters:
                self._live.remove(at)
                then = value_words(self._steps[at].then)
                words = f"can be removed: the rows that it decides would get {then} further down."
                found.append(self._finding("redundant", at, words))
        return found[::-1]

    def one_answer(self) -> Iterator[Finding]:
        """One label is a fault, unless bands or the risks of a risk list tell the rows apart."""
        rules, answers = self._rules, self.rule_boxes.answers
        then, _ = first = answers[self._live[0] if self._live else -1]
        if not self.rule_boxes.gives_only([answer == first for answer in answers]):
            return
        positive, is_learned = rules.target.positive, rules.evidence.learned_with
        words = f"Everyone gets {'no answer' if then is None else value_words(then)}"
        # A typed list that flags everyone has a slip in it, whatever its risks are.
        is_risk_list = positive is not None and (is_learned or then != positive)
        if is_risk_list and self._live and any(rules.counts):
            words += ", and only the risks differ. To act on them, learn with risk_bands."
            self.remarks.append(Finding("one_answer", None, words))
        elif is_learned and not rules.rules:
            yield Finding("one_answer", None, f"{words}: learning found no rule that beats chance.")
        else:
            yield Finding("one_answer", None, f"{words}. Check each then, and that of otherwise.")

    def _unsettled(self, at: int, question: str) -> None:
        words = f"overlaps too many rules to tell whether it {question}."
        self.remarks.append(self._finding("unsettled", at, words))

    def _finding(self, kind: str, at: int, words: str) -> Finding:
        return Finding(kind, self._steps[at].id, f"{self._steps[at].id} {words}")


def _unused_inputs(rules: RuleSet) -> Iterator[Finding]:
    for name in rules.inputs_by_name:
        if name not in rules.evaluator.readers:
            words = f"No rule tests {value_words(name)}, so it need not be collected."
            yield Finding("unused_input", name, words)


def _against_directions(rules: RuleSet) -> Iterator[Finding]:
    for breach in breaches(rules):
        words = f"{breach.words}, against the directions that the rules were learned with."
        yield Finding("direction", rules.rules[breach.rule].id, words)


def _failed_examples(rules: RuleSet) -> Iterator[Finding]:
    for number, example in enumerate(rules.examples, 1):
        if fault := next(_example_faults(dict(example), rules), None):
            given = (f"{name}={'' if it is None else it}" for name, it in example["given"].items())
            yield Finding("example", str(number), f"Number {number} ({' '.join(given)}) {fault}")


def _example_faults(example: dict[str, Any], rules: RuleSet) -> Iterator[str]:
    def words(value: Any) -> str:
        listed = value if isinstance(value, list | tuple) else [value]
        return ", ".join(sorted(str(each) for each in listed if each is not None)) or "null"

    answer, target, inputs = rules.decide(example["given"]), rules.target, rules.inputs_by_name
    for name in (name for name in example["given"] if name not in inputs):
        yield f"gives {name!r}, which is not among the inputs.{suggestion(name, inputs)}"
    if example.get("label") is not None and (at := target.position(example["label"])) is not None:
        example["label"] = target.classes[at]
    known: Any = {"label": target.classes, "rule": [step.id for step in rules.evaluator.steps]}
    for key in (key for key in answer._fields if key in example):
        if (wanted := words(example[key])) != (found := words(getattr(answer, key))):
            is_unknown = key in known and wanted not in map(words, (None, *known[key]))
            hint = f" There is no such {key}.{suggestion(wanted, known[key])}" if is_unknown else ""
            yield f"expects {key} {wanted}, but gets {'; '.join([found, *answer.problems])}.{hint}"


def _odd_counts(rules: RuleSet, boxes: RuleBoxes) -> Iterator[Finding]:
    yield from (Finding("order", *each) for each in lowered_risks(rules, boxes))
    yield from (Finding("band", *each) for each in out_of_band(rules))
    for rule in rules.rules:
        if rule.is_empty:
            yield Finding("counts", rule.id, f"{rule.id} decided none of the counted rows.")
    places = (*rules.counts[:-1], rules.otherwise.undetermined or {})
    counts = [cases for cases in places if isinstance(cases, Mapping)]
    totals = rules.evidence.class_counts
    if isinstance(totals, Mapping) and len(counts) == len(places):
        sums = {label: sum(cases.get(label, 0) for cases in counts) for label in totals}
        if sums != totals:
            yield Finding("counts", None, "The cases do not add up to class_counts. Run recount.")
