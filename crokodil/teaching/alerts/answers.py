"""The links that teachers have added to alerts, as results of the searches behind those alerts."""

from crokodil.accounts.models import Group, User
from crokodil.teaching.models import Alert
from crokodil.usage.models import Event
from crokodil.usage.searches import search_key
from recommender.usage.searches import are_alike


def answers_to(learner: User, group: Group, words: str) -> list[int]:
    """Return the ids of the posts that were added for a search like this one.

    The posts need not have its words, and are not given them: those are the learners' own. What several
    searched for is answered for the whole class, and any other search only for the learner who made it.
    """
    if not words.strip() or not (alerts := list(group.alerts.exclude(answers=[]))):
        return []
    cited = [pk for alert in alerts for pk in alert.events]
    searches = Event.objects.filter(id__among=cited, action=Event.Action.SEARCH, group=group)
    askers = {
        pk: user
        for pk, user, text in searches.values_list("pk", "user", "text")
        if search_key(text) == search_key(words) or are_alike(text, words)
    }
    return [
        post
        for alert in alerts
        if (users := {askers[pk] for pk in alert.events if pk in askers})
        and (alert.kind == Alert.Kind.SAME_SEARCH or learner.pk in users)
        for post in alert.answers
    ]
