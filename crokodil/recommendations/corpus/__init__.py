"""From stored posts to one viewer's recommender: a shared snapshot, and their corrections to it."""
