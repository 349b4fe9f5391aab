"""The classic recipe, slow and obvious: boolean masks, and every figure worked out afresh."""

import math

import numpy as np
from scipy.stats import beta

TIE = 1e-10


def naive_rules(table, nodes, seed=0):
    """The list as (class, rows covered) in firing order, and the default class."""
    y, n_classes = table.y, table.n_classes
    candidates = {}
    for path, label in leaf_paths(nodes):
        rule = generalised(table, path, label)
        cover = covered(table, rule)
        if rule and cover.any() and rate(cover, y, label) < baseline(y, label) - TIE:
            candidates.setdefault((label, frozenset(rule)), (rule, cover, rate(cover, y, label)))
    groups = {
        label: selected(table, [v for k, v in candidates.items() if k[0] == label], label, seed)
        for label in range(n_classes)
    }
    listed, placed = [], np.zeros(len(y), bool)
    waiting = [label for label in groups if groups[label]]
    while waiting:
        label = min(waiting, key=lambda c: (union(groups[c]) & ~placed & (y != c)).sum())
        waiting.remove(label)
        listed += [
            (label, each[1]) for each in sorted(groups[label], key=lambda r: round(r[2], 10))
        ]
        placed |= union(groups[label])
    default = max(range(n_classes), key=lambda c: ((y[~placed] == c).sum(), (y == c).sum()))
    return polished(listed, default, y), default


def leaf_paths(nodes, node=0, path=()):
    if nodes.column[node] < 0:
        if path and nodes.class_weights[node].sum() >= 1 - 1e-9:
            yield list(path), nodes.label[node]
        return
    routes = range(nodes.route_start[node], nodes.route_stop[node])
    for branch in range(nodes.n_children[node]):
        if nodes.cut[node] >= 0:
            test = (">" if branch else "<=", nodes.cut[node])
        else:
            test = (
                "in",
                tuple(nodes.route_level[r] for r in routes if nodes.route_branch[r] == branch),
            )
        step = (nodes.column[node], *test)
        yield from leaf_paths(nodes, nodes.first_child[node] + branch, (*path, step))


def covered(table, rule):
    cover = np.ones(table.n_rows, bool)
    for column, test, value in rule:
        codes = table.codes[column]
        cover &= codes >= 0
        cover &= np.isin(codes, value) if test == "in" else (codes > value) == (test == ">")
    return cover


def baseline(y, label):
    return 1 - ((y == label).sum() + 1) / (len(y) + 2)


def rate(cover, y, label):
    n, e = cover.sum(), (y[cover] != label).sum()
    if n == 0:
        return baseline(y, label)
    return 1.0 if e == n else beta.ppf(0.75, e + 1, n - e)


def generalised(table, rule, label):
    def rates(conditions):
        cover = covered(table, conditions)
        return rate(cover, table.y, label), (table.y[cover] != label).sum() / max(cover.sum(), 1)

    while rule:
        pessimistic, observed = rates(rule)
        without = [rates(rule[:at] + rule[at + 1 :]) for at in range(len(rule))]
        if not any(p <= pessimistic + TIE or o <= observed + TIE for p, o in without):
            break
        lowest = min(p for p, _ in without)
        del rule[max(at for at, (p, _) in enumerate(without) if p <= lowest + TIE)]
    return rule


def union(rules):
    return np.any([cover for _, cover, _ in rules], axis=0)


def value_bits(table, column):
    values, counts = np.unique(table.codes[column], return_counts=True)
    if table.columns[column].is_ordered:
        return 1 + math.log2(len(values)) / 2 if len(values) > 1 else 0
    return sum(n / table.n_rows * math.log2(table.n_rows / n) for n in counts[values >= 0])


def lg_factorial(n):
    return math.log2(math.factorial(n))


def exception_bits(n, e, x):
    if x <= 1e-6:
        return 0 if e == 0 else 1e6
    if x >= n - 1e-6:
        return 0 if e == n else 1e6
    return -e * math.log2(x / n) - (n - e) * math.log2(1 - x / n)


def selected(table, rules, label, seed):
    b = [value_bits(table, column) for column in range(len(table.columns))]
    naming = -sum(each / sum(b) * math.log2(each / sum(b)) for each in b if each)
    own, n = table.y == label, table.n_rows

    def total(subset):
        chosen = [rules[at] for at in subset]
        theory = -lg_factorial(len(chosen))
        for rule, _, _ in chosen:
            theory += sum(naming + b[column] for column, _, _ in rule) - lg_factorial(len(rule) - 1)
        cover = union([each for each in chosen if each[2] <= 0.7]) & np.ones(n, bool)
        c, fp, fn = cover.sum(), (cover & ~own).sum(), (~cover & own).sum()
        x_fp, x_fn = ((fp + fn) / 2, fn) if c > n / 2 else (fp, (fp + fn) / 2)
        bits = math.log2(n) + exception_bits(c, fp, x_fp) + exception_bits(n - c, fn, x_fn)
        return round(theory / 2 + bits, 7)

    def descended(subset):
        best = min([subset, *(subset ^ {at} for at in range(len(rules)))], key=total)
        return subset if best == subset else descended(best)

    if len(rules) <= 10:
        subsets = [{at for at in range(10) if k >> at & 1} for k in range(1 << len(rules))]
    else:
        random = np.random.default_rng(seed)
        draws = [random.random(len(rules)) < share for share in np.linspace(0, 1, 11)]
        subsets = [descended(set(np.flatnonzero(draw))) for draw in draws]
    return [rules[at] for at in sorted(min(subsets, key=total)) if rules[at][2] <= 0.7]


def polished(listed, default, y):
    def errors(rules):
        answers = np.full(len(y), default)
        for label, cover in reversed(rules):
            answers[cover] = label
        return (answers != y).sum()

    for at in range(len(listed)):
        if errors(without := listed[:at] + listed[at + 1 :]) < errors(listed):
            return polished(without, default, y)
    return listed
