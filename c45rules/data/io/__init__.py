"""Frames and chunks of rows, in and out."""
