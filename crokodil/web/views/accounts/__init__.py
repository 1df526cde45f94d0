"""Signing in, settings, notices and one's own data."""
