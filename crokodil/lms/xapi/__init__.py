"""Receiving xAPI 1.0.3 statements."""
