"""Decide one row from the plain document of a rule file.

Only the standard library is imported, so that this source also runs on its own.
"""

import hashlib
import json
import math
import re
import unicodedata
from bisect import bisect_right
from collections.abc import Mapping
from contextlib import suppress
from datetime import date, datetime
from decimal import Decimal
from functools import cached_property, lru_cache
from itertools import compress
from typing import Any, NamedTuple

BOUNDS = ("above", "at_least", "below", "at_most")
# Text that stands for no value (in lower case), unless it is one of the input's levels.
MISSING_MARKERS = frozenset(
    {"", "?", ".", "na", "n/a", "null", "nan", r"\n"}
    | {"#n/a", "#null!", "#div/0!", "#value!", "#ref!", "#name?", "#num!", "#spill!", "#calc!"}
)
BOOLEAN_WORDS = {
    **dict.fromkeys(("true", "t", "yes", "y"), True),
    **dict.fromkeys(("false", "f", "no", "n"), False),
}
NUMBER = r"[+-]?(?:(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:e[+-]?[0-9]+)?|inf(?:inity)?)"
CENSORED = rf"(<=|>=|<|>|≤|≥)\s*({NUMBER})"
PERCENT = r"((?:[<>]=?|[≤≥])?)\s*([+-]?[0-9]{0,99}\.?[0-9]{1,99})\s*%"
SIGNS = {
    "<": "below",
    "<=": "at_most",
    "≤": "at_most",
    ">": "above",
    ">=": "at_least",
    "≥": "at_least",
}
EPOCH = date(1970, 1, 1).toordinal()
# Probabilities lean toward the classes' shares as if this many more cases had been seen.
PRIOR_CASES = 2
# Only the first rules are judged together, since exports grow with the square of their number.
MAX_JOINT_RULES = 64
MAX_KEPT_ANSWERS = 256

_is_number = re.compile(NUMBER, re.IGNORECASE | re.ASCII).fullmatch
_is_plain_decimal = re.compile(r"-?(?:0|[1-9][0-9]*)\.[0-9]+").fullmatch
_percent = re.compile(PERCENT).fullmatch
_NOT_GIVEN = object()


class Decision(NamedTuple):
    """The answer for one row. What a missing value could change is None, and `needs` names it.

    `risk` is the probability of the positive class. `risk_range` has the least and the greatest
    risk among the rules that could decide.
    """

    label: Any
    best_guess: Any
    rule: str
    could_be: tuple[Any, ...]
    needs: tuple[str, ...]
    probabilities: dict[Any, float] | None
    problems: tuple[str, ...]
    risk: float | None = None
    risk_range: tuple[float, float] | None = None
    band: str | None = None

    @property
    def undetermined(self) -> bool:
        return len(self.could_be) > 1


class Unusable(NamedTuple):
    """A value on which every test is unknown."""

    problem: str


class Censored(NamedTuple):
    """A number, such as `<0.01`, known only to lie from `low` to `high`, both included.

    A date that lacks its century is one of the two, and nothing between: `ends_only`.
    """

    low: float
    high: float
    ends_only: bool = False


# A usable value becomes a position: the number itself, a day counted from 1970, or the index of
# a level (false is 0 and true is 1). A missing value becomes None.
Reading = float | Censored | Unusable | None


def closed_range(bound: str, limit: float) -> tuple[float, float]:
    """The least and the greatest float that meet a bound."""
    if bound in ("above", "at_least"):
        return (math.nextafter(limit, math.inf) if bound == "above" else limit), math.inf
    return -math.inf, (math.nextafter(limit, -math.inf) if bound == "below" else limit)


def as_text(value: Any) -> str:
    """A value as a table would spell it, with 1.0 as 1."""
    if isinstance(value, float) and value.is_integer() and abs(value) < 1e16:
        return str(int(value))
    return str(value)


def plain_spaces(text: str) -> str:
    return text.replace("\u00a0", " ").replace("\u202f", " ")


