"""The rule set: the one structure that prints, predicts, exports and is measured."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from itertools import groupby
from os import PathLike
from typing import Any

from c45rules.errors import C45RulesError
from c45rules.rules import model, values
from c45rules.rules.checks import find_input, fitted_cases, fitted_condition, refuse_empty_range
from c45rules.rules.document import to_document
from c45rules.rules.evaluator import Decision, Evaluator
from c45rules.rules.file.comments import Comment
from c45rules.rules.model import Cases, Evidence, Group, Input, Otherwise, Rule, Target, set_fields
lazy from c45rules.batch.decisions import decide_table
lazy from c45rules.rules.file.writer import save
lazy from c45rules.rules.text.phrases import html_text
lazy from c45rules.rules.text.summary import as_plain_text


@dataclass(frozen=True, repr=False)
class RuleSet(model.Part):
    """An ordered list of rules, in which the first true rule decides.

    `comments` are those of the file that it was loaded from. `save` writes them back, and they
    play no part in equality.
    """

    target: Target
    inputs: tuple[Input, ...]
    groups: tuple[Group, ...]
    otherwise: Otherwise
    evidence: Evidence = field(default_factory=Evidence)
    about: Mapping[str, Any] = model.optional(values.free_mapping, {})
    extras: Mapping[str, Any] = model.optional(values.extras, {})
    comments: tuple[Comment, ...] = field(default=(), compare=False)
    examples: tuple[Mapping[str, Any], ...] = model.optional(
        lambda entries, what: tuple(map(values.example, values.several(entries, what))), ()
    )

    def __post_init__(self) -> None:
        target = values.instance(self.target, Target, "target")
        set_fields(self, inputs=values.several(self.inputs, "inputs", Input))
        values.distinct((each.name for each in self.inputs), "The input")
        otherwise = values.instance(self.otherwise, Otherwise, "otherwise")
        evidence = values.instance(self.evidence, Evidence, "evidence")
        then = None if otherwise.then is None else target.label(otherwise.then)
        set_fields(
            self,
            groups=tuple(map(self._fitted_group, values.several(self.groups, "groups", Group))),
            otherwise=self._fitted(otherwise, then=then),
            evidence=self._fitted(evidence),
        )
        super().__post_init__()
        values.distinct((rule.id for rule in self.rules), "The id")

    def _fitted[Kind: model.Part](self, part: Kind, **changes: Any) -> Kind:
        """A copy with these changes, and with all its counts fitted to the target."""
        for key in fields(part):
            if key.metadata.get("check") is values.counts:
                changes[key.name] = fitted_cases(getattr(part, key.name), self.target)
        return replace(part, **changes)

    def _fitted_group(self, group: Group) -> Group:
        rules = tuple(map(self._fitted_rule, group.rules))
        return replace(group, then=self.target.label(group.then), rules=rules)

    def _fitted_rule(self, rule: Rule) -> Rule:
        when: list[model.Condition] = []
        try:
            for name, conditions in groupby(rule.when, lambda condition: condition.input):
                declared = find_input(name, self.inputs_by_name)
                fitted = [fitted_condition(condition, declared) for condition in conditions]
                refuse_empty_range(fitted, declared)
                when += fitted
            return self._fitted(rule, when=tuple(when))
        except C45RulesError as error:
            raise C45RulesError(f"Rule {rule.id}: {error}") from None

    @cached_property
    def rules(self) -> tuple[Rule, ...]:
        """Every rule, in the order in which they are tried."""
        return tuple(rule for group in self.groups for rule in group.rules)

    @cached_property
    def inputs_by_name(self) -> Mapping[str, Input]:
        return {each.name: each for each in self.inputs}

    @property
    def n_rules(self) -> int:
        return len(self.rules)

    @property
    def n_conditions(self) -> int:
        """The size of the list: each bound, set of levels or missing test counts 1."""
        return sum(len(rule.when) for rule in self.rules)

    @property
    def counts(self) -> tuple[Cases, ...]:
        """The cases of each rule, of `otherwise`, and of its undetermined rows, as recorded."""
        last = self.otherwise
        return (*(rule.cases for rule in self.rules), last.cases, last.undetermined)

    def with_counts(self, counts: Iterable[Cases], **evidence: Any) -> RuleSet:
        """A copy with other `counts`, and with these fields of its evidence replaced."""
        cases = (fitted_cases(each, self.target) for each in counts)
        groups = tuple(
            replace(group, rules=tuple(replace(rule, cases=next(cases)) for rule in group.rules))
            for group in self.groups
        )
        otherwise = replace(self.otherwise, cases=next(cases), undetermined=next(cases))
        copy = replace(
            self, groups=(), otherwise=otherwise, evidence=replace(self.evidence, **evidence)
        )
        # The conditions have been fitted to the inputs already, which is most of the work.
        set_fields(copy, groups=groups)
        del vars(copy)["rules"]
        return copy

    @cached_property
    def evaluator(self) -> Evaluator:
        return Evaluator(to_document(self))

    @property
    def stale(self) -> bool:
        """Whether the logic has changed since the cases were counted."""
        return self.evaluator.stale

    def decide(self, row: Mapping[str, Any]) -> Decision:
        """The answer for one row, given as input name -> value (a dict or a pandas Series)."""
        if type(row) is not dict:
            if not hasattr(row, "keys") or hasattr(row, "columns"):
                raise C45RulesError(
                    f"decide takes one row as a dict of input name -> value, not a "
                    f"{type(row).__name__}. For a table, use decide_table."
                )
            row = dict(row)
        return self.evaluator.decide(row)

    def decide_table(
        self,
        data: Any,
        columns: Any = None,
        decimal: str | None = None,
        check_ranges: bool = True,
        **file_settings: Any,
    ) -> Any:
        """A DataFrame of answers, with a row for each row of a frame or file.

        `columns` is a mapping file or its dict, such as {input: column}. `decimal` is the
        decimal mark of numbers held as text, where the table does not show it. `check_ranges`
        refuses a table in which an input lies far outside its usual range, as in other units.
        A file also takes `sheet`, `encoding`, `names` and `header_rows`.
        """
        file_settings |= {"columns": columns, "decimal": decimal, "check_ranges": check_ranges}
        return decide_table(self, data, **file_settings)

    def save(self, path: str | PathLike[str], force: bool = False) -> None:
        """Write the rule file, whole or not at all: JSON if the name ends in .json, else YAML.

        Without `force`, it replaces only a rule file that has no edits or comments to lose.
        """
        save(self, path, force)

    def __str__(self) -> str:
        return as_plain_text(self)

    def _repr_html_(self) -> str:
        lines = map(html_text, str(self).split("\n"))
        return f'<pre style="white-space: pre-wrap">{"<br>".join(lines)}</pre>'

    def __repr__(self) -> str:
        return (
            f"<RuleSet for {self.target.name!r}: "
            f"{self.n_rules} rules, {self.n_conditions} conditions>"
        )

    def __getstate__(self) -> dict[str, Any]:
        return {each.name: getattr(self, each.name) for each in fields(self)}
