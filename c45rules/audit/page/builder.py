"""One self-contained page about a rule set, to hand to a committee."""

import base64
import hashlib
from dataclasses import dataclass, field, replace
from html import escape
from os import PathLike
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from jinja2.filters import do_mark_safe

from c45rules.audit.blocks import Grid, Paragraph, Presented, Section, breakable
from c45rules.audit.evaluation import evaluate
from c45rules.audit.page.flow_chart import flow_chart, title_words
from c45rules.audit.page.form import form_model
from c45rules.audit.page.headlines import Headline
from c45rules.audit.page.saved_validation import as_validation, check_belongs
from c45rules.audit.page.statements import as_words, statements
from c45rules.audit.page.subject import Subject
from c45rules.audit.validation import Validation
from c45rules.outputs import StrPath, write_text
from c45rules.rules import RuleSet, as_ruleset, check_output
from c45rules.rules.text import phrases, summary
from c45rules.version import VERSION

_templates = Environment(
    loader=PackageLoader("c45rules.audit.page", "."),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
)
_templates.globals.update(summary=summary, flow_chart=flow_chart, statements=statements)
_templates.filters.update(
    as_words=as_words,
    words=phrases.value_words,
    breakable=lambda text: do_mark_safe("\n".join(map(breakable, text.splitlines()))),
)


@dataclass(frozen=True, repr=False)
class Report(Presented):
    """The page as `html`, and the summary that it opens with."""

    title: str
    headlines: list[Headline]
    notes: list[str]
    html: str = field(repr=False)

    def sections(self) -> dict[str, Section]:
        (found,) = self.headlines
        cards = Grid(("",) * 3, [(at.name, at.value, at.interval) for at in found.cards])
        notes = [Paragraph(note, caution=True) for note in self.notes]
        return {found.title: Section(found.title, [Paragraph(found.basis), cards, *notes])}

    def _repr_html_(self) -> str:
        return (
            f'<iframe sandbox="allow-scripts" style="width:100%;height:45rem;border:0" '
            f'srcdoc="{escape(self.html)}"></iframe>'
        )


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
    if validated:  # The whole page speaks in the rule file's words.
        validated = replace(validated, row_name=found.row_name, outcome_name=found.outcome_name)
    subject = Subject(rules, found, validated, same_rules)
    (headline, icons), notes = subject.summary(), list(subject.cautions())
    title, model = title_words(rules), form_model(rules)
    script = _templates.get_template("form.js").render(model=model)
    is_file = isinstance(data, str | PathLike) and data != "-"
    page = _templates.get_template("report.html").render(
        title=title,
        headline=headline,
        notes=notes,
        icons=icons,
        rules=rules,
        positive=found.positive,
        details=list(subject.details()),
        provenance={
            "Table": Path(data).name if is_file else None,
            # With few inputs, withheld counts could be found from this hash by trial.
            "Fingerprint of its rows": None if subject.withholds else found.data_sha256,
            "SHA-256 of the logic": found.logic_sha256,
            "Report made by": f"c45rules {VERSION}",
        },
        fields=model["inputs"],
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )
    if output is not None:
        write_text(output, page)
    return Report(title, [headline], notes, page)