def folded(text: str) -> str:
    """Text without differences of case, outer or no-break spaces, and how accents are stored."""
    return unicodedata.normalize("NFC", plain_spaces(text)).strip().casefold()


def as_number(value: Any) -> float | None:
    """The float that a value or its text stands for, if any."""
    if isinstance(value, str):
        return float(value) if _is_number(value := value.strip()) else None
    try:
        return float(value) if hasattr(value, "__float__") else None
    except (TypeError, ValueError, OverflowError):
        return None


def _is_null(value: Any) -> bool:
    try:
        return value is None or bool(value != value)
    except (TypeError, ArithmeticError):  # pandas.NA and a signalling NaN refuse to be compared
        return True
    except ValueError:  # an array
        return False


class Reader:
    """Reads the values of one input, given its entry under `inputs`."""

    def __init__(self, name: str, declared: Mapping[str, Any]) -> None:
        self.name = name
        self.type = declared["type"]
        self.percent_scale = 0 if declared.get("unit") == "%" else -2  # 47% is 47, or 0.47.
        self.date_format = declared.get("date_format")
        self.levels = (False, True) if self.type == "boolean" else tuple(declared.get("levels", ()))
        self.index = {level: at for at, level in enumerate(self.levels)}
        self.valid = tuple(declared.get("valid", (None, None)))
        self.low = -math.inf if self.valid[0] is None else self.position(self.valid[0])
        self.high = math.inf if self.valid[1] is None else self.position(self.valid[1])
        codes = declared.get("missing_codes", ())
        self.missing_words = {folded(as_text(code)) for code in codes}
        self.missing_numbers = set(map(self._code_number, codes)) - {None}
        self._exact: Any = {it: None if it in codes else at for it, at in self.index.items()}
        self.coded = declared.get("codes", {})
        self._alike: dict[str | float, list[int]] = {}
        for level, at in self.index.items():
            if isinstance(level, str):
                self._alike.setdefault(folded(level), []).append(at)
                # A frame that holds the level "2.50" as a number has lost its spelling.
                if _is_plain_decimal(level):
                    self._alike.setdefault(float(level), []).append(at)
        self._exact[""] = self._read_with_care("")  # too common to be read with care each time

    def _code_number(self, code: Any) -> float | None:
        """The number of a missing code, or its position if it is a date."""
        if self.type != "date":
            return as_number(code)
        days = self._parse_date(as_text(code))
        return days[0].toordinal() - EPOCH if days else None

    def position(self, written: Any) -> float:
        """The position of a threshold, ISO date or level of the rule file."""
        if self.type == "date":
            return date.fromisoformat(written).toordinal() - EPOCH
        return float(written) if self.type == "number" else self.index[written]

    def read(self, value: Any) -> Reading:
        kind = type(value)
        if kind is float or kind is int or kind is str or kind is bool:
            if self.type != "number" or kind is str:
                if value in self._exact:
                    return self._exact[value]
            elif self.low <= value <= self.high and -1e15 < value < 1e15:
                return None if value in self.missing_numbers else value
        return None if _is_null(value) else self._read_with_care(value)

    def _read_with_care(self, value: Any) -> Reading:
        if type(value).__name__ in ("float32", "float16"):  # It is the decimal that it prints as.
            value = float(str(value))
        text = as_text(value)
        word = folded(text)
        if self.type == "number" and word not in self.missing_words and (parts := _percent(word)):
            return self._read_with_care(f"{parts[1]}{Decimal(parts[2]).scaleb(self.percent_scale)}")
        number = None if self.type == "date" else as_number(value)
        if text in self._exact:
            return self._exact[text]
        if word in self.missing_words or number in self.missing_numbers:
            return None
        spelling = text.strip() if number is None or text.strip() in self.coded else as_text(number)
        if (level := self.coded.get(spelling)) is not None:
            return self._exact.get(level)
        if word in self._alike:
            return self._read_alike(text, self._alike[word])
        if isinstance(value, float) and value in self._alike:
            return self._read_alike(text, self._alike[value])
        if word in MISSING_MARKERS:
            return None
        if self.type == "number":
            if number is None:
                return self._read_censored(text)
            return number if self.low <= number <= self.high else self._outside(as_text(number))
        if self.type == "date":
            return self._read_date(value)
        if self.type == "boolean":
            found = self.index.get(BOOLEAN_WORDS.get(word, number))
            return self._unusable(text, "is not true or false") if found is None else found
        # A float cannot tell long integer codes apart.
        code = int(word) if re.fullmatch(r"[+-]?[0-9]{1,100}", word) else number
        found = self.index.get(code)
        return self._unusable(text, "is not a listed level") if found is None else found

    def _read_alike(self, text: str, alike: list[int]) -> Reading:
        if len(alike) > 1:
            alike = [at for at in alike if self.levels[at].strip() == text.strip()]
        return alike[0] if len(alike) == 1 else self._unusable(text, "is like several levels")

    def _read_censored(self, text: str) -> Reading:
        match = re.fullmatch(CENSORED, text.strip().lower())
        if not match:
            return self._unusable(text, "is not a number")
        low, high = closed_range(SIGNS[match[1]], float(match[2]))
        if high < self.low or low > self.high:
            return self._outside(text)
        return Censored(max(low, self.low), min(high, self.high))

    def _read_date(self, value: Any) -> Reading:
        days = [value] if isinstance(value, date) else self._parse_date(as_text(value).strip())
        if not days:
            form = self.date_format or "YYYY-MM-DD"
            return self._unusable(as_text(value), f"is not a date of the form {form}")
        positions = [day.toordinal() - EPOCH for day in days]
        if positions[0] in self.missing_numbers:
            return None
        if not (valid := [at for at in positions if self.low <= at <= self.high]):
            return self._outside(days[0].isoformat()[:10])
        return Censored(min(valid), max(valid), ends_only=True) if valid[1:] else valid[0]

    def _parse_date(self, text: str) -> list[date]:
        """The days that a text may stand for."""
        form = self.date_format or "%Y-%m-%d"
        days: list[date] = []
        with suppress(ValueError):
            days.append(day := datetime.strptime(text, form))
            # Python reads 69 to 99 as 19xx. Only `valid` can suggest a year as late as 2069.
            if "%y" in form:
                other = day.replace(year=day.year + (-100 if day.year >= 2000 else 100))
                if other < day or self.high < math.inf or day.toordinal() - EPOCH < self.low:
                    days.append(other)
        if not days and "%y" in form:
            with suppress(ValueError):
                days.append(datetime.strptime(text, form.replace("%y", "%Y")))
        if not days and text[4:5] == "-" == text[7:8]:
            with suppress(ValueError):
                days.append(datetime.fromisoformat(text))
        return days

    def _outside(self, text: str) -> Unusable:
        low, high = ("any" if end is None else end for end in self.valid)
        return self._unusable(text, f"is outside the valid range, {low} to {high}")

    def _unusable(self, text: str, fault: str) -> Unusable:
        return Unusable(f"{self.name}: {text[:80]!r} {fault}")


