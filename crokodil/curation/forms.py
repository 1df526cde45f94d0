from collections.abc import Callable, Iterable, Iterator
from typing import Any, TypeVar

from django import forms
from django.core.exceptions import ValidationError
from django.utils.text import Truncator, format_lazy
from django.utils.translation import gettext_lazy as _

from crokodil.core.editing import EditFormMixin
from crokodil.curation import catalogue
from crokodil.exchange.formats.link_list import titled_links
from crokodil.library.domains import clean_domain
from crokodil.library.drafts import Draft
from crokodil.library.links import clean_url, match_key
from crokodil.library.models import Post, TagType
from crokodil.library.tags import format_tags, parse_tags, tags_of

T = TypeVar("T")

MAX_LINES = 1000
_ERRORS_SHOWN = 10
_WIDE = {"class": "vLargeTextField"}


def _lines_field(label: Any, help_text: Any, *, required: bool = False) -> forms.CharField:
    hint = format_lazy("{} {}", help_text, format_lazy(_("One on each line, {} at most."), MAX_LINES))
    widget = forms.Textarea(_WIDE | {"rows": 6})
    return forms.CharField(label=label, help_text=hint, required=required, widget=widget, strip=False)


def _each_line(text: str, read: Callable[[str], T]) -> list[T]:
    lines = [(number, line.strip()) for number, line in enumerate(text.splitlines(), 1) if line.strip()]
    if len(lines) > MAX_LINES:
        raise ValidationError(_("That is more than %d lines.") % MAX_LINES)
    found, errors = [], []
    for number, line in lines:
        try:
            found.append(read(line))
        except ValidationError as error:
            said = {"number": number, "line": Truncator(line).chars(60), "error": " ".join(error.messages)}
            errors.append(_("Line %(number)d, “%(line)s”: %(error)s") % said)
    if errors:
        raise ValidationError(errors[:_ERRORS_SHOWN])
    return found


class RulingForm(forms.Form):
    links = _lines_field(
        _("Links"), _("Each stands for that page alone, whether or not anybody has saved it.")
    )
    domains = _lines_field(_("Domains"), _("Such as example.org, which includes news.example.org."))

    def clean_links(self) -> list[str]:
        return _each_line(self.cleaned_data["links"], lambda line: match_key(clean_url(line)))

    def clean_domains(self) -> list[str]:
        return _each_line(self.cleaned_data["domains"], clean_domain)

    def clean(self) -> None:
        if not self.errors and not any(self.cleaned_data.values()):
            raise ValidationError(_("Give at least one link or domain."))


class RetypeForm(forms.Form):
    type = forms.TypedChoiceField(
        label=_("New type"), choices=[("", "---"), *TagType.choices], coerce=TagType
    )


class PasteForm(forms.Form):
    links = _lines_field(_("Links"), _("Words beside a link become its title."), required=True)
    tags = forms.CharField(label=_("Tags for all of them"), required=False, widget=forms.TextInput(_WIDE))

    def clean_links(self) -> list[Draft]:
        return [draft for drafts in _each_line(self.cleaned_data["links"], _drafts_in) for draft in drafts]

    def clean_tags(self) -> object:
        return Draft.of("https://example.org", tags=parse_tags(self.cleaned_data["tags"])).tags

    def drafts(self) -> list[Draft]:
        return [draft._replace(tags=self.cleaned_data["tags"]) for draft in self.cleaned_data["links"]]


def _drafts_in(line: str) -> list[Draft]:
    return [_web_draft(url, title=title) for url, title in (titled_links(line) or {line: ""}).items()]


def _web_draft(url: str, **parts: Any) -> Draft:
    if url.startswith("/"):
        raise ValidationError(_("That is not a web address. One looks like https://example.org/page."))
    return Draft.of(url, **parts)


class FileForm(forms.Form):
    file = forms.FileField(
        label=_("File"),
        help_text=_("A catalogue file, or any other that can be imported. You see what it holds first."),
    )


class EntryForm(EditFormMixin, forms.Form):
    url = forms.CharField(label=_("Address"), widget=forms.TextInput(_WIDE))
    title = forms.CharField(label=_("Title"), required=False, widget=forms.TextInput(_WIDE))
    note = forms.CharField(label=_("Note"), required=False, widget=forms.Textarea(_WIDE | {"rows": 4}))
    tags = forms.CharField(label=_("Tags"), required=False, widget=forms.TextInput(_WIDE))

    def __init__(self, data: Any, post: Post) -> None:
        initial = {
            "url": post.url,
            "title": post.title,
            "note": post.note,
            "tags": format_tags(tags_of(post)),
        }
        super().__init__(data, initial=initial)

    def draft(self) -> Draft:
        given = self.cleaned_data
        return Draft.of(
            given["url"], title=given["title"], note=given["note"], tags=parse_tags(given["tags"])
        )


class AddressesForm(forms.Form):
    """A new address for each of some catalogue entries. An empty field leaves its entry alone."""

    def __init__(self, data: Any, posts: Iterable[Post]) -> None:
        super().__init__(data)
        self._posts = {f"url_{post.pk}": post for post in posts}
        for name, post in self._posts.items():
            self.fields[name] = forms.CharField(
                label=str(post), help_text=post.url, required=False, widget=forms.TextInput(_WIDE)
            )

    def clean(self) -> None:
        for name, post, url in list(self._given()):
            try:
                catalogue.check_free(post, _web_draft(url))
            except ValidationError as error:
                self.add_error(name, error)

    def addresses(self) -> dict[int, str]:
        return {post.pk: url for _name, post, url in self._given()}

    def _given(self) -> Iterator[tuple[str, Post, str]]:
        return ((name, self._posts[name], url) for name, url in self.cleaned_data.items() if url)
