"""Time our learners beside their peers, from a frame in memory to a fitted model."""

import argparse
import sys
from collections.abc import Callable, Iterator
from functools import cache
from typing import Any

import pandas as pd
from figures import error_percent, geometric_mean, print_table
from learners import Outcome, Trial, add_learner_arguments, parse_learner, run
from problems import Problem, add_table_arguments, fitted_once, table_paths

PARALLEL_PEERS = ("sklearn-forest",)
FORMATS = {
    "seconds": "{:,.3f}",
    "speed-up": "{:,.1f}x",
    "error": "{:.2f}",
    **dict.fromkeys(("size", "conditions", "tables"), "{:,.0f}"),
}


def race(problem: Problem, options: argparse.Namespace) -> Iterator[dict[str, Any]]:
    """A line for each learner and number of cores, beside the fastest of its peers."""

    @cache
    def outcome(name: str, cores: int) -> Outcome:
        result = run(name, problem, Trial(options.rscript, options.repeats, {"n_jobs": cores}))
        print(f"{problem.name}, {name}, {cores}: {result.seconds:.3f} s", file=sys.stderr)
        return result

    for name in options.learners:
        for cores in options.cores:
            peer, theirs = fastest(parse_learner(name).peers, cores, outcome)
            ours = outcome(name, cores)
            yield {
                "learner": name,
                "table": problem.name,
                "cores": cores,
                "peer": peer,
                "seconds": ours.seconds,
                "peer seconds": theirs.seconds,
                "speed-up": theirs.seconds / ours.seconds,
                "error": error_percent(problem.actual, ours.predicted),
                "peer error": error_percent(problem.actual, theirs.predicted),
                "size": ours.size,
                "peer size": theirs.size,
                "conditions": ours.conditions,
                "peer conditions": theirs.conditions,
            }


def fastest(
    peers: tuple[str, ...], cores: int, outcome: Callable[[str, int], Outcome]
) -> tuple[str, Outcome]:
    outcomes = {peer: outcome(peer, cores if peer in PARALLEL_PEERS else 1) for peer in peers}
    return min(outcomes.items(), key=lambda pair: pair[1].seconds)


def summarise(results: pd.DataFrame) -> pd.DataFrame:
    summary = results.groupby(["learner", "cores"], sort=False).agg(
        **{
            "tables": ("table", "count"),
            "geometric mean speed-up": ("speed-up", geometric_mean),
            "least speed-up": ("speed-up", "min"),
            "total seconds": ("seconds", "sum"),
            "peer total seconds": ("peer seconds", "sum"),
        }
    )
    summary["total speed-up"] = summary["peer total seconds"] / summary["total seconds"]
    return summary


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_table_arguments(parser)
    add_learner_arguments(parser)
    parser.add_argument("--cores", nargs="+", type=int, default=[2, 1])
    parser.add_argument("--repeats", type=int, default=3, help="the shortest time counts")
    parser.add_argument("--complete", action="store_true", help="only tables with no missing cell")
    options = parser.parse_args()
    results = pd.DataFrame(
        line
        for problem in map(fitted_once, table_paths(options))
        if not (options.complete and problem.frame.isna().any(axis=None))
        for line in race(problem, options)
    )
    for name, lines in results.groupby("learner", sort=False):
        print_table(name, lines.drop(columns="learner").set_index(["table", "cores"]), FORMATS)
    print_table("Summary", summarise(results), FORMATS)


if __name__ == "__main__":
    main()
