"""Friends, groups, and joining them."""
