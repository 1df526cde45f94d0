"""Posts in, explained rankings out. A plain library: no Django, no database, no network."""
