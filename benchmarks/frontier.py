"""The plot of error against size, for our rule learners beside the peers."""

from pathlib import Path

import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, NullFormatter

OURS, THEIRS = "#c2410c", "#475569"
TITLES = {
    "c50-rules": "C5.0 rules",
    "c50py-rules": "c50py rules",
    "c45r8-rules": "C4.5 rules",
    "part": "PART",
    "jrip": "RIPPER",
}
# Ensembles have no count of conditions, so they are drawn as lines.
ENSEMBLES = {"c50-boost10": "C5.0, 10 boosted trees", "sklearn-forest": "Random forest, 100 trees"}


def plot_frontier(summary: pd.DataFrame, ours: list[str], path: Path) -> None:
    """`summary` has a row for each learner, with its figures against C5.0 rules."""
    figure = Figure(figsize=(7, 4.6), layout="constrained")
    axes = figure.subplots()
    points = summary[["conditions ratio", "error difference"]].dropna()
    for name, point in points.iterrows():
        colour = OURS if name in ours else THEIRS
        title = "c45rules " + name.replace(":", ", ") if name in ours else TITLES.get(name, name)
        axes.plot(*point, "o", color=colour)
        # Our classic rules land almost on C4.5's, so our names go right and the peers' left.
        offset, side = (
            ((6, 4 if ":" in name else -9), "left") if name in ours else ((-6, 2), "right")
        )
        axes.annotate(
            title, tuple(point), offset, textcoords="offset points", color=colour, ha=side
        )
    for name in summary.index.intersection(ENSEMBLES):
        height = summary.loc[name, "error difference"]
        axes.axhline(height, color=THEIRS, linestyle=":", linewidth=1)
        where = axes.get_yaxis_transform()
        axes.text(0.99, height, ENSEMBLES[name], transform=where, ha="right", va="bottom")
    ratios = points["conditions ratio"]
    axes.set(xscale="log", xlim=(ratios.min() / 1.2, ratios.max() * 1.7))
    axes.xaxis.set_major_locator(LogLocator(subs=(1, 1.5, 2, 3, 5, 7)))
    axes.xaxis.set_major_formatter("{x:g}x")
    axes.xaxis.set_minor_formatter(NullFormatter())
    axes.set_xlabel("Conditions against C5.0 rules (geometric mean)")
    axes.set_ylabel("Mean error against C5.0 rules (points)")
    axes.set_title(f"{summary['tables'].max():.0f} tables; lower and further left is better")
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(alpha=0.25)
    figure.savefig(path, dpi=130)
