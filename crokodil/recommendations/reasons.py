"""Grounds as sentences that a learner can check."""

from collections.abc import Collection, Mapping

from django.utils.functional import Promise
from django.utils.text import Truncator, get_text_list
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy, ngettext

from crokodil.accounts.models import User
from crokodil.library.faces import Face
from crokodil.library.models import Activity, Post, Tagging
from crokodil.recommendations.newcomers import POPULAR, SHARED
from crokodil.recommendations.picks import Ground, Role
from recommender.scoring import Link

_TITLE_LENGTH = 70
_SENTENCES: dict[str, Promise] = {
    Link.TAG: gettext_lazy("Tagged “%(tag)s”, like %(anchor)s."),
    Link.OWN_TAG: gettext_lazy("Tagged “%(tag)s”, a tag that you use."),
    Link.TOPIC_TAG: gettext_lazy("Tagged “%(tag)s”."),
    Link.SAVER: gettext_lazy("Saved by %(person)s, who also saved %(anchor)s."),
    Link.TAGGER: gettext_lazy("Saved by %(person)s, who also uses the tag “%(tag)s”."),
    SHARED: gettext_lazy("Filed by %(person)s in your shared activity “%(activity)s”."),
}
_ANCHORS: dict[str, Promise] = {
    Role.SAVED: gettext_lazy("“%(title)s” from your library"),
    Role.RATED: gettext_lazy("“%(title)s”, which you rated %(stars)d"),
    Role.FILED: gettext_lazy("“%(title)s” from this activity"),
    Role.START: gettext_lazy("“%(title)s”, where you began"),
    Role.MATCH: gettext_lazy("“%(title)s”, which fits the topic"),
    Role.THIS: gettext_lazy("this page"),
}


class Explainer:
    """Looks up, in a fixed number of queries, what these grounds mention and the viewer may still see."""

    def __init__(self, viewer: User, grounds: Collection[Ground], faces: Mapping[int, Face]) -> None:
        self.faces = faces
        visible = Post.objects.visible_to(viewer).filter(pk__in={pk for g in grounds for pk in g.posts})
        self.posts = {post.pk: post for post in visible.select_related("owner")}
        taggings = Tagging.objects.filter(post__in=self.posts, tag__in={g.tag for g in grounds if g.tag})
        self.labels = {
            (post, tag): label for post, tag, label in taggings.values_list("post", "tag", "label")
        }
        wanted = {ground.activity for ground in grounds if ground.activity}
        self.activities = Activity.objects.visible_to(viewer).in_bulk(wanted) if wanted else {}

    def sentences(self, resource: int, grounds: Collection[Ground]) -> list[str]:
        said = [self._sentence(resource, ground) for ground in grounds if self._holds(ground)]
        return said or [_("What led to this item has since been changed or withdrawn.")]

    def _holds(self, ground: Ground) -> bool:
        # A tagger's use of the tag is on the second post only.
        tagged = ground.posts[1:] if ground.link == Link.TAGGER else ground.posts
        return (
            all(pk in self.posts for pk in ground.posts)
            and (ground.tag is None or all((pk, ground.tag) in self.labels for pk in tagged))
            and (ground.anchor is None or ground.anchor in self.faces)
            and (ground.activity is None or ground.activity in self.activities)
        )

    def _sentence(self, resource: int, ground: Ground) -> str:
        owner = self.posts[ground.posts[0]].owner
        facts = {
            "person": owner,
            "words": get_text_list([_("“%s”") % word for word in ground.words], _("and")),
            "tag": self.labels.get((ground.posts[-1], ground.tag or 0)),
            "anchor": self._anchor(ground),
            "activity": self.activities.get(ground.activity),
            "savers": self.faces[resource].savers,
        }
        return self._template(ground, owner, self.faces[resource].savers) % facts

    def _template(self, ground: Ground, owner: User, savers: int) -> str:
        if ground.link == Link.WORDS and ground.anchor is None:
            return _("Mentions %(words)s.")
        if ground.link == Link.WORDS:
            return ngettext(
                "Shares the word %(words)s with %(anchor)s.",
                "Shares the words %(words)s with %(anchor)s.",
                len(ground.words),
            )
        if ground.link == POPULAR and savers > 1:
            return _("Saved by %(savers)d people.")
        if ground.link == POPULAR:
            return _("From the catalogue.") if owner.is_catalogue else _("Shared by %(person)s.")
        return str(_SENTENCES[ground.link])

    def _anchor(self, ground: Ground) -> str:
        if ground.anchor is None:
            return ""
        title = Truncator(str(self.faces[ground.anchor].post)).chars(_TITLE_LENGTH)
        return str(_ANCHORS[ground.role]) % {"title": title, "stars": ground.stars}
