"""Which type a column has, and its values as that type."""
