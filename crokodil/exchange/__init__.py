"""Importing and exporting, one format a file."""
