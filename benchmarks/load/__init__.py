"""A university's site under load, and under faults. docs/load.md has the method and the results."""
