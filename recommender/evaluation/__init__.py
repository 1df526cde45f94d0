"""Splits, metrics and reports, for finding out which methods work."""
