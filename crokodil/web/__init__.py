"""The pages. Views look up, validate, call a service and render."""
