"""Time and peak memory of learning, each table in a fresh process, against the first table."""

import argparse
import resource
import sys
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import pandas as pd
from figures import print_table
from learners import WARM_UP_ROWS, fit_ours, parse_learner, timed
from problems import add_table_arguments, read_rows, table_paths

FORMATS = {"ratio": "{:.1f}x", "seconds": "{:,.3f}", "rows": "{:,}", "MB": "{:,.0f}"}


def measure(name: str, repeats: int, path: Path) -> dict[str, float]:
    """The peak is that of the whole process: Python, its libraries and the frame are included."""
    fit = partial(fit_ours, parse_learner(name))
    rows = read_rows(path)
    before = peak_megabytes()
    fit(rows[:WARM_UP_ROWS])
    _, seconds = timed(fit, rows, repeats)
    peaks = {"peak after reading, MB": before, "peak, MB": peak_megabytes()}
    return {"rows": len(rows), "seconds": seconds, **peaks}


def peak_megabytes() -> float:
    unit = 1 if sys.platform == "darwin" else 1024
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit / 1e6


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_table_arguments(parser)
    parser.add_argument("--learner", default="compact", metavar="NAME[:SETTING=VALUE,...]")
    parser.add_argument("--repeats", type=int, default=3, help="the shortest time counts")
    options = parser.parse_args()
    paths = list(table_paths(options))
    with ProcessPoolExecutor(max_workers=1, max_tasks_per_child=1) as pool:
        lines = list(pool.map(partial(measure, options.learner, options.repeats), paths))
    results = pd.DataFrame(lines, pd.Index([path.stem for path in paths], name="table"))
    results["time ratio"] = results["seconds"] / results["seconds"].iloc[0]
    print_table(options.learner, results, FORMATS)


if __name__ == "__main__":
    main()
