"""Resources, posts, tags and activities, and who may see them."""
