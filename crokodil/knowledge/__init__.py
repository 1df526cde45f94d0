"""What posts are about: the knowledge pack, the text model, outside services, and what they found."""
