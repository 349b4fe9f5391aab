"""Reading a saved validation, and making sure that it is about the rules being reported."""

from pathlib import Path
from typing import Any

from pydantic import TypeAdapter, ValidationError

from c45rules.audit.page.statements import as_words
from c45rules.audit.validation import Validation
from c45rules.errors import C45RulesError
from c45rules.outputs import StrPath
from c45rules.rules import RuleSet, logic_sha256

OTHER_RULES = (
    "These are not the rules that the validated procedure learns from its table: they were "
    "edited, typed in or learned from other rows. The cross-validation does not measure them, and "
    "only new rows can."
)
_AGAIN = "Run validate with the table, target and settings that the rules were learned with."


def as_validation(source: Validation | dict[str, Any] | StrPath) -> Validation:
    """A validation from itself, its dict, or the file that `validate` saved."""
    if isinstance(source, Validation):
        return source
    name = "The validation" if isinstance(source, dict) else str(source)
    try:
        if isinstance(source, dict):
            return TypeAdapter(Validation).validate_python(source)
        return TypeAdapter(Validation).validate_json(Path(source).read_bytes())
    except OSError as error:
        raise C45RulesError(f"Cannot read {name}: {error.strerror}.") from None
    except ValidationError as error:
        first = error.errors()[0]
        fault = f"{'.'.join(map(str, first['loc'])) or 'at the top'}: {first['msg']}"
    raise C45RulesError(
        f"{name} is not a result of validate ({fault}). Make one with c45rules validate -o FILE."
    )


def check_belongs(validation: Validation, rules: RuleSet) -> bool:
    """Refuse a validation of another target or procedure. True if it learns these very rules."""
    validated = (validation.target, sorted(map(str, validation.classes)))
    wanted = (rules.target.name, sorted(map(str, rules.target.classes)))
    if validated != wanted:
        raise C45RulesError(
            f"The validation is of {validated[0]!r} ({as_words(validated[1])}), but the rules "
            f"predict {wanted[0]!r} ({as_words(wanted[1])}). {_AGAIN}"
        )
    if validation.logic_sha256 == logic_sha256(rules):
        return True
    theirs, ours = validation.learned_with, rules.evidence.learned_with
    differences = [
        f"{name} ({as_words(theirs.get(name)) or 'not set'}, where the rules have "
        f"{as_words(ours.get(name)) or 'not set'})"
        for name in sorted({*theirs, *ours} - {"version"})
        if ours and theirs.get(name) != ours.get(name)
    ]
    if differences:
        raise C45RulesError(
            f"The validation used other settings: {'; '.join(differences)}. {_AGAIN}"
        )
    return False
