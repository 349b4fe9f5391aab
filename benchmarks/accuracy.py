"""Cross-validate our learners beside their peers, with row i in fold i mod 10."""

import argparse
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from figures import error_percent, mean_ratio, print_table
from learners import Trial, add_learner_arguments, parse_learner, run
from problems import Problem, add_table_arguments, cross_validated, table_paths
lazy from frontier import plot_frontier

REFERENCE = "c50-rules"
MISS_COST = 10
LARGE_ROWS = 1000
LEAST_EVENTS = 100
FORMATS = {
    **dict.fromkeys(("error", "accuracy"), "{:.2f}"),
    **dict.fromkeys(("difference", "loss"), "{:+.2f}"),
    **dict.fromkeys(("size", "conditions", "rules"), "{:,.1f}"),
    **dict.fromkeys(("sensitivity", "specificity", "undetermined"), "{:.3f}"),
    "ratio": "{:.2f}x",
    **dict.fromkeys(("tables", "cost", "missed", "false_alarms"), "{:,.0f}"),
}


def compare_error(options: argparse.Namespace) -> None:
    """Error and size by table, and their summaries."""
    peer_of = {name: parse_learner(name).peers[0] for name in options.learners}
    names = list(dict.fromkeys([*peer_of, *peer_of.values()]))
    rows, large = [], []
    for problem in problems(options):
        large += [problem.name] * (len(problem.frame) >= LARGE_ROWS)
        for name in peer_of if options.peers else names:
            rows.append(error_and_size(name, problem, Trial(options.rscript)))
    results = pd.DataFrame(rows)
    if options.peers:
        recorded = pd.read_csv(options.peers).rename(columns={"peer": "learner"})
        results = pd.concat([results, recorded[recorded["table"].isin(results["table"])]])
    results = results.set_index(["learner", "table"]).sort_index()
    shown = {name: results.loc[name] for name in names}
    print_table("By table", side_by_side(shown, ["error", "size", "conditions"]), FORMATS)
    pairs = {pair: against(*(shown[name] for name in pair), large) for pair in peer_of.items()}
    print_table("Summary", pd.DataFrame(pairs).T.rename_axis(["learner", "peer"]), FORMATS)
    if REFERENCE in names:
        compare_all(results, large, options)


def compare_all(results: pd.DataFrame, large: list[str], options: argparse.Namespace) -> None:
    learners = results.index.unique("learner")
    summary = pd.DataFrame(
        [against(results.loc[name], results.loc[REFERENCE], large) for name in learners], learners
    ).sort_values("error difference")
    columns = ["tables", "error", "error difference", "conditions ratio"]
    print_table(f"Every learner against {REFERENCE}", summary[columns], FORMATS)
    if options.plot:
        plot_frontier(summary, options.learners, options.plot)


def error_and_size(name: str, problem: Problem, trial: Trial) -> dict[str, Any]:
    outcome = run(name, problem, trial)
    right = pd.Series(outcome.predicted == problem.actual)
    return {
        "table": problem.name,
        "learner": name,
        "error": error_percent(problem.actual, outcome.predicted),
        "balanced_accuracy": 100 * right.groupby(problem.actual).mean().mean(),
        "size": outcome.size,
        "conditions": outcome.conditions,
    }


def against(ours: pd.DataFrame, theirs: pd.DataFrame, large: list[str]) -> dict[str, float]:
    """One learner's figures against another's. Differences are in points, paired by table."""
    difference = ours - theirs
    return {
        "tables": difference["error"].count(),
        "error": ours["error"].mean(),
        "error difference": difference["error"].mean(),
        "balanced accuracy": ours["balanced_accuracy"].mean(),
        "balanced accuracy difference": difference["balanced_accuracy"].mean(),
        "size ratio": mean_ratio(ours["size"], theirs["size"]),
        "conditions ratio": mean_ratio(ours["conditions"], theirs["conditions"]),
        f"from {LARGE_ROWS:,} rows: worst loss": difference["error"].reindex(large).max(),
    }


