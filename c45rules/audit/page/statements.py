"""What only a report's authors can say. They say it under `about` in the rule file."""

from collections.abc import Mapping
from typing import Any

_PROMPTS = {
    "intended_use": "The decision that the rules support, who would use them, and at what point.",
    "population": "Who the rules are for, in what setting, and who is excluded.",
    "data_source": "Where the rows came from, their dates, and how they were chosen and prepared.",
    "outcome": "How and when the outcome was determined, and whether blind to the inputs.",
    "predictors": "How and when each input is measured, and why these were considered.",
    "sample_size": "How the size of the study was arrived at.",
    "fairness": "The groups in which the rules might do worse, and what was done about it.",
    "limitations": "Where the data or the rules may mislead, and what validation should follow.",
    "ethics": "Approval and consent, and any involvement of patients and the public.",
    "funding": "Funders, their role, and conflicts of interest.",
    "availability": "The protocol, any registration, and how to get the data and code.",
}


def statements(about: Mapping[str, Any]) -> list[tuple[str, str, str]]:
    """Each heading, its words and the prompt for a blank. The authors' own keys come last."""
    own = {key: "" for key in about if as_words(about[key]) and key not in ("name", *_PROMPTS)}
    return [
        (key[:1].upper() + key[1:].replace("_", " "), as_words(about.get(key)), prompt)
        for key, prompt in (_PROMPTS | own).items()
    ]


def as_words(value: Any, inner: bool = False) -> str:
    """Any value of a rule file on one line, without Python's brackets and quotes."""
    if isinstance(value, Mapping):
        value = [f"{key} = {as_words(each, True)}" for key, each in value.items()]
    if isinstance(value, list | tuple):
        return ("({})" if inner else "{}").format(", ".join(as_words(at, True) for at in value))
    return "" if value is None else str(value).strip()
