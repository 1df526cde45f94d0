"""What admins do to keep the shared material good."""
