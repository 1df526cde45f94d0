"""A made-up class, for trying the site out."""
