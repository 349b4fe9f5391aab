"""Finding the best list within caps on its rules and conditions."""

from dataclasses import replace

import numpy as np

from c45rules.induction.draft import UNLIMITED
from c45rules.induction.listing import Listing
from c45rules.induction.searching import Search

FEE_GROWTH = 1.3


def first_list(search: Search, empty: Listing) -> Listing:
    """The best list from the pools. If it breaks a cap, it is squeezed and then filled again."""
    layout = search.layout._replace(max_rules=UNLIMITED, max_conditions=UNLIMITED)
    free = replace(search, layout=layout)
    listing = free.chosen(free.opened(empty))
    if min(search.room(listing)) >= 0:
        return listing
    listing = _squeezed(search, free, listing)
    while (fuller := search.with_one_more(listing)) is not listing:
        listing = fuller
    return listing


def _squeezed(search: Search, free: Search, listing: Listing) -> Listing:
    """Charge a rising fee for whatever is over its cap, so that short, broad rules take over."""
    fees = np.zeros(2)
    while (is_over := np.array(search.room(listing)) < 0).any():
        fees[is_over] = (fees[is_over] + 1) * FEE_GROWTH
        pools = [
            pool._replace(bits=pool.bits + fees[0] + fees[1] * pool.lengths) for pool in free.pools
        ]
        listing = replace(free, pools=pools).chosen(listing)
    for label in listing.labels:
        without_fees = [free.pools[label].member(each.candidate) for each in listing.groups[label]]
        listing = listing.with_group(label, without_fees)
    return listing
