"""Methods that learn from who saved and tagged what."""
