"""Every figure of a report that is not in the rule file: which to lead with, and which to show."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from c45rules.audit.blocks import Paragraph, Section
from c45rules.audit.evaluation import OPTIMISTIC, Evaluation
from c45rules.audit.figure_text import cautions, without_advice
from c45rules.audit.metrics.figures import ClassFigures
from c45rules.audit.page.headlines import Headline, IconArray, headline, icon_array
from c45rules.audit.page.released import at_worst
from c45rules.audit.page.saved_validation import OTHER_RULES
from c45rules.audit.validation import Validation
from c45rules.rules.ruleset import RuleSet
from c45rules.rules.text.summary import gives_only_bands

# The figures of a smaller subgroup would be little more than its patients' rows.
_LEAST_SUBGROUP = 11
_STALE = "The rules have changed since they were counted, so no counts are shown beside them."
_RELEASED = (
    "Small counts are withheld. Figures that would reveal one are made worse, so the rules did at "
    "least this well. Tables, subgroups and charts are left out."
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
        counts = (*self.rules.counts, self.rules.evidence.class_counts)
        return (self.rules.evidence.min_count or 1) > 1 or "withheld" in counts

    @property
    def results(self) -> list[Evaluation | Validation]:
        """Best first: these rules on new rows, then their cross-validation, then any other rows."""
        found = [each for each in (self.evaluation, self.validation) if each]
        if self.withholds and len({tuple(at.cases for at in each.by_class) for each in found}) > 1:
            return found  # A validation of another table cannot be checked against the file.
        return found[::-1] if self.same_rules and self.evaluation.training_table != "no" else found

    def title(self, found: Evaluation | Validation) -> str:
        if isinstance(found, Validation):
            caveat = "" if self.same_rules else " of the learning procedure, not of these rules"
            return f"Cross-validation{caveat}"
        known = {"no": "new patients", "unknown": "this table (may be optimistic)"}
        table = known.get(found.training_table, "their training data (optimistic)")
        return f"These rules on {table}"

    def summary(self) -> tuple[Headline, IconArray | None]:
        found, title = self.results[0], self.title(self.results[0])
        if not self.withholds:
            return headline(title, found, self.evaluation.positive), icon_array(found)
        if (worst := at_worst(self.rules, self.evaluation, found)) is None:
            return Headline(title, "Any figure could reveal a small count.", []), None
        icons = icon_array(worst, "Of" if gives_only_bands(self.rules) else "At worst, of")
        return headline(f"{title}, at worst", worst, worst.positive), icons

    def cautions(self) -> Iterator[str]:
        found = self.results[0]
        if isinstance(found, Evaluation) and found.training_table != "no":
            yield without_advice(OPTIMISTIC[found.training_table])
        if self.validation and not self.same_rules:
            yield OTHER_RULES
        if self.rules.stale:
            yield _STALE
        yield from [_RELEASED] if self.withholds else cautions(found, self.rules)

    def details(self) -> Iterator[tuple[str, dict[str, Section], ClassFigures | None]]:
        """The title, sections and figures to draw of each result, best first."""
        for found in () if self.withholds else self.results:
            large = [each for each in found.subgroups if each.rows >= _LEAST_SUBGROUP]
            notes = list(map(without_advice, found.notes))
            sections = replace(found, subgroups=large, notes=notes).sections()
            if n_small := len(found.subgroups) - len(large):
                words = f"Subgroups of under {_LEAST_SUBGROUP} rows, left out: {n_small}."
                shown = sections["subgroups"]
                sections["subgroups"] = replace(shown, blocks=[*shown.blocks, Paragraph(words)])
            sections.pop("size_curve", None)  # It is for choosing settings, and names them.
            if leading := None if found.positive is None else found.of(found.positive):
                groups = [each for each in leading.calibration if each.rows >= _LEAST_SUBGROUP]
                leading = replace(leading, calibration=groups)
            yield self.title(found), {key: at for key, at in sections.items() if at.blocks}, leading
