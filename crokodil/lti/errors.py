class LtiError(Exception):
    """Its text is for whoever came from the LMS, and says what they can do."""
