"""Explorations and their rounds."""
