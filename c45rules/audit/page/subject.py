"""What a report is about, and so what it may lead with and must warn of."""

from collections.abc import Iterator
from dataclasses import dataclass

from c45rules.audit.evaluation import OPTIMISTIC, Evaluation
from c45rules.audit.figure_text import cautions
from c45rules.audit.page.headlines import Headline, banded_headline, headline
from c45rules.audit.page.saved_validation import OTHER_RULES
from c45rules.audit.validation import Validation
from c45rules.rules.ruleset import RuleSet
from c45rules.rules.text.summary import STALE

_UNKNOWN_SOURCE = (
    "The rule file does not say which rows it was made from. If this table helped to shape the "
    "rules, its figures are optimistic."
)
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
        return "withheld" in (*self.rules.counts, self.rules.evidence.class_counts)

    @property
    def seen_before(self) -> bool:
        return self.evaluation.training_table in OPTIMISTIC

    @property
    def leading(self) -> Evaluation | Validation:
        """These rules on new rows are the best evidence, and their cross-validation the next."""
        if self.validation and self.same_rules and self.seen_before:
            return self.validation
        return self.evaluation

    @property
    def evaluation_title(self) -> str:
        rows = "their training rows (optimistic)" if self.seen_before else "this table"
        return f"These rules on {rows}"

    @property
    def validation_title(self) -> str:
        caveat = "" if self.same_rules else " of the learning procedure, not of these rules"
        return f"Cross-validation{caveat}"

    def headlines(self) -> list[Headline]:
        summarise = banded_headline if self.withholds else headline
        positive = self.evaluation.positive
        found = [summarise(self.evaluation_title, self.evaluation, positive)]
        if self.validation:
            found.append(summarise(self.validation_title, self.validation, positive))
        return found[::-1] if self.leading is self.validation else found

    def cautions(self) -> Iterator[str]:
        if self.seen_before and self.leading is self.evaluation:
            yield OPTIMISTIC[self.evaluation.training_table]
        if self.evaluation.training_table == "unknown":
            yield _UNKNOWN_SOURCE
        if self.validation and not self.same_rules:
            yield OTHER_RULES
        if self.rules.stale:
            yield STALE
        yield from [_RELEASED] if self.withholds else cautions(self.leading, self.rules)