class Within(NamedTuple):
    """A bound: the position lies from `low` to `high`, both included."""

    input: str
    low: float
    high: float

    def truth(self, value: Any) -> bool | None:
        if value is None or type(value) is Unusable:
            return None
        if type(value) is not Censored:
            return self.low <= value <= self.high
        if value.high < self.low or value.low > self.high:
            return False
        return True if self.low <= value.low and value.high <= self.high else None


class Among(NamedTuple):
    """`in` (when `wanted`) or `not_in`, by the positions of the levels that it names."""

    input: str
    positions: frozenset[float]
    wanted: bool

    def truth(self, value: Any) -> bool | None:
        if value is None or type(value) is Unusable:
            return None
        return (value in self.positions) is self.wanted


class IsMissing(NamedTuple):
    input: str
    wanted: bool

    def truth(self, value: Any) -> bool | None:
        return None if type(value) is Unusable else (value is None) is self.wanted


Check = Within | Among | IsMissing


def make_check(reader: Reader, test: str, written: Any) -> Check:
    """A test of the rule file, ready to run. Its `truth` is None where it is unknown."""
    if test == "missing":
        return IsMissing(reader.name, written)
    if test in BOUNDS:
        return Within(reader.name, *closed_range(test, reader.position(written)))
    return Among(reader.name, frozenset(map(reader.position, written)), test == "in")


