"""Where the parts of each diagram go. Templates draw them."""
