"""Scorers that read what resources say."""