class Step(NamedTuple):
    """A rule, ready to run. `otherwise` is the last step, and has no checks."""

    id: str
    then: Any
    checks: tuple[Check, ...]
    probabilities: dict[Any, float] | None
    risk: float | None
    band: str | None
    answer: tuple[Any, ...]  # equal for two steps if it does not matter which of them decides


# A step that is not false for some row: its position, and its unknown checks.
Tried = tuple[int, tuple[Check, ...]]


def piece_starts(reader: Reader, checks: list[Check]) -> list[float]:
    """An input's values fall into pieces that no check tells apart. The least position in each."""
    if reader.type in ("category", "boolean"):
        return list(range(len(reader.levels)))
    starts = {reader.low}
    for check in checks:
        if isinstance(check, Within):
            starts |= {check.low, math.nextafter(check.high, math.inf)} - {math.inf}
    if reader.type == "date":
        starts = {math.ceil(start) if math.isfinite(start) else start for start in starts}
    return sorted(start for start in starts if reader.low <= start <= reader.high)


class Pieces:
    """The pieces of one input's values, as bits. They show what unknown rules settle together.

    `passing[at]` are those that pass the bounds and levels of the step at that position.
    """

    def __init__(self, reader: Reader, steps: list[Step]) -> None:
        own = [[check for check in step.checks if check.input == reader.name] for step in steps]
        tests = {
            at: found
            for at, checks in enumerate(own[:MAX_JOINT_RULES])
            if (found := [check for check in checks if type(check) is not IsMissing])
        }

        def passed(start: float) -> tuple[int, ...]:
            return tuple(at for at in tests if all(check.truth(start) for check in tests[at]))

        self.starts = piece_starts(reader, [check for each in tests.values() for check in each])
        # For each piece, the positions of the steps that it passes.
        self.steps = [passed(start) for start in self.starts]
        if reader.levels:
            usable = [reader.read(level) is not None for level in reader.levels]
            self.steps = list(dict.fromkeys(compress(self.steps, usable)))
        # Where a rule asks for it, being missing is one more value, which passes no other test.
        if not self.steps or any(IsMissing(reader.name, True) in checks for checks in own):
            self.steps.append(())
        self.every = (1 << len(self.steps)) - 1
        self.passing = {
            at: sum(1 << bit for bit, each in enumerate(self.steps) if at in each) for at in tests
        }

    def of(self, value: Reading) -> int:
        """Those in which a value that is not fully known may lie."""
        if type(value) is not Censored:
            return self.every
        first, last = (1 << (bisect_right(self.starts, end) - 1) for end in value[:2])
        return first | last if value.ends_only else 2 * last - first


