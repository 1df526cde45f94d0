"""The default against each single method, in classes of thirty who share by activity and with nobody else.

    python -m benchmarks.class_quality

Each class is saved through the site's services and asked through its lists. It is given Last.fm's per-user
train posts, and scored on those test posts whose resource somebody in it has saved.
"""

import tempfile
from collections import defaultdict
from pathlib import Path

import numpy as np
from django.core.management import call_command
from django.db import transaction

from benchmarks.classes import draw_class
from benchmarks.live_site import DATA
from benchmarks.offline import ndcg_at_10, set_up_django, with_error
from recommender.about import Space
from recommender.methods import SCORERS

SAMPLES = 10
METHODS = [
    "default",
    *(name for name in SCORERS if name not in ("usage", "concepts", Space.EMBEDDER, Space.UNWEIGHTED)),
]  # It has no events and no pack.


def main() -> None:
    from crokodil.accounts.friends import befriend
    from crokodil.accounts.memberships import join_group
    from crokodil.accounts.models import User
    from crokodil.core import jobs
    from crokodil.knowledge import upkeep
    from crokodil.laboratory.folders import Data
    from crokodil.library.drafts import Draft
    from crokodil.library.groups import create_group
    from crokodil.library.posts import save_posts
    from crokodil.recommendations import lists

    data = Data(DATA / "lastfm")
    everybody, folder = data.folksonomy(data.posts("train"), "activity_train"), data.folder
    train, later, names = (
        folder.posts("train"),
        folder.posts("test"),
        {id: name for name, id in data.users.items()},
    )

    def enrol(members: list[str]) -> dict[str, User]:
        users = {name: User.objects.create(username=name) for name in members}
        group = create_group(user=users[members[0]], name="Class")
        drafts = defaultdict(list)
        for (name, resource), saved in train.items():
            if name in users:
                title, url = folder.described(resource)
                parts = {"tags": saved.tags, "saved_at": saved.time, "activities": [group.root.pk]}
                drafts[name].append(Draft.of(url, title=title, **parts))  # type: ignore[arg-type]
        for name, user in users.items():
            join_group(user=user, group=group)
            save_posts(owner=user, drafts=drafts[name])
        for first, second in (pair for pair in folder.friendships() if pair <= users.keys()):
            befriend(user=users[first], other=users[second])
            befriend(user=users[second], other=users[first])
        while jobs.run_unfinished() or upkeep.start_due():
            pass
        return users

    def measure(members: list[str]) -> list[float]:
        users, hidden = enrol(members), defaultdict(set)
        known = {resource for name, resource in train if name in users}
        for name, resource in later:
            if name in users and resource in known:
                hidden[name].add(data.resource_id(resource))

        def score(name: str, method: str) -> float:
            cards = lists.on_request(users[name], method="" if method == "default" else method)
            return ndcg_at_10([card.resource for card in cards], hidden[name])

        return [float(np.mean([score(name, method) for name in hidden])) for method in METHODS]

    samples = []
    for seed in range(SAMPLES):
        with transaction.atomic():
            samples.append(measure([names[user] for user in draw_class(everybody, seed)]))
            transaction.set_rollback(True)
    default, *_ = scores = np.array(samples).T
    for method, values in sorted(zip(METHODS, scores, strict=True), key=lambda row: -row[1].mean()):
        print(f"{method:14} {with_error(values)}   default less this: {with_error(default - values)}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        set_up_django(Path(scratch))
        call_command("migrate", verbosity=0)
        main()
