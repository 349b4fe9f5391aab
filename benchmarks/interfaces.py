"""Time and peak memory of every interface, each in a fresh process, beside a baseline.

For a Python call, "cold" is the first call in its process and "warm" the quickest later one. For
a command they are the first run and the quickest later one. The kernels are on disk already,
except in the section `compiling`. Memory is the peak of the whole process, data included.
"""

import argparse
import json
import os
import subprocess
import sys
from collections.abc import Callable, Iterator
from functools import cache, partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import pandas as pd
import pyreadstat
from calls import DECIDED_ONE_BY_ONE, FOLDS, TIME_LIMIT
from figures import print_table
from shapes import GRID, TARGET, Shape, twenty_rules, write_csv

import c45rules

HERE = Path(__file__).parent
EXAMPLE = HERE.parent / "examples" / "heart.csv"
FORMATS = {" s": "{:,.3f}", "MB": "{:,.0f}", "ratio": "{:,.2f}x", "row": "{:,.2f}"}
# A child's peak memory starts from its parent's, so the parent that measures has to be small.
_LAUNCHER = """
import resource, signal, subprocess, sys, time
# Waiting with a timeout would poll, and so round each time up by as much as 50 ms.
signal.signal(signal.SIGALRM, lambda *_: sys.exit("Out of time."))
signal.setitimer(signal.ITIMER_REAL, float(sys.argv[1]))
started = time.perf_counter()
subprocess.run(sys.argv[2:], check=True)
seconds = time.perf_counter() - started
peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
print(f"\\n{seconds}", peak / 1e6 * (1 if sys.platform == "darwin" else 1024))
"""
_BASELINES = {
    "python": "pass",
    "import pandas": "import pandas",
    "pandas read": "import pandas; pandas.read_csv({data!r})",
    "pandas read and write": (
        "import pandas; pandas.read_csv({data!r}).to_csv('out.csv', index=False)"
    ),
}
_CALLS = {
    "read_table": "pandas read",
    **dict.fromkeys(["learn", "learn, c45", "RuleClassifier", "TreeClassifier"], "sklearn tree"),
    "extract": "sklearn tree",
    "ForestClassifier": "sklearn forest",
    "BoostedClassifier": "sklearn boosting",
    **dict.fromkeys(["decide_table", "predict_proba"], "sklearn predict"),
    **dict.fromkeys(["evaluate", "recount", "diff", "report", "monitor"], "sklearn metrics"),
    "validate": "sklearn folds",
}
_TABLE_COMMANDS = {
    "learn": f"learn {{data}} --target {TARGET}",
    "tree": f"tree {{data}} --target {TARGET}",
    "predict": "predict {rules} {data} -o out.csv",
    "evaluate": "evaluate {rules} {data}",
    "recount": "recount {rules} {data} -o out.yaml --force",
    "release": "release {rules} {data} -o out.yaml --force",
    "diff": "diff {rules} {rules} --data {data}",
    "report": "report {rules} {data} -o out.html",
    "monitor": "monitor {rules} {data}",
    "evaluate --comparator": "evaluate {rules} {data} --comparator x0",
    "evaluate --map": "evaluate {rules} {data} --map site.yaml --no-check-ranges",
    "validate": f"validate {{data}} --target {TARGET} --folds {FOLDS} --repeats 1",
}
_EXPORTS = ("sql", "sql --typed", "sql --dialect sqlserver", "cql", "pmml", "dmn", "python", "json")
_RULE_COMMANDS = {
    "show": "show {rules}",
    "explain": "explain {rules} x0=1 c0=level1",
    "check": "check {rules}",
    "diff": "diff {rules} {rules}",
    "examples": "examples {rules} -o out.yaml --force",
    "card": "card {short_rules} -o out.pdf --force",
    **{f"export {to}": f"export {{rules}} --to {to}" for to in _EXPORTS},
}


class Figures(NamedTuple):
    cold: float
    warm: float
    megabytes: float


