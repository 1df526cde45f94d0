"""Measuring relations from usage: against what resources say about themselves, and on later moves."""
