import csv
import random

from django.core.management import call_command

from crokodil.accounts.models import User
from crokodil.recommendations import lists


def test_rank_gives_the_lists_that_the_site_gives(db, tmp_path):
    rng = random.Random(0)
    rows = [
        f"u{user},{page},tag{rng.randrange(8)},2024-{rng.randint(1, 12):02}-01"
        for user in range(12)
        for page in rng.sample(range(40), 6)
    ]
    # The last two are one page.
    pages = [f"{page},Word{page % 7} word{page % 5},https://e.org/{min(page, 38)}" for page in range(40)]
    tables = {
        "train": ["user,resource,tag,time", *rows],
        "resources": [
            "resource,title,url",
            *pages[:-1],
            pages[-2].replace("38", "39", 1).replace("https", "http"),
        ],
        "friendships": ["user,friend", "u0,u1", "u0,u2"],
    }
    for name, lines in tables.items():
        (tmp_path / f"{name}.csv").write_text("\n".join(lines))

    call_command("rank", "users", tmp_path, out=tmp_path / "run.csv")
    call_command("load_dataset", tmp_path)
    call_command("catch_up")

    run = list(csv.DictReader((tmp_path / "run.csv").read_text().splitlines()))
    for user in User.objects.people():
        ranked = [
            (min(int(row["resource"]), 38), float(row["score"]))
            for row in run
            if row["query"] == user.username
        ]
        shown = [(int(card.face.post.url.rpartition("/")[2]), card.score) for card in lists.for_you(user)]
        assert (len(ranked), ranked) == (10, shown)