class Evaluator:
    """Runs the document of a rule file. Inputs that no rule tests are not read."""

    def __init__(self, document: Mapping[str, Any]) -> None:
        recorded = document.get("evidence", {}).get("logic_sha256")
        self.stale = recorded is not None and recorded != hash_logic(document)
        self.shares = None if self.stale else _class_shares(document)
        self.positive = document["target"].get("positive")
        self.readers = {name: Reader(name, entry) for name, entry in _used_inputs(document).items()}
        absent = [name for name in self.readers if document["inputs"][name].get("absent")]
        self.absent = {name: Unusable(f"{name}: not recorded at this site") for name in absent}
        otherwise = document["otherwise"]
        self.steps = [self._step(then, rule) for then, rule in _rules(document)]
        self.steps.append(self._step(otherwise["then"], {**otherwise, "id": "otherwise"}))
        self._kept: dict[tuple[Tried, ...], Decision] = {}

    def _step(self, then: Any, rule: Mapping[str, Any]) -> Step:
        checks = tuple(make_check(self.readers[name], *test) for name, *test in _tests(rule))
        shares, band = self.probabilities(rule.get("cases")), rule.get("band") or None
        risk, answer = (shares or {}).get(self.positive), (then, band, *(shares or {}).values())
        return Step(rule["id"], then, checks, shares, risk, band, answer)

    def probabilities(self, cases: Any) -> dict[Any, float] | None:
        """Probabilities by class from counts; None if those are absent, withheld or stale."""
        if self.shares is None or not isinstance(cases, Mapping):
            return None
        total = sum(cases.values()) + PRIOR_CASES
        return {
            label: (cases.get(label, 0) + PRIOR_CASES * share) / total
            for label, share in self.shares.items()
        }

    def read(self, row: Mapping[str, Any]) -> dict[str, Reading]:
        """The reading of each input of a row."""
        values: dict[str, Reading] = {}
        for name, reader in self.readers.items():
            value = row.get(name, _NOT_GIVEN)
            if value is _NOT_GIVEN:
                spare_keys = tuple([key for key in row if key not in self.readers])
                values[name] = _not_given(name, spare_keys)
            else:
                values[name] = None if value is None else reader.read(value)
        return values | self.absent if self.absent else values

    @cached_property
    def pieces(self) -> dict[str, Pieces]:
        return {name: Pieces(reader, self.steps) for name, reader in self.readers.items()}

    def decide(self, row: Mapping[str, Any]) -> Decision:
        values = self.read(row)
        tried: list[Tried] = []
        for at, step in enumerate(self.steps):
            unknown: tuple[Check, ...] = ()
            for check in step.checks:
                truth = check.truth(values[check.input])
                if truth is False:
                    break
                if truth is None:
                    unknown += (check,)
            else:
                tried.append((at, unknown))
                if not unknown:
                    break

        # Unless a value is censored, rows that leave the same checks unknown get the same answer.
        odd = [value for value in values.values() if isinstance(value, tuple)]
        problems = tuple([value.problem for value in odd if type(value) is Unusable]) if odd else ()
        key = tuple(tried) if len(odd) == len(problems) else ()
        if not (answer := self._kept.get(key)):
            answer = self._answer(tried, values)
            if key and len(self._kept) < MAX_KEPT_ANSWERS:
                self._kept[key] = answer
        if not (problems or answer.probabilities):
            return answer
        shares = answer.probabilities and answer.probabilities.copy()
        return Decision._make((*answer[:5], shares, problems, *answer[7:]))

    def _answer(self, tried: list[Tried], values: Mapping[str, Reading]) -> Decision:
        step = self.steps[tried[-1][0]]
        if any(self.steps[at].answer != step.answer for at, _ in tried):
            tried = self._possible(tried, values)
        steps = [self.steps[at] for at, _ in tried]
        last = steps[-1]
        step = step if step.then in [each.then for each in steps] else last
        # Once only rules with the last one's answer are left, their inputs change nothing.
        while steps and steps[-1].answer == last.answer:
            steps.pop()
        guess, risk, band = step.then, last.risk, last.band
        if not steps:
            shares, ends = last.probabilities, None if risk is None else (risk, risk)
            return Decision(guess, guess, step.id, (guess,), (), shares, (), risk, ends, band)
        wanted = {check.input for _, checks in tried[: len(steps)] for check in checks}
        steps.append(last)
        could_be = (*{each.then: None for each in steps if each.then != guess}, guess)
        needs = tuple([name for name in values if name in wanted])
        risks = [each.risk for each in steps if each.risk is not None]
        ends = (min(risks), max(risks)) if len(risks) == len(steps) else None
        band = band if len({each.band for each in steps}) == 1 else None
        label = None if could_be[1:] else guess
        return Decision(label, guess, step.id, could_be, needs, None, (), None, ends, band)

    def _possible(self, tried: list[Tried], values: Mapping[str, Reading]) -> list[Tried]:
        """Without the steps for which earlier ones leave no value of some input.

        A step that waits for one input alone takes all the values of it that pass its tests.
        """
        possible, pieces = [], self.pieces
        left: dict[str, int] = {}
        for each in tried:
            at, unknown = each
            is_possible, is_alone = True, True
            for check in unknown:
                name = check.input
                if name not in left:
                    left[name] = pieces[name].of(values[name])
                is_possible &= left[name] & pieces[name].passing.get(at, -1) != 0
                is_alone &= name == unknown[0].input and type(check) is not IsMissing
            if is_possible:
                possible.append(each)
            if unknown and is_alone:
                left[name] &= ~pieces[name].passing.get(at, 0)
                if not left[name]:
                    break
        return possible


