"""Settings that name classes or inputs, matched to those that a table has."""

from collections.abc import Mapping, Sequence
from numbers import Real
from typing import Any

import numpy as np

from c45rules.errors import C45RulesError, suggestion
from c45rules.rules.model import Target

# Beyond this, the cheaper errors would be lost in rounding.
MOST_COST_RATIO = 1e6


def find_class(target: Target, name: Any, setting: str) -> int:
    """The position of a class that a user named, perhaps as text where it is a number."""
    if (at := target.position(name)) is not None:
        return at
    classes = ", ".join(map(repr, target.classes[:20]))
    raise C45RulesError(
        f"{setting} names {name!r}, which is not a class of {target.name!r} ({classes})."
        + suggestion(name, target.classes)
    )


def cost_matrix(target: Target, miss_cost: Mapping[Any, Any] | None) -> np.ndarray:
    """Costs by [actual, predicted] class: 0 when right, and 1 unless `miss_cost` says otherwise."""
    costs = np.ones((len(target.classes),) * 2)
    for name, cost in (miss_cost or {}).items():
        actual = find_class(target, name, "miss_cost")
        if isinstance(cost, Mapping):
            for predicted, amount in cost.items():
                costs[actual, find_class(target, predicted, "miss_cost")] = _amount(name, amount)
        else:
            costs[actual] = _amount(name, cost)
    np.fill_diagonal(costs, 0)
    return costs.clip(max=MOST_COST_RATIO * float(costs[costs > 0].min(initial=np.inf)))


def find_input(names: Sequence[str], name: Any, setting: str) -> str:
    if str(name) not in names:
        raise C45RulesError(
            f"{setting} names {name!r}, which is not an input.{suggestion(name, names)}"
        )
    return str(name)


def cost_by_input(names: Sequence[str], input_cost: Mapping[Any, Any] | None) -> np.ndarray:
    costs = {}
    for name, cost in (input_cost or {}).items():
        if not isinstance(cost, Real) or not 0 <= float(cost) < np.inf:
            raise C45RulesError(f"input_cost for {name!r} must be 0 or more, not {cost!r}.")
        costs[find_input(names, name, "input_cost")] = float(cost)
    return np.array([costs.get(name, 0.0) for name in names])


def _amount(name: Any, cost: Any) -> float:
    if isinstance(cost, bool) or not isinstance(cost, Real) or not 1e-300 <= float(cost) <= 1e300:
        raise C45RulesError(
            f"miss_cost for {name!r} must be a number above 0 (1e-300 to 1e300), not {cost!r}."
        )
    return float(cost)
