"""Rounds that begin with a question: understanding it, ranking its answers, and learning from ratings."""
