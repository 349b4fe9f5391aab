"""Each algorithm: a split criterion and a way of pruning."""
