"""Checking, comparing, recounting and releasing rule files."""
