"""What a report is about, and so what it may lead with and must warn of."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

from c45rules.audit.evaluation import OPTIMISTIC, Evaluation
from c45rules.audit.figure_text import cautions
from c45rules.audit.page.headlines import Headline, banded_headline, headline
from c45rules.audit.page.saved_validation import OTHER_RULES
from c45rules.audit.validation import Validation
from c45rules.rules.ruleset import RuleSet
from c45rules.rules.text.summary import STALE

_RELEASED = (
    "The rule file withholds small counts. So this page gives only bands, and leaves out the "
    "tables and charts from which those counts could be worked out."
)


@dataclass(frozen=True)
class Subject:
    """`same_rules` says that the validated procedure learns these very rules from its table."""

    rules: RuleSet
    evaluation: Evaluation
    validation: Validation | None
    same_rules: bool

    @property
    def withholds(self) -> bool:
        """Whether the page must do without every exact figure of the table and the validation."""
        evidence = self.rules.evidence
        return (evidence.min_count or 1) > 1 or "withheld" in (
            *self.rules.counts,
            evidence.class_counts,
        )

    @property
    def is_external(self) -> bool:
        return self.evaluation.training_table == "no"

    @property
    def leading(self) -> Evaluation | Validation:
        """These rules on new rows are the best evidence, and their cross-validation the next."""
        if self.validation and self.same_rules and not self.is_external:
            return self.validation
        return self.evaluation

    @property
    def evaluation_title(self) -> str:
        known = {"no": "new patients", "unknown": "this table (may be optimistic)"}
        rows = known.get(self.evaluation.training_table, "their training rows (optimistic)")
        return f"These rules on {rows}"

    @property
    def validation_title(self) -> str:
        caveat = "" if self.same_rules else " of the learning procedure, not of these rules"
        return f"Cross-validation{caveat}"

    def headlines(self) -> list[Headline]:
        banded = partial(banded_headline, min_count=self.rules.evidence.min_count or 0)
        summarise = banded if self.withholds else headline
        positive = self.evaluation.positive
        found = [summarise(self.evaluation_title, self.evaluation, positive)]
        if self.validation:
            found.append(summarise(self.validation_title, self.validation, positive))
        return found[::-1] if self.leading is self.validation else found

    def cautions(self) -> Iterator[str]:
        if not self.is_external and self.leading is self.evaluation:
            yield OPTIMISTIC[self.evaluation.training_table]
        if self.validation and not self.same_rules:
            yield OTHER_RULES
        if self.rules.stale:
            yield STALE
        yield from [_RELEASED] if self.withholds else cautions(self.leading, self.rules)
