"""One self-contained page about a rule set, to hand to a committee."""

import base64
import hashlib
import warnings
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from html import escape
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

from jinja2 import Environment, PackageLoader, StrictUndefined

from c45rules.audit import statements
from c45rules.audit.charts import Chart, evaluation_charts, validation_charts
from c45rules.audit.describing import cautions
from c45rules.audit.evaluating import OPTIMISTIC, Evaluation, evaluate
from c45rules.audit.form import form_model
from c45rules.audit.headlines import Headline, banded_headline, headline
from c45rules.audit.matching import as_validation, check_belongs
from c45rules.audit.presenting import Grid, Paragraph, Presented, Section
from c45rules.audit.validating import Validation
from c45rules.errors import Notice
from c45rules.rules import listing, wording
from c45rules.rules.files import StrPath, check_output, write_text
from c45rules.rules.loading import as_ruleset
from c45rules.rules.ruleset import RuleSet
from c45rules.version import VERSION

_OTHER_RULES = (
    "These are not the rules that the validated procedure learns from its table: they were "
    "edited, typed in or learned from other rows. The cross-validation does not measure them, and "
    "only new rows can."
)
_NOT_VALIDATED = (
    "No cross-validation is included, so nothing here shows how the rules do on new rows."
)
_RELEASED = (
    "The rule file withholds small counts. So this page gives only bands, and leaves out the "
    "tables and charts from which those counts could be worked out."
)

_templates = Environment(
    loader=PackageLoader("c45rules.audit", "page"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
)
_templates.filters.update(
    words=wording.value_words, listed=wording.listed, figure_words=listing.figure_words
)


@dataclass(frozen=True, repr=False)
class Report(Presented):
    """The page as `html`, and the summary that it opens with."""

    title: str
    headlines: list[Headline]
    notes: list[str]
    html: str = field(repr=False)

    def sections(self) -> dict[str, Section]:
        sections = {
            each.title: Section(
                each.title,
                [
                    Paragraph(each.basis),
                    Grid(("",) * 3, [(at.name, at.value, at.interval) for at in each.cards]),
                ],
            )
            for each in self.headlines
        }
        notes = [Paragraph(note, caution=True) for note in self.notes]
        return {**sections, "notes": Section("Cautions", notes)}

    def _repr_html_(self) -> str:
        return (
            f'<iframe sandbox="allow-scripts" style="width:100%;height:45rem;border:0" '
            f'srcdoc="{escape(self.html)}"></iframe>'
        )


class _Part(NamedTuple):
    title: str
    sections: dict[str, Section]
    charts: list[Chart]


def report(
    rules: Any,
    data: Any,
    output: StrPath | None = None,
    *,
    validation: Any = None,
    positive: Any = None,
    by: str | Sequence[str] | None = None,
    columns: Mapping[str, str] | None = None,
    force: bool = False,
) -> Report:
    """Make the page for a RuleSet or rule file and a labelled table, and write it to `output`.

    `validation` is a result of `validate`, or its saved file. `positive`, `by` and `columns` are
    as in `evaluate`. `force` lets the page replace one of its inputs.
    """
    if output is not None:
        check_output(output, [rules, data, validation], force)
    rules = as_ruleset(rules)
    validated = None if validation is None else as_validation(validation)
    same_rules = validated is not None and check_belongs(validated, rules)
    if validated and not same_rules:
        warnings.warn(_OTHER_RULES, Notice, stacklevel=2)
    if validated and positive is None:
        positive = validated.positive
    found = evaluate(rules, data, positive=positive, by=by, columns=columns)

    titles = _titles(found, same_rules)
    summarise = banded_headline if _withholds(rules) else headline
    headlines = [summarise(titles[0], found, found.positive)]
    if validated:
        # Held-out figures lead, unless these rules have themselves been tested on new rows.
        at = 0 if found.training_table in OPTIMISTIC else 1
        headlines.insert(at, summarise(titles[1], validated, found.positive))
    title = statements.as_words(rules.about.get("name")) or f"Rules for {rules.target.name}"
    notes = list(_notes(rules, found, validated, same_rules))
    page = _templates.get_template("report.html").render(
        title=title,
        headlines=headlines,
        notes=notes,
        positive=found.positive,
        provenance=_provenance(rules, data, found),
        **_about_rules(rules),
        **_parts(rules, found, validated, titles),
    )
    if output is not None:
        write_text(output, page)
    return Report(title, headlines, notes, page)


def _withholds(rules: RuleSet) -> bool:
    counts = [rule.cases for rule in rules.rules]
    counts += [rules.otherwise.cases, rules.otherwise.undetermined, rules.evidence.class_counts]
    return "withheld" in counts


def _titles(found: Evaluation, same_rules: bool) -> tuple[str, str]:
    """For the figures on the table, and for those of the validation."""
    seen = found.training_table in OPTIMISTIC
    return (
        "These rules on their training rows (optimistic)" if seen else "These rules on this table",
        "Cross-validation"
        + ("" if same_rules else " of the learning procedure, not of these rules"),
    )


def _notes(
    rules: RuleSet, found: Evaluation, validation: Validation | None, same_rules: bool
) -> Iterator[str]:
    if validation and not same_rules:
        yield _OTHER_RULES
    if found.training_table in OPTIMISTIC and not validation:
        yield f"{OPTIMISTIC[found.training_table]} {_NOT_VALIDATED}"
    if found.training_table == "unknown":
        yield (
            "The rule file does not say which rows it was made from. If this table helped to shape "
            "the rules, its figures are optimistic."
        )
    if rules.stale:
        yield listing.STALE
    if _withholds(rules):
        yield _RELEASED
    else:
        leading = validation if validation and found.training_table in OPTIMISTIC else found
        yield from cautions(leading, rules)


def _about_rules(rules: RuleSet) -> dict[str, Any]:
    model = form_model(rules)
    # Jinja's tojson escapes whatever could end the script element.
    script = _templates.from_string('const MODEL = {{ model|tojson }};\n{% include "form.js" %}')
    source = script.render(model=model)
    sizes = ((rules.n_rules, "rule"), (rules.n_conditions, "condition"))
    return {
        "rules": rules,
        "size": " with ".join(wording.counted_noun(*size) for size in sizes),
        "items": list(listing.items(rules)),
        "footing": listing._footing(rules),
        "use": statements.on_use(rules.about),
        "study": statements.on_study(rules.about),
        "fields": model["inputs"],
        "script": source,
        "script_hash": base64.b64encode(hashlib.sha256(source.encode()).digest()).decode(),
    }


def _parts(
    rules: RuleSet, found: Evaluation, validation: Validation | None, titles: tuple[str, str]
) -> dict[str, _Part | None]:
    parts: dict[str, _Part | None] = {"evaluation": None, "validation": None}
    if not _withholds(rules):
        parts["evaluation"] = _Part(titles[0], found.sections(), list(evaluation_charts(found)))
        if validation:
            charts = list(validation_charts(validation))
            parts["validation"] = _Part(titles[1], validation.sections(), charts)
    return parts


def _provenance(rules: RuleSet, data: Any, found: Evaluation) -> dict[str, str | None]:
    is_file = isinstance(data, str | PathLike) and data != "-"
    return {
        "Table": wording.printable(Path(data).name) if is_file else None,
        # With few inputs, withheld counts could be found from this hash by trial.
        "Table, SHA-256": None if _withholds(rules) else found.data_sha256,
        "Rule logic, SHA-256": found.logic_sha256,
        "Learned with": statements.as_words(rules.evidence.learned_with) or "Not recorded",
        "Report made by": f"c45rules {VERSION}",
    }
