"""Grounds as sentences that a learner can check."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from itertools import repeat

from django.utils.functional import Promise
from django.utils.text import Truncator, get_text_list
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy, ngettext

from crokodil.accounts.models import User
from crokodil.knowledge.studies import Removed, concepts_by_post
from crokodil.library.faces import Face
from crokodil.library.models import Activity, Filing, Post, PostText, Tagging
from crokodil.library.models.posts import Featured
from crokodil.library.search.terms import terms_in
from crokodil.recommendations import paths
from crokodil.recommendations.interests import Learner
from crokodil.recommendations.picks import Ground, Role
from crokodil.recommendations.quotes import quotes_for
from recommender.scoring import Link

_TITLE_LENGTH = 70
_FOR_A_TOPIC: dict[str, Promise] = {
    Link.WORDS: gettext_lazy("Mentions %(words)s."),
    Link.CONCEPTS: gettext_lazy("Deals with %(concepts)s."),
    Link.MEANING: gettext_lazy("Close in meaning to the topic."),
    Link.NEAR_CONCEPTS: gettext_lazy("Its concepts are close to those of the topic."),
}
_SENTENCES: dict[str, Promise] = {
    Link.MEANING: gettext_lazy("Close in meaning to %(anchor)s."),
    Link.NEAR_CONCEPTS: gettext_lazy("Its concepts are close to those of %(anchor)s."),
    Link.TAG: gettext_lazy("Tagged “%(tag)s”, like %(anchor)s."),
    Link.OWN_TAG: gettext_lazy("Tagged “%(tag)s”, a tag that you use."),
    Link.TOPIC_TAG: gettext_lazy("Tagged “%(tag)s”."),
    Link.SAVER: gettext_lazy("Saved by %(person)s, who also saved %(anchor)s."),
    Link.TAGGER: gettext_lazy("Saved by %(person)s, who also uses the tag “%(tag)s”."),
    Link.RULE: gettext_lazy("Tagged “%(tag)s”. Most people who use %(causes)s, as you do, use that tag too."),
    Link.FRIEND: gettext_lazy("Saved by your friend %(person)s."),
    Link.TEAMMATE: gettext_lazy("Saved by %(person)s, who is in a group with you."),
    Link.FILED: gettext_lazy("Filed by %(person)s in your shared activity “%(activity)s”."),
    Link.USED_WITH: gettext_lazy("Learners use it together with %(anchor)s."),
    Link.OPENED_NEXT: gettext_lazy("Learners went on to it from %(anchor)s."),
}
_FEATURED: dict[int | None, Promise] = {
    Featured.LINK: gettext_lazy("Featured by this site’s admins."),
    Featured.DOMAIN: gettext_lazy("From a website that this site’s admins feature."),
}
_ANCHORS: dict[str, Promise] = {
    Role.SAVED: gettext_lazy("“%(title)s” from your library"),
    Role.RATED: gettext_lazy("“%(title)s”, which you rated %(stars)d"),
    Role.FILED: gettext_lazy("“%(title)s” from this activity"),
    Role.START: gettext_lazy("“%(title)s”, where you began"),
    Role.MATCH: gettext_lazy("“%(title)s”, which fits the topic"),
    Role.OPENED: gettext_lazy("“%(title)s”, which you opened"),
    Role.PATH: gettext_lazy("“%(title)s”, on their path"),
    Role.THIS: gettext_lazy("this page"),
}


class Explainer:
    """Looks up, in a fixed number of queries, what these grounds mention and the viewer may still see."""

    def __init__(self, viewer: User, grounds: Collection[Ground], faces: Mapping[int, Face]) -> None:
        self.faces = faces
        self.people: dict[str, Collection[int]] = {}
        if any(ground.link in (Link.FRIEND, Link.TEAMMATE) for ground in grounds):
            learner = Learner(viewer)
            self.people = {Link.FRIEND: learner.friends, Link.TEAMMATE: learner.teammates}
        visible = Post.objects.visible_to(viewer).filter(pk__in={pk for g in grounds for pk in g.posts})
        self.posts = {
            post.pk: post
            for post in visible.select_related("owner", "search_entry").defer("search_entry__body")
        }
        worded = {pk for ground in grounds if ground.words for pk in ground.posts if pk in self.posts}
        self.read: dict[int, str] = defaultdict(str)
        for pk, gist in PostText.objects.filter(post__id__among=worded).values_list("post", "gist"):
            self.read[pk] += f" {' '.join(gist)}"
        self.quotes = quotes_for(grounds, self.posts)
        cited = {pk for ground in grounds if ground.concepts or ground.path for pk in ground.posts}
        self.concepts = concepts_by_post(cited & self.posts.keys()) if cited else {}
        self.removed = Removed().everywhere if any(ground.path for ground in grounds) else set()
        taggings = Tagging.objects.filter(
            post__in=self.posts, tag__in={pk for g in grounds for pk in (g.tag, *g.causes) if pk}
        )
        self.labels = {
            (post, tag): label for post, tag, label in taggings.values_list("post", "tag", "label")
        }
        activities = Activity.objects.visible_to(viewer).filter(
            pk__in={g.activity for g in grounds if g.activity}
        )
        filings = Filing.objects.filter(post__in=self.posts, activity__in=activities).select_related(
            "activity"
        )
        self.activities = {(filing.post_id, filing.activity_id): filing.activity for filing in filings}

    def sentences(self, resource: int, grounds: Collection[Ground]) -> list[str]:
        said = [self._sentence(resource, ground) for ground in grounds if self.holds(resource, ground)]
        return list(dict.fromkeys(said)) or [_("What led to this item has since been changed or withdrawn.")]

    def holds(self, resource: int, ground: Ground) -> bool:
        # A tagger's use of the tag is on the second post only, and a rule's causes on the later ones.
        tags = {Link.TAGGER: (None, ground.tag), Link.RULE: (ground.tag, *ground.causes)}
        tagged = zip(ground.posts, tags.get(Link(ground.link)) or repeat(ground.tag), strict=False)
        return (
            all(pk in self.posts for pk in ground.posts)
            and all(tag is None or (pk, tag) in self.labels for pk, tag in tagged)
            and (ground.link not in self.people or ground.user in self.people[ground.link])
            and (ground.link != Link.FEATURED or self.posts[ground.posts[0]].featured in _FEATURED)
            and (ground.anchor is None or ground.anchor in self.faces)
            and all(
                self.posts[pk].resource_id in (resource, ground.anchor)
                for pk in ground.posts
                if ground.anchor
            )
            and (ground.activity is None or (ground.posts[0], ground.activity) in self.activities)
            and bool(ground.path or self._cited(ground, resource))
            and self._is_about(resource, ground)
            and all(
                self._says(ground, word, said_of)
                for word in ground.words
                for said_of in (resource, ground.anchor)
            )
        )

    def _cited(self, ground: Ground, resource: int | None) -> list[Post]:
        """None for the topic, and for a Wikipedia article that a round offered."""
        return [self.posts[pk] for pk in ground.posts if self.posts[pk].resource_id == resource]

    def _is_about(self, resource: int, ground: Ground) -> bool:
        """Whether the cited posts still have the concepts that are named."""
        titles = [step.title for step in ground.path]
        for said_of, named in ((resource, titles[-1:]), (ground.anchor, titles[:1])):
            cited = [self.concepts.get(post.pk, {}) for post in self._cited(ground, said_of)]
            if cited and not {*ground.concepts, *named} <= set().union(*cited):
                return False
        return self.removed.isdisjoint(titles)

    def _says(self, ground: Ground, word: str, resource: int | None) -> bool:
        """Whether a cited post of the resource still has the word. An imported text cannot be edited."""
        cited, wanted = self._cited(ground, resource), set(terms_in(word))
        return not cited or any(post.excerpt or wanted <= self._terms(post) for post in cited)

    def _terms(self, post: Post) -> set[str]:
        entry = post.search_entry
        return {*f"{entry.title} {entry.tags} {entry.notes}".split(), *terms_in(self.read[post.pk])}

    def _sentence(self, resource: int, ground: Ground) -> str:
        if ground in self.quotes:
            return _("It says: “%s”") % self.quotes[ground]
        if ground.path:
            return paths.reason(
                ground, self._anchor(ground), item_is_article=not self._cited(ground, resource)
            )
        owner = self.posts[ground.posts[0]].owner
        facts = {
            "person": owner,
            "words": _quoted(ground.words),
            "concepts": _quoted(ground.concepts),
            "tag": self.labels.get((ground.posts[0 if ground.causes else -1], ground.tag or 0)),
            "causes": _quoted(
                self.labels[pair] for pair in zip(ground.posts[1:], ground.causes, strict=False)
            ),
            "anchor": self._anchor(ground),
            "activity": self.activities.get((ground.posts[0], ground.activity or 0)),
            "savers": self.faces[resource].savers,
        }
        return self._template(ground, owner, self.faces[resource].savers) % facts

    def _template(self, ground: Ground, owner: User, savers: int) -> str:
        if ground.anchor is None and ground.link in _FOR_A_TOPIC:
            return str(_FOR_A_TOPIC[ground.link])
        if ground.link == Link.WORDS:
            return ngettext(
                "Shares the word %(words)s with %(anchor)s.",
                "Shares the words %(words)s with %(anchor)s.",
                len(ground.words),
            )
        if ground.link == Link.CONCEPTS:
            return ngettext(
                "Shares the concept %(concepts)s with %(anchor)s.",
                "Shares the concepts %(concepts)s with %(anchor)s.",
                len(ground.concepts),
            )
        if ground.link == Link.FEATURED:
            return str(_FEATURED[self.posts[ground.posts[0]].featured])
        if ground.link == Link.POPULAR and savers > 1:
            return _("Saved by %(savers)d people.")
        if ground.link == Link.POPULAR:
            return _("From the catalogue.") if owner.is_catalogue else _("Shared by %(person)s.")
        return str(_SENTENCES[ground.link])

    def _anchor(self, ground: Ground) -> str:
        if ground.anchor is None:
            return ""
        title = Truncator(str(self.faces[ground.anchor].post)).chars(_TITLE_LENGTH)
        return str(_ANCHORS[ground.role]) % {"title": title, "stars": ground.stars}


def _quoted(texts: Iterable[str]) -> str:
    return str(get_text_list([_("“%s”") % text for text in texts], _("and")))
