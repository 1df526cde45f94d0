"""Snapshots, lists, explorations and ratings: the recommender, applied to what each viewer may see."""
