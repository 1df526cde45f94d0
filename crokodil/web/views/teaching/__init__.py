"""A class's pages: the dashboard, alerts, comments, logs and rosters."""
