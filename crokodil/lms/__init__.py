"""Logs and statements from courses that run elsewhere."""
