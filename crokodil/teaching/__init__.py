"""Classes as their teachers run them: goals, comments, the dashboard and its alerts."""
