"""What every app builds on: the data folder, Celery, jobs and commands."""
