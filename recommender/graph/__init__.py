"""Scorers that walk the graph of users, tags and resources."""
