"""Activity trees, and whom they are shared with."""
