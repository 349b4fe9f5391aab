"""Reading a column whose type a rule file declares."""
