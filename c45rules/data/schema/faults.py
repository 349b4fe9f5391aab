"""Report the faults of all columns at once, with the settings that get past them."""

import shlex

from c45rules.errors import C45RulesError
from c45rules.rules.evaluator import as_text


class BadCells(C45RulesError):
    """Takes a message, and the missing codes that each column needs. With none, it is ignored."""

    def __str__(self) -> str:
        message, needs = self.args
        codes = {name: words for name, words in needs.items() if words}
        ignored = [name for name in needs if name not in codes]
        cells = ('"' + n.replace('"', '""') + '"' if set(n) & set(',"') else n for n in ignored)
        flags = ["--ignore", ",".join(cells)] * bool(ignored)
        for name, words in codes.items():
            listed = ",".join(as_text(word).replace(",", r"\,") for word in words)
            flags += ["--missing-codes", f"{name}={listed}"]
        keywords = [f"missing_codes={codes}"] * bool(codes) + [f"ignore={ignored}"] * bool(ignored)
        advice = f"Correct the table, or leave these values out (in Python, {', '.join(keywords)})"
        return f"{message}\n{advice}:\n  {shlex.join(flags)}"
