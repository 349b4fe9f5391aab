"""One self-contained page about a rule set, to hand to a committee."""

import base64
import hashlib
from dataclasses import dataclass, field, replace
from html import escape
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

from jinja2 import Environment, PackageLoader, StrictUndefined

from c45rules.audit.blocks import Grid, Paragraph, Presented, Section
from c45rules.audit.evaluation import Evaluation, evaluate
from c45rules.audit.page import statements
from c45rules.audit.page.charts import Chart, evaluation_charts, validation_charts
from c45rules.audit.page.form import form_model
from c45rules.audit.page.headlines import Headline
from c45rules.audit.page.saved_validation import as_validation, check_belongs
from c45rules.audit.page.subject import Subject
from c45rules.audit.validation import Validation
from c45rules.outputs import StrPath, write_text
from c45rules.rules.file.overwrite import check_output
from c45rules.rules.file.reader import as_ruleset
from c45rules.rules.ruleset import RuleSet
from c45rules.rules.text import phrases, summary
from c45rules.version import VERSION

# The figures of a smaller subgroup would be little more than its patients' rows.
_LEAST_SUBGROUP = 11

_templates = Environment(
    loader=PackageLoader("c45rules.audit.page", "."),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
)
_templates.filters.update(words=phrases.value_words, listed=phrases.listed)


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
    rules: RuleSet | StrPath,
    data: Any,
    output: StrPath | None = None,
    *,
    validation: Validation | dict[str, Any] | StrPath | None = None,
    force: bool = False,
    **settings: Any,
) -> Report:
    """Make the page for a RuleSet or rule file and a labelled table, and write it to `output`.

    `validation` is a result of `validate`, or its saved file. `force` lets the page replace a file
    that is not a report. The other keywords are as in `evaluate`.
    """
    if output is not None:
        check_output(output, "a report", [rules, data, validation, settings.get("columns")], force)
    rules = as_ruleset(rules)
    validated = None if validation is None else as_validation(validation)
    same_rules = validated is not None and check_belongs(validated, rules)
    if validated and settings.get("positive") is None:
        settings["positive"] = validated.positive
    found = evaluate(rules, data, **settings)
    subject = Subject(rules, found, validated, same_rules)
    headlines, notes = subject.headlines(), list(subject.cautions())
    title = statements.as_words(rules.about.get("name")) or f"Rules for {rules.target.name}"
    page = _templates.get_template("report.html").render(
        title=title,
        headlines=headlines,
        notes=notes,
        positive=found.positive,
        provenance=_provenance(subject, data),
        **_about_rules(rules),
        **_parts(subject),
    )
    if output is not None:
        write_text(output, page)
    return Report(title, headlines, notes, page)


def _about_rules(rules: RuleSet) -> dict[str, Any]:
    model = form_model(rules)
    # Jinja's tojson escapes whatever could end the script element.
    script = _templates.from_string('const MODEL = {{ model|tojson }};\n{% include "form.js" %}')
    source = script.render(model=model)
    sizes = ((rules.n_rules, "rule"), (rules.n_conditions, "condition"))
    return {
        "rules": rules,
        "size": " with ".join(phrases.counted_noun(*size) for size in sizes),
        "items": list(summary.items(rules)),
        "footnotes": [*summary.opening(rules), *summary.footnotes(rules)],
        "use": statements.on_use(rules.about),
        "study": statements.on_study(rules.about),
        "fields": model["inputs"],
        "script": source,
        "script_hash": base64.b64encode(hashlib.sha256(source.encode()).digest()).decode(),
    }


def _parts(subject: Subject) -> dict[str, _Part | None]:
    parts: dict[str, _Part | None] = {"evaluation": None, "validation": None}
    if subject.withholds:
        return parts
    found, validated = subject.evaluation, subject.validation
    charts = list(evaluation_charts(found))
    parts["evaluation"] = _Part(subject.evaluation_title, _sections(found), charts)
    if validated:
        charts = list(validation_charts(validated))
        parts["validation"] = _Part(subject.validation_title, _sections(validated), charts)
    return parts


def _sections(found: Evaluation | Validation) -> dict[str, Section]:
    large = [each for each in found.subgroups if each.rows >= _LEAST_SUBGROUP]
    sections = replace(found, subgroups=large).sections()
    if n_small := len(found.subgroups) - len(large):
        left_out = Paragraph(f"Subgroups of under {_LEAST_SUBGROUP} rows, left out: {n_small}.")
        shown = sections["subgroups"]
        sections["subgroups"] = replace(shown, blocks=[*shown.blocks, left_out])
    return sections


def _provenance(subject: Subject, data: Any) -> dict[str, str | None]:
    is_file = isinstance(data, str | PathLike) and data != "-"
    found = subject.evaluation
    return {
        "Table": phrases.printable(Path(data).name) if is_file else None,
        # With few inputs, withheld counts could be found from this hash by trial.
        "Fingerprint of its rows": None if subject.withholds else found.data_sha256,
        "SHA-256 of the logic": found.logic_sha256,
        "Learned with": statements.as_words(subject.rules.evidence.learned_with) or "Not recorded",
        "Report made by": f"c45rules {VERSION}",
    }
