"""Running a site: its processes, its upkeep and its first admin."""
