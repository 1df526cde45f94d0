"""What every request passes through. `settings.pages` has the order."""
