"""What a saved page or an uploaded file says: fetching it, and reading its text."""
