"""What is known of a link while its form is being filled in."""

from dataclasses import dataclass

from django.db.models.functions import Left

from crokodil.accounts.models import User
from crokodil.library.drafts import Draft
from crokodil.library.identities import resource_at
from crokodil.library.links import is_placeholder, readable_path
from crokodil.library.models import PostText
from crokodil.recommendations.corpus.viewpoints import recommender_for
from recommender.suggestions.saving import Saving

_READ = 2000  # Characters of each text.


@dataclass(frozen=True)
class Unsaved:
    viewer: User
    draft: Draft
    saving: Saving
    full_text: str
    """The start of what was fetched or imported for the viewer's own post, if they have one."""

    @classmethod
    def of(cls, viewer: User, draft: Draft) -> "Unsaved":
        resource = resource_at(draft.key)
        own = viewer.posts.live().filter(resource=resource)
        texts = PostText.objects.filter(post__in=own).order_by("origin")
        path = "" if is_placeholder(draft.url) else readable_path(draft.url)
        parts = [draft.title, draft.note, path, *own.values_list("description", flat=True)]
        text = "\n".join(part[:_READ] for part in parts)
        saving = Saving(recommender_for(viewer), viewer.pk, resource, text)
        return cls(viewer, draft, saving, "\n".join(texts.values_list(Left("text", _READ), flat=True)))