FAILED = Figures(*[float("nan")] * 3)
Measure = Callable[[], Figures]
# What is measured and how, its baseline and how that is measured, and the rows that both handle.
Comparison = tuple[str, Measure, str, Measure, int | None]


class Runner:
    """Makes the files in a scratch folder, and measures processes that run there."""

    def __init__(self, folder: Path, options: argparse.Namespace) -> None:
        self.folder, self.options = folder, options
        self.twenty_rules = str(folder / "twenty.yaml")
        twenty_rules().save(self.twenty_rules)
        (folder / "site.yaml").write_text("x0: {multiply_by: 2}\n")
        # Several comparisons share a baseline, which is measured once.
        self.call, self.process = cache(self._call), cache(self._process)

    def table(self, shape: Shape) -> tuple[str, int]:
        shape = shape.scaled(self.options.scale)
        path = self.folder / ("-".join(map(str, shape)) + ".csv")
        if not path.exists():
            write_csv(shape, path)
        return str(path), shape.rows

    def learned(self, data: str) -> str:
        c45rules.learn(data, TARGET).save(f"{data}.yaml")
        return f"{data}.yaml"

    def calls(self, name: str, baseline: str, data: str, rules: str, n_rows: int) -> Comparison:
        ours, theirs = (partial(self.call, each, data, rules) for each in (name, baseline))
        return name, ours, baseline, theirs, n_rows

    def command(
        self, name: str, line: str, baseline: str, n_rows: int | None = None, **files: str
    ) -> Comparison:
        ours = partial(
            self.process, "-m", "c45rules", *(each.format(**files) for each in line.split())
        )
        theirs = partial(self.process, "-c", _BASELINES[baseline].format(**files))
        return f"c45rules {name}", ours, baseline, theirs, n_rows

    def _call(self, name: str, data: str, rules: str) -> Figures:
        run = self._launch([str(HERE / "calls.py"), name, data, rules, str(self.options.repeats)])
        return _figures(json.loads(run[0]), run[2]) if run else FAILED

    def _process(self, *arguments: str, **environment: str) -> Figures:
        seconds: list[float] = []
        peak = 0.0
        while len(seconds) <= self.options.repeats and sum(seconds[1:]) < TIME_LIMIT:
            if not (run := self._launch(list(arguments), environment)):
                return FAILED
            seconds.append(run[1])
            peak = max(peak, run[2])
        return _figures(seconds, peak)

    def _launch(
        self, arguments: list[str], environment: dict[str, str] | None = None
    ) -> tuple[str, float, float] | None:
        """The output, seconds and megabytes of one run of Python. None if it fails or overruns."""
        launcher = [sys.executable, "-S", "-c", _LAUNCHER, str(self.options.limit)]
        run = subprocess.run(
            [*launcher, sys.executable, *arguments],
            cwd=self.folder,
            env=os.environ | (environment or {}),
            capture_output=True,
            text=True,
        )
        if run.returncode:
            print(f"No figure for {arguments}:\n{run.stderr[-1500:]}", file=sys.stderr)
            return None
        output, _, last = run.stdout.rstrip().rpartition("\n")
        seconds, megabytes = map(float, last.split())
        return output, seconds, megabytes


def _figures(seconds: list[float], megabytes: float) -> Figures:
    return Figures(seconds[0], min(seconds[1:], default=float("nan")), megabytes)


def deciding(runner: Runner) -> Iterator[Comparison]:
    data, n_rows = runner.table(Shape(1_000_000))
    yield runner.calls("decide", "plain loop", data, runner.twenty_rules, DECIDED_ONE_BY_ONE)
    yield runner.calls("decide_table", "pandas masks", data, runner.twenty_rules, n_rows)
    script = f"import c45rules; c45rules.load({runner.twenty_rules!r}).decide({{'x0': 1.0}})"
    ours, theirs = (partial(runner.process, "-c", each) for each in (script, _BASELINES["python"]))
    yield "import, load and decide", ours, "python", theirs, None


