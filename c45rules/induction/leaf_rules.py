"""A tree as it stands, written as a rule for each leaf."""

from collections.abc import Iterator
from itertools import count

from c45rules.data import MissingIndicator, Table
from c45rules.rules.model import Condition, Evidence, Group, Otherwise, Rule
from c45rules.rules.ruleset import RuleSet
from c45rules.trees.nodes import LEAF
from c45rules.trees.tree import Tree
from c45rules.version import VERSION

# A path keeps one condition for each input and place: lower bound, upper bound, levels.
_PLACES = {"above": 0, "at_least": 0, "below": 1, "at_most": 1, "in": 2, "not_in": 2}


def transcribe(tree: Tree, table: Table) -> RuleSet:
    """Rules without counts. No two overlap, so their order changes no answer.

    Every complete row meets one of them. `otherwise` has the root's class, for the other rows.
    """
    classes, numbers = table.target.classes, count(1)
    by_label: dict[int, list[tuple[Condition, ...]]] = {}
    for label, when in _leaves(tree):
        by_label.setdefault(label, []).append(when)
    names = {tree.columns[at].name for at in tree.encoding.cuts}
    tested = [
        each for each in tree.columns if each.name in names and type(each) is not MissingIndicator
    ]
    return RuleSet(
        target=table.target,
        inputs=tuple({each.name: each.input for each in (*tested, *table.columns)}.values()),
        groups=tuple(
            Group(classes[label], tuple(Rule(f"R{next(numbers)}", when) for when in paths))
            for label, paths in sorted(by_label.items())
        ),
        otherwise=Otherwise(classes[tree.nodes.label[0]]),
        evidence=Evidence(learned_with={"version": VERSION, "generalise": False}),
    )


def _leaves(tree: Tree) -> Iterator[tuple[int, tuple[Condition, ...]]]:
    """The class and the conditions of each leaf that some row could reach, depth first."""
    waiting: list[tuple[int, dict[tuple[int, int], Condition]]] = [(0, {})]
    # An input with censored cells has several columns.
    kinds = [(each.name, isinstance(each, MissingIndicator)) for each in tree.columns]
    first_of = {kind: at for at, kind in reversed(list(enumerate(kinds)))}
    while waiting:
        node, path = waiting.pop()
        column = int(tree.nodes.column[node])
        if column == LEAF:
            if path:
                yield int(tree.nodes.label[node]), _conditions(tree, path)
            continue
        branches = list(zip(tree.children(node), tree.conditions(node), strict=True))
        for child, condition in reversed(branches):
            key = first_of[kinds[column]], _PLACES[condition.test]
            if both := _both(path.get(key), condition, len(tree.columns[column].values)):
                waiting.append((child, path | {key: both}))


def _conditions(tree: Tree, path: dict[tuple[int, int], Condition]) -> tuple[Condition, ...]:
    """Bounds above a test for a missing value go, because scikit-learn sent it through them."""
    when: list[Condition] = []
    for (column, _), each in sorted(path.items()):
        if not isinstance(tree.columns[column], MissingIndicator):
            when.append(each)
        elif is_missing := (True in each.value) == (each.test == "in"):
            when = [other for other in when if other.input != each.input]
            when.append(Condition(each.input, "missing", is_missing))
        elif all(other.input != each.input for other in when):
            when.append(Condition(each.input, "missing", is_missing))
    return tuple(when)


def _both(earlier: Condition | None, later: Condition, n_levels: int) -> Condition | None:
    """One condition for two on an input, or None if no value meets both.

    A deeper bound is always the tighter. But a level that had no cases at a node takes its heaviest
    branch, even if an earlier test has sent that level elsewhere.
    """
    if earlier is None or later.test not in ("in", "not_in"):
        return later
    if earlier.test == later.test == "not_in":
        barred = tuple(dict.fromkeys((*earlier.value, *later.value)))
        return Condition(later.input, "not_in", barred) if len(barred) < n_levels else None
    listed, other = (later, earlier) if later.test == "in" else (earlier, later)
    named, wanted = set(other.value), other.test == "in"
    levels = tuple(level for level in listed.value if (level in named) == wanted)
    return Condition(later.input, "in", levels) if levels else None
