"""One format a file. A reader takes a document, and fetches nothing."""
