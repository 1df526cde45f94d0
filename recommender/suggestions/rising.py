"""Tags that a group suddenly uses much more than it did.

    usual = (posts in the weeks before + ½) / weeks
    score = (recent − usual) / √usual,    if recent ≥ 3 · usual

`recent` counts this week's posts, but no more from one person than from the next busiest. So a tag needs
two people, and an import counts for little. Weeks in which nobody tagged anything are not counted, so the
end of a holiday raises nothing.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Collection
from typing import NamedTuple

WEEKS_BEFORE = 4
FACTOR = 3


class Use(NamedTuple):
    tag: int
    user: int
    weeks_ago: int
    posts: int


class Rise(NamedTuple):
    tag: int
    people: int
    posts: int
    earlier_posts: int


def rising_tags(uses: Collection[Use], limit: int) -> list[Rise]:
    """Steepest first. `weeks_ago` is 0 for the last seven days."""
    recent, earlier = defaultdict[int, Counter[int]](Counter), Counter[int]()
    for use in uses:
        if use.weeks_ago:
            earlier[use.tag] += use.posts
        else:
            recent[use.tag][use.user] += use.posts
    weeks = max(1, len({use.weeks_ago for use in uses} - {0}))
    scores = {tag: _score(by_user, (earlier[tag] + 0.5) / weeks) for tag, by_user in recent.items()}
    best = sorted((tag for tag in scores if scores[tag]), key=lambda tag: (-scores[tag], tag))[:limit]
    return [Rise(tag, len(recent[tag]), recent[tag].total(), earlier[tag]) for tag in best]


def _score(by_user: Counter[int], usual: float) -> float:
    others = sorted(by_user.values())[:-1]
    recent = sum(others) + max(others, default=0)
    return (recent - usual) / math.sqrt(usual) if recent >= FACTOR * usual else 0
