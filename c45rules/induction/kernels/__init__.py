"""Rows as bitsets, and conditions over codes."""
