"""People, friends and groups."""
