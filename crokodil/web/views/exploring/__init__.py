"""Explorations, their rounds, and concepts."""