@lru_cache(maxsize=1024)
def _not_given(name: str, spare_keys: tuple[Any, ...]) -> Unusable:
    from difflib import get_close_matches

    by_folded = {str(key).casefold(): key for key in spare_keys}
    near = get_close_matches(name.casefold(), by_folded, n=1)
    near = near or [key for key in by_folded if name.casefold() in re.split(r"[\W_]+", key)]
    hint = f" (is it {by_folded[near[0]]!r}?)" if near else ""
    return Unusable(f"{name}: not given{hint}")


def _rules(document: Mapping[str, Any]) -> list[tuple[Any, Mapping[str, Any]]]:
    return [(group["then"], rule) for group in document["groups"] for rule in group["rules"]]


def _tests(rule: Mapping[str, Any]) -> list[tuple[str, str, Any]]:
    return [(name, *test) for name, tests in rule.get("when", {}).items() for test in tests.items()]


def _used_inputs(document: Mapping[str, Any]) -> dict[str, Any]:
    used = {name for _, rule in _rules(document) for name in rule["when"]}
    return {name: entry for name, entry in document["inputs"].items() if name in used}


def _class_shares(document: Mapping[str, Any]) -> dict[Any, float] | None:
    """The share of each class in `class_counts`, or failing that in all the other counts."""
    otherwise = document["otherwise"]
    parts = [rule.get("cases") for _, rule in _rules(document)]
    parts += [otherwise.get("cases"), otherwise.get("undetermined")]
    if "class_counts" in document.get("evidence", {}):
        parts = [document["evidence"]["class_counts"]]
    if "withheld" in parts:
        return None
    counts = {
        label: sum(part.get(label, 0) for part in parts if part)
        for label in document["target"]["classes"]
    }
    total = sum(counts.values())
    return {label: count / total for label, count in counts.items()} if total else None


def hash_logic(document: Mapping[str, Any]) -> str:
    """The SHA-256 of everything that affects an answer, however it is laid out."""

    def word(value: Any) -> Any:
        if isinstance(value, list | tuple):
            return sorted(map(word, value))
        if isinstance(value, bool):
            return "true" if value else "false"
        if isinstance(value, float):
            return f"{value + 0.0:.17g}"
        return None if value is None else str(value)

    def describe(name: str, entry: Mapping[str, Any]) -> list[Any]:
        levels, ordered = entry.get("levels", []), entry.get("ordered", False)
        return [
            name,
            entry["type"],
            word(ordered),
            [word(level) for level in levels] if ordered else word(levels),
            word(all(isinstance(level, str) for level in levels)),
            [word(end) for end in entry.get("valid", (None, None))],
            word(entry.get("missing_codes", [])),
            entry.get("date_format"),
            *(["absent"] if entry.get("absent") else []),
            *sorted([word(code), word(level)] for code, level in entry.get("codes", {}).items()),
        ]

    target = document["target"]
    logic: list[Any] = [
        [target["name"], target["type"], word(target["classes"])],
        sorted(describe(*each) for each in _used_inputs(document).items()),
        [
            [word(then), sorted([name, test, word(value)] for name, test, value in _tests(rule))]
            for then, rule in _rules(document)
        ],
        word(document["otherwise"]["then"]),
    ]
    bands = [rule.get("band") for _, rule in _rules(document)] + [document["otherwise"].get("band")]
    logic += [bands] if any(bands) else []
    return hashlib.sha256(json.dumps(logic, separators=(",", ":")).encode()).hexdigest()
