"""What German and Chinese need beyond the rules for English. No text has to say which it is in."""