def compare_cost(options: argparse.Namespace) -> None:
    """Cost when missing a case of the rarer class is ten times as bad as a false alarm."""
    recorded = pd.read_csv(options.peers, index_col="table") if options.peers else None
    rows = {}
    for problem, rare in two_class_problems(options):
        if recorded is not None and problem.name not in recorded.index:
            continue
        trial = Trial(options.rscript, settings={"miss_cost": {rare: MISS_COST}})
        for name in options.learners if options.peers else [*options.learners, REFERENCE]:
            figures = screening(name, problem, rare, trial)
            figures["cost"] = MISS_COST * figures["missed"] + figures["false_alarms"]
            rows[name, problem.name] = figures
        if recorded is not None:
            rows[REFERENCE, problem.name] = recorded.loc[problem.name].to_dict()
    results = pd.DataFrame(rows.values(), pd.MultiIndex.from_tuples(rows, names=[None, "table"]))
    shown = {name: results.loc[name] for name in [*options.learners, REFERENCE]}
    columns = ["missed", "false_alarms", "cost", "conditions"]
    print_table("By table", side_by_side(shown, columns), FORMATS)
    ratios = {
        f"{figure} ratio": {
            name: mean_ratio(shown[name][figure], shown[REFERENCE][figure])
            for name in options.learners
        }
        for figure in ("cost", "conditions")
    }
    print_table(f"Against {REFERENCE}", pd.DataFrame(ratios).rename_axis("learner"), FORMATS)


def check_sensitivity(options: argparse.Namespace) -> None:
    """How well a target for the rarer class holds on unseen rows, given 100 or more events."""
    rows = [
        {"table": problem.name, "learner": name, "class": rare}
        | screening(
            name, problem, rare, Trial(settings={"min_sensitivity": {rare: options.target}})
        )
        for problem, rare in two_class_problems(options)
        if np.sum(problem.actual == rare) >= LEAST_EVENTS
        for name in options.learners
    ]
    if not rows:
        raise SystemExit(f"No table has two classes and {LEAST_EVENTS} rows of each.")
    results = pd.DataFrame(rows).set_index(["table", "learner"])
    print_table(f"A sensitivity target of {options.target}", results, FORMATS)


def screening(name: str, problem: Problem, rare: Any, trial: Trial) -> dict[str, float]:
    outcome = run(name, problem, trial)
    event, alarm = problem.actual == rare, outcome.predicted == rare
    return {
        "missed": np.sum(event & ~alarm),
        "false_alarms": np.sum(alarm & ~event),
        "sensitivity": np.mean(alarm[event]),
        "specificity": np.mean(~alarm[~event]),
        "undetermined": outcome.undetermined,
        "rules": outcome.size,
        "conditions": outcome.conditions,
    }


def problems(options: argparse.Namespace) -> Iterator[Problem]:
    for path in table_paths(options):
        print(path.stem, file=sys.stderr)
        yield cross_validated(path)


def two_class_problems(options: argparse.Namespace) -> Iterator[tuple[Problem, Any]]:
    """Each problem that has two classes, with the rarer one."""
    for problem in problems(options):
        classes = pd.Series(problem.actual).value_counts().index.tolist()
        if len(classes) == 2:
            yield problem, classes[1]


def side_by_side(results: dict[str, pd.DataFrame], figures: list[str]) -> pd.DataFrame:
    columns = {f"{name} {figure}": results[name][figure] for figure in figures for name in results}
    return pd.DataFrame(columns)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    commands = parser.add_subparsers(required=True)
    error, cost, sensitivity = (
        add_command(commands, "error", compare_error),
        add_command(commands, "cost", compare_cost),
        add_command(commands, "sensitivity", check_sensitivity),
    )
    for command in (error, cost):
        command.add_argument("--peers", type=Path, help="recorded results, instead of a live run")
    error.add_argument("--plot", type=Path, help="where to draw the rule learners' error by size")
    sensitivity.add_argument("--target", type=float, default=0.9)
    options = parser.parse_args()
    options.work(options)


def add_command(commands: Any, name: str, work: Any) -> argparse.ArgumentParser:
    command = commands.add_parser(name, help=work.__doc__, description=work.__doc__)
    command.set_defaults(work=work)
    add_table_arguments(command)
    add_learner_arguments(command)
    return command


if __name__ == "__main__":
    main()
