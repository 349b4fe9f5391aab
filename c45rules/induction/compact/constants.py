"""The compact method's tuned constants."""

RULE_BITS = 1.0
# Naming an input costs less than lg(inputs), because a list keeps returning to the same few.
NAMING_BITS, NAMING_SHARE = 3.0, 0.3
# Neighbouring cuts do much the same, so only half of the bits that tell them apart are charged.
CUT_SHARE = 0.5
# The weight of rules' bits against errors' bits. It rises with the rows, up to a point, and falls
# with the classes, each of which needs rules of its own.
WEIGHT = 1.08
USUAL_ROWS, MOST_ROWS, ROWS_POWER = 1000, 5000, 0.22
CLASSES_POWER = -0.15
# A long list is a sign of a hard concept, and its bits are discounted: b bits count as about
# b ** LENGTH_POWER, beyond the first UNDISCOUNTED_BITS.
UNDISCOUNTED_BITS, LENGTH_POWER = 100, 0.8
# Entropy is flat where answers are no better than chance, and no rule could ever pay. From this
# share of that error rate, it is continued in a straight line.
NEAR_CHANCE = 0.96
# See `adjusted_costs`.
COST_POWER, FEW_CASES, COST_SHRINKAGE = 0.17, 300, 0.85
# A few rules that leave only this share of a bare default's errors need no other proof. A table of
# a dozen clean rows could give none.
FEW_RULES, NEARLY_PERFECT = 3, 0.2
POOL_SIZE = 6000
# Broad rules are the most promising, but a list is finished by small, pure ones.
IMPURITY_PENALTY = 100


# Before any rule is chosen, the list is supposed to end with this share of the default's errors,
# and with this many bits.
OPENING_ERRORS, OPENING_BITS = 0.3, 200
# A variant gains more once its neighbours have adjusted to it, so it is let in at a lower price.
SPROUT_PRICE = 0.6
FEE_GROWTH = 1.3


# Taking the largest gain first would let in broad, impure rules, which block the purer ones.
OPENING_CAUTION = 3.0


# One move takes a bound outward by about this share of its column's values at most. Looking no
# further spares reading most of the rows that the rule does not cover.
REACH = 1 / 8
# How far a bound is moved outward, as shares of its column's values.
REACHES = (1 / 48, 1 / 12)


# The conditions that a rule can gain in one refinement.
MOST_ADDED = 4
# A column with few values is treated as if it had this many more, so that bounds can move.
FEW_VALUES = 8


# At effort 1: the rows on which paths are generalised, rules are chosen, and rules are refined.
GENERALISING_ROWS, CHOOSING_ROWS, REFINING_ROWS = 30_000, 100_000, 1_000_000
ROUNDS_ON_MORE_ROWS = 2


# Resampled trees draw these shares of the columns at each node, in turn. Where rows are plenty,
# trees would otherwise be too much alike, and draw fewer.
COLUMN_SHARES, SHARES_WITH_PLENTY = (0.3, 0.5, 0.7, 0.9), (0.2, 0.3, 0.5, 0.7)
# Small tables gain most from many trees, and can afford them. At effort 1, their number is
# TREES_BY_ROOT_CELLS over the square root of the cells that each is grown on, within limits.
FEWEST_TREES, MOST_TREES = 10, 60
TREES_BY_ROOT_CELLS = 4500
# On a large table each tree has a small sample, and there are enough to draw each row a few times.
TREE_ROWS, TIMES_DRAWN = 10_000, 3
LARGEST_FACTOR = 1000
# However rare a class is, a sample keeps this share of its size for it, if there are the rows.
RESERVED = 0.01
