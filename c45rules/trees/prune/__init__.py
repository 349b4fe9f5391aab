"""The ways of pruning."""
