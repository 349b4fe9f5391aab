"""The one grower."""
