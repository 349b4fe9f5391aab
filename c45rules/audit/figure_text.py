"""The shared figures in words and grids."""

from collections.abc import Iterable, Mapping, Sequence
from operator import attrgetter
from typing import Any

from c45rules.audit.blocks import Grid, Paragraph, Section
from c45rules.audit.metrics.estimates import Estimate
from c45rules.audit.metrics.figures import Figures, Rates, Subgroup
from c45rules.rules.positive import numbers_by_class
from c45rules.rules.ruleset import RuleSet
from c45rules.rules.text import phrases
from c45rules.rules.text.phrases import class_words, row_count
from c45rules.rules.text.summary import lead

UNDEFINED = "n/a"
_SHOWN_THRESHOLDS = (0.01, 0.05, 0.1, 0.2, 0.5)
_WHOM = ("those flagged", "those above that risk", "everyone")
_SHARES = ("Sensitivity", "Specificity", "PPV", "NPV")
_RATIOS = attrgetter("lr_positive", "lr_negative", "auroc")
# A wider confusion matrix than this is unreadable, so its largest errors are listed instead.
_MOST_MATRIX_CLASSES = 10
# Endings of notes that are for whoever runs the program, and not for a report's readers.
ADVICE = {
    "new": " If none did, say so with --new-patients (new_patients=True in Python).",
    "recount": " Use recount to get them.",
    "problems": " The problems column of predict shows them.",
    "split": " To split them, remove the column.",
}


def without_advice(note: str) -> str:
    return min((note.removesuffix(each) for each in ADVICE.values()), key=len)


def count(rows: float) -> str:
    """A mean over repeats is rounded, since nobody has half a patient."""
    return f"{rows:,.0f}"


def rows_heading(figures: Figures) -> str:
    noun = figures.row_name.rpartition("/")[2].strip()
    return noun[:1].upper() + noun[1:]


def percent(share: float | None) -> str:
    return UNDEFINED if share is None else phrases.percent(share)


def decimal(value: float | None, places: int = 3) -> str:
    return UNDEFINED if value is None else f"{value:z.{places}f}"


def share_text(share: Estimate) -> str:
    if share.value is None:
        return UNDEFINED
    low, high = (percent(each).removesuffix("%") for each in (share.low or 0, share.high or 1))
    return f"{percent(share.value)} ({low}-{high})"


def number_text(figure: Estimate, places: int = 2) -> str:
    value, low, high = (decimal(each, places) for each in (figure.value, figure.low, figure.high))
    if figure.low is None:
        return value
    to = " to " if figure.low < 0 else "-"
    return f"infinite (at least {low})" if figure.high is None else f"{value} ({low}{to}{high})"


def cautions(figures: Figures, rules: RuleSet) -> Iterable[str]:
    """What these rows cannot show."""
    if absent := [str(each.label) for each in figures.by_class if not each.cases]:
        yield f"No row is of class {', '.join(absent)}, so nothing shows how often it is caught."
    if unanswered := sum(row[-1] for row in figures.confusion):
        yield (
            f"Rows for which the rules have no answer: {count(unanswered)}. They count as errors "
            "in accuracy, and as not flagged for every class."
        )
    goals = numbers_by_class(rules.target, rules.evidence.learned_with.get("min_sensitivity"))
    for at, goal in goals.items():
        label = rules.target.classes[at]
        sensitivity = figures.of(label).sensitivity
        if sensitivity.low is not None and sensitivity.low < goal:
            yield (
                f"The aim was a sensitivity of {percent(goal)} for {label}. These figures do not "
                f"prove it: sensitivity is {percent(sensitivity.value)}, and could be as low as "
                f"{percent(sensitivity.low)}."
            )


def describe(
    figures: Figures, subgroups: Sequence[Subgroup], training: Mapping[str, Any] | None = None
) -> dict[str, Section]:
    return {
        "lead": Section("In short", [Paragraph(lead(figures.spelt, figures.confusion))]),
        "overall": Section("Figures, with 95% intervals", list(_overall(figures, training))),
        "confusion": Section("Actual class and best guess", [_confusion(figures)]),
        "undetermined": Section("Undetermined rows", list(_undetermined(figures))),
        "net_benefit": Section("Net benefit", list(_net_benefit(figures))),
        "subgroups": Section("Subgroups", list(_subgroups(figures, subgroups))),
    }


