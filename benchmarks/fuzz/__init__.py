"""Fuzzes the readers of what comes from outside. docs/fuzzing.md says what counts as a finding."""
