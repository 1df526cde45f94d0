"""Full-text search. Words are split and folded here, so that both databases only look terms up."""