def _overall(figures: Figures, training: Mapping[str, Any] | None) -> Iterable[Paragraph | Grid]:
    rows, auroc, brier = [], decimal(figures.auroc), figures.brier
    if figures.positive is not None:
        leading = figures.of(figures.positive)
        auroc, brier = number_text(leading.auroc, 3), leading.brier
        rows = [
            ("Sensitivity", "cases that are caught", share_text(leading.sensitivity)),
            ("Specificity", "others that are not flagged", share_text(leading.specificity)),
            ("PPV", "cases among those flagged", share_text(leading.ppv)),
            ("NPV", "others among those not flagged", share_text(leading.npv)),
            ("LR+", "what a flag multiplies the odds by", number_text(leading.lr_positive)),
            ("LR-", "what no flag multiplies the odds by", number_text(leading.lr_negative)),
        ]
    rows += [
        ("Accuracy", "best guesses that are right", share_text(figures.accuracy)),
        ("Balanced accuracy", "with classes counted equally", percent(figures.balanced_accuracy)),
        ("Undetermined", "answers that wait for a value", share_text(figures.undetermined)),
        ("AUROC", "ranking by risk: 0.5 is chance", auroc),
        ("Brier score", "squared error of the risks", decimal(brier)),
    ]
    if training:
        yield Paragraph("Rules tend to look better in training. Quote the held-out figures.")
        words = {at: (decimal if at == "AUROC" else percent)(training[at]) for at in training}
        both = [(*row, words.get(row[0], "")) for row in rows]
        yield Grid(("", "", "Held out", "Training"), both, n_words=2)
    else:
        yield Grid(("",) * 3, rows, n_words=2)
    if figures.positive is None or len(figures.classes) > 2:
        yield Paragraph("Each class against the rest:")
        by_class = [
            (str(of.label), count(of.cases), *_shares(of), *map(number_text, _RATIOS(of)))
            for of in figures.by_class
        ]
        yield Grid(("Class", rows_heading(figures), *_SHARES, "LR+", "LR-", "AUROC"), by_class)


def _shares(rates: Rates) -> list[str]:
    return [share_text(getattr(rates, name.lower())) for name in _SHARES]


def _confusion(figures: Figures) -> Grid:
    guesses = list(map(str, figures.classes))
    if any(row[-1] for row in figures.confusion):
        guesses.append("(no answer)")
    rows = list(zip(map(str, figures.classes), figures.confusion, strict=True))
    if len(figures.classes) <= _MOST_MATRIX_CLASSES:
        header = [f"Best guess {each}" if len(rows) == 2 else each for each in guesses]
        cells = [(actual, *map(count, row[: len(guesses)])) for actual, row in rows]
        return Grid(("Actual class", *header), cells)
    errors = [
        (n_rows, actual, guess)
        for actual, row in rows
        for guess, n_rows in zip(guesses, row, strict=False)
        if n_rows and guess != actual
    ]
    commonest = sorted(errors, key=lambda error: -error[0])[:20]
    cells = [(actual, guess, count(n_rows)) for n_rows, actual, guess in commonest]
    return Grid(("Actual", "Best guess", "Rows (the commonest errors)"), cells, n_words=2)


def _undetermined(figures: Figures) -> Iterable[Paragraph | Grid]:
    if not figures.undetermined.value:
        return
    by_class = zip(figures.classes, figures.undetermined_by_class, strict=True)
    split = ", ".join(
        f"{count(n_rows)} {class_words(label)}" for label, n_rows in by_class if n_rows
    )
    yield Paragraph(
        f"For {count(sum(figures.undetermined_by_class))} of "
        f"{row_count(figures.rows, figures.spelt)} ({split}), a missing or unusable value could "
        "change the answer. The main figures use their best guess. The other choices give:"
    )
    rows = [
        (way if figures.positive is not None else f"{each.label}: {way.lower()}", *_shares(rates))
        for each in figures.by_class
        if figures.positive in (None, each.label)
        for way, rates in (
            ("Flag them all", each.undetermined_as_positive),
            ("Flag none of them", each.undetermined_as_negative),
            ("Leave them out", each.undetermined_left_out),
        )
    ]
    yield Grid(("", *_SHARES), rows)


def _net_benefit(figures: Figures) -> Iterable[Paragraph | Grid]:
    if figures.positive is None:
        return
    curves = figures.of(figures.positive).net_benefit
    shown = [curves.thresholds.index(threshold) for threshold in _SHOWN_THRESHOLDS]
    rows = [
        (f"Treat {whom}", *(decimal(100 * curve[at], 1) for at in shown))
        for whom, curve in zip(_WHOM, (curves.answers, curves.risks, curves.everyone), strict=True)
        if curve
    ]
    yield Paragraph(f"Cases found per {row_count(100, figures.spelt)}, net of false alarms.")
    yield Grid(("Least risk worth treating", *(f"{at:.0%}" for at in _SHOWN_THRESHOLDS)), rows)


def _subgroups(figures: Figures, subgroups: Sequence[Subgroup]) -> Iterable[Grid]:
    def measures(each: Subgroup) -> tuple[str, ...]:
        if figures.positive_at is None:
            return count(each.rows), share_text(each.accuracy)
        rates = each.by_class[figures.positive_at]
        return (count(each.rows), count(rates.cases), *_shares(rates))

    header = ("Accuracy",) if figures.positive is None else ("Cases", *_SHARES)
    for column in dict.fromkeys(each.column for each in subgroups):
        rows = [
            (each.level or "(missing)", *measures(each), percent(each.undetermined.value))
            for each in subgroups
            if each.column == column
        ]
        yield Grid((column, rows_heading(figures), *header, "Undetermined"), rows)
