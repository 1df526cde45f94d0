from crokodil.core.celery import app, spread
from crokodil.usage import relations


@app.task
def refresh_relations() -> None:
    spread(refresh_sets, relations.due(), each=20, expires=60)


@app.task
def refresh_sets(scopes: list[int]) -> None:
    relations.refresh_sets([scope for scope in scopes if not relations.is_resting(scope)])
