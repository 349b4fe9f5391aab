"""A rule set as one Python file: its document, and the evaluator's own source."""

import inspect
from pprint import pformat
from textwrap import indent

from c45rules.export import common
from c45rules.rules import RuleSet, evaluator, to_document

_DOCSTRING = '''"""Ordered rules that need only the standard library of Python 3.11 or later.

    decision = decide({"input name": value, ...})

`decision.rule` is the deciding rule and `decision.best_guess` is its class. `decision.label` is
None where a missing or unusable value could change the answer.
"""'''

_ENDING = '''_EVALUATOR = Evaluator(RULES)


def decide(row: Mapping[str, Any]) -> Decision:
    """The answer for one row, given as input name -> value."""
    return _EVALUATOR.decide(dict(row))
'''


def to_python(rules: RuleSet) -> str:
    _, _, code = inspect.getsource(evaluator).split('"""', 2)  # less its docstring
    comments = "\n".join(f"# {line}" for line in common.heading(rules))
    entries = "".join(
        f"    {key!r}:\n{indent(pformat(value, width=92, sort_dicts=False), ' ' * 8)},\n"
        for key, value in to_document(rules).items()
        if key != "examples"  # They may be real patients.
    )
    return f"{_DOCSTRING}\n\n{comments}\n\nRULES = {{\n{entries}}}{code}\n\n{_ENDING}"
