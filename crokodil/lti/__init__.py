"""LTI 1.3: the site as a tool inside a learning management system."""
