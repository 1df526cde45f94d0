"""Suggested tags, activities and people, from the posts that the viewer may see."""