def reading(runner: Runner) -> Iterator[Comparison]:
    data, n_rows = runner.table(Shape(1_000_000))
    yield runner.calls("read_table", "pandas read", data, runner.twenty_rules, n_rows)
    for suffix, write in ((".sav", pyreadstat.write_sav), (".dta", pyreadstat.write_dta)):
        write(pd.read_csv(data), data + suffix)
        _, *rest = runner.calls("read_table", f"pandas read {suffix}", data + suffix, "", n_rows)
        yield (f"read_table {suffix}", *rest)


def streaming(runner: Runner) -> Iterator[Comparison]:
    data, n_rows = runner.table(Shape(10_000_000))
    compare = partial(runner.command, n_rows=n_rows, data=data, rules=runner.twenty_rules)
    for flag in ("", " --carry-all"):
        yield compare(f"predict{flag}", _TABLE_COMMANDS["predict"] + flag, "pandas read and write")
    for name in ("evaluate", "recount"):
        yield compare(name, _TABLE_COMMANDS[name], "pandas read")


def commands(runner: Runner) -> Iterator[Comparison]:
    files = {"rules": runner.twenty_rules, "short_rules": str(EXAMPLE.with_suffix(".yaml"))}
    for name, line in _RULE_COMMANDS.items():
        yield runner.command(name, line, "python", **files)


def compiling(runner: Runner) -> Iterator[Comparison]:
    line = "learn {data} --target disease"
    name, ours, *rest = runner.command("learn", line, "import pandas", data=str(EXAMPLE))
    yield (name, partial(ours, NUMBA_CACHE_DIR=str(runner.folder / "kernels")), *rest)


def grid(shape: Shape, runner: Runner) -> Iterator[Comparison]:
    data, n_rows = runner.table(shape)
    rules = runner.learned(data)
    for name, baseline in _CALLS.items():
        yield runner.calls(name, baseline, data, rules, n_rows)
    for name, line in _TABLE_COMMANDS.items():
        baseline = "pandas read and write" if name == "predict" else "pandas read"
        yield runner.command(name, line, baseline, n_rows, data=data, rules=rules)


SECTIONS: dict[str, Callable[[Runner], Iterator[Comparison]]] = {
    **{each.__name__: each for each in (deciding, reading, streaming, commands, compiling)},
    **{name: partial(grid, shape) for name, shape in GRID.items()},
}


def compared(comparison: Comparison) -> dict[str, Any]:
    name, measure, baseline, measure_baseline, n_rows = comparison
    print(name, file=sys.stderr, flush=True)
    ours, theirs = measure(), measure_baseline()
    best, their_best = (pd.Series(each[:2]).min() for each in (ours, theirs))
    return {
        "interface": name,
        "baseline": baseline,
        "cold s": ours.cold,
        "warm s": ours.warm,
        "microseconds a row": 1e6 * best / n_rows if n_rows else None,
        "MB": ours.megabytes,
        "baseline s": their_best,
        "baseline MB": theirs.megabytes,
        "time ratio": best / their_best,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sections", nargs="+", choices=SECTIONS, default=list(SECTIONS))
    parser.add_argument("--only", nargs="+", metavar="NAME", help="such as learn, 'c45rules learn'")
    parser.add_argument("--scale", type=float, default=1, help="multiplies every number of rows")
    parser.add_argument("--repeats", type=int, default=2, help="warm runs; the quickest counts")
    parser.add_argument("--limit", type=float, default=600, help="seconds allowed to a process")
    options = parser.parse_args()
    with TemporaryDirectory() as folder:
        runner = Runner(Path(folder), options)
        for section in options.sections:
            chosen = (
                each for each in SECTIONS[section](runner) if each[0] in (options.only or each[:1])
            )
            if lines := list(map(compared, chosen)):
                print_table(
                    section, pd.DataFrame(lines).set_index(["interface", "baseline"]), FORMATS
                )


if __name__ == "__main__":
    main()
