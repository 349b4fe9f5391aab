"""The compact method's tuned constants. Each was chosen over many tables, and none for one."""

# ---- Trees and candidates

# A tree is grown on at most this many rows. More add time, and few new candidates.
TREE_ROWS = 10_000
# Small tables gain most from many trees, and can afford them. At effort 1 their number is this,
# over the square root of the cells that each is grown on.
TREES = 4500
# The candidates kept for each class. Beyond this, they repeat each other.
POOL_SIZE = 6000
# Broad candidates are the most promising, but a list is finished by small, pure ones.
IMPURITY_PENALTY = 100

# ---- The price of a rule

# A condition takes these bits, and half of those that would name its input and its cut: a list
# keeps returning to the same few inputs, and neighbouring cuts do much the same.
CONDITION_BITS = 2.3
# A bit of rules costs a bit of errors where each class has this many rows, and the list is short.
FULL_PRICE_ROWS = 300
# With more rows, ever smaller gains would pay for a rule. So the price rises with the rows, up to
# MOST_PRICED_ROWS for each class. A list well over FULL_PRICE_BITS is a sign of a hard concept, so
# the price falls with its length. Both go by the same power.
MOST_PRICED_ROWS, FULL_PRICE_BITS, PRICE_POWER = 2500, 100, 0.2

# ---- The greedy search

# Before any rule is chosen, the list is supposed to end with this share of the default's errors.
OPENING_ERRORS = 0.3
# Errors count this many times in the first pass, or broad, impure rules would block purer ones.
OPENING_CAUTION = 3.0
# A variant gains more once its neighbours have adjusted to it, so it is let in at a lower price.
VARIANT_PRICE = 0.6
# One move takes a bound outward by about this share of its column's values at most. Looking no
# further spares reading most of the rows that the rule does not cover.
REACH = 1 / 8

# ---- The guide

# Synthetic rows bring a table up to this size. More did not help.
GUIDED_ROWS = 8000
# The share of a synthetic row's cells that come from other rows. Less adds little, and more
# leaves the region where real rows lie.
SWAPPED = 0.4
# The m of a light and a heavy m-estimate at the forest's nodes. The blend weighs them by table.
SMOOTHINGS = (2, 30)
# In nats. On pure noise, a guide gains this much out of bag about one time in 25.
LEAST_INFORMATION = 4.0
# The guide's greatest share of the targets. The real labels keep what it cannot see.
MOST_TRUST = 0.9
# With over two classes, trust falls where the greedy list lacks less than this share of what the
# guide knows.
FULL_LEAD = 1 / 3

# ---- Annealing

# What the targets are worth, in bits, whatever the size of the table: for erring on every row, and
# for an e-fold gain in ranking. Together they set the length of the list.
ERROR_BITS, RANKING_BITS = 10_000, 1050
# With bands, ranking only keeps the rules in order, and the net benefit of acting at each band's
# end is worth this share of as many errors. More lengthens the list, for little gain on new rows.
BANDED_RANKING_BITS, BAND_SHARE = 50, 0.3
# A rounder threshold is taken if it costs less than half a condition.
ROUNDING_BITS = 4.0
# Log loss's share of the gain in ranking. With less, risks are too extreme on new rows.
LOG_LOSS_SHARE = 0.15
# A risk that is out of turn makes a list harder to read, and stays only for a clear gain.
INVERSION_BITS = 10.0
# The moves of each run, at effort 1. More lower the objective, but hardly the error on new rows.
MOVES = 15_000

# ---- Screens

# In place of the prices above, what a screen pays for flagging every non-case.
SCREEN_BITS = 2000
# The guide counts as much as this many missed cases of the real labels.
GUIDE_MISSES = 20
# The most points of specificity given for a point of sensitivity that only the guide asks for.
STEEPEST = 7
# A screen aims above its target by these standard errors, and by this share of a case for each
# condition, since each may have been placed just beside one.
MARGIN, MISSES_PER_CONDITION = 0.2, 0.35
