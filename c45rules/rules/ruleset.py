"""The rule set: the one structure that prints, predicts, exports and is measured."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from c45rules.rules.model import Evidence, Group, Input, Otherwise, Rule, Target


@dataclass(frozen=True)
class RuleSet:
    """An ordered list of rules, in which the first true rule decides."""

    target: Target
    inputs: tuple[Input, ...]
    groups: tuple[Group, ...]
    otherwise: Otherwise
    evidence: Evidence = field(default_factory=Evidence)
    about: Mapping[str, Any] = field(default_factory=dict)
    extras: Mapping[str, Any] = field(default_factory=dict)

    @property
    def rules(self) -> tuple[Rule, ...]:
        """Every rule, in the order in which they are tried."""
        return tuple(rule for group in self.groups for rule in group.rules)

    @property
    def n_rules(self) -> int:
        return len(self.rules)

    @property
    def n_conditions(self) -> int:
        """The size of the list: each bound, set of levels or missing test counts 1."""
        return sum(len(rule.when) for rule in self.rules)
