"""Posts, resources and tags: saving, finding, importing and exporting them."""
