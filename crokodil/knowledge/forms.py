"""The choice of services, as the set-up page and the admin site offer it."""

import os
from collections.abc import Iterator
from typing import Any

from django import forms
from django.conf import settings
from django.db import transaction
from django.utils.translation import gettext_lazy as _

from crokodil.core.editing import EditFormMixin
from crokodil.knowledge import building
from crokodil.knowledge.connections import begin_test
from crokodil.knowledge.models import Consultation, ModelDownload, PackBuild, Services
from crokodil.knowledge.outside import is_address
from recommender.sources.dumps import SIMPLE_ENGLISH

_SECTIONS = {
    "use_text_model": ["text_model"],
    "build_pack": ["dump", "vectors"],
    "use_endpoint": ["endpoint_url"],
    "use_spotlight": ["spotlight_url"],
    "use_wikifier": ["wikifier_url", "wikifier_key"],
}
_ADDRESSES = {
    "use_endpoint": "endpoint_url",
    "use_spotlight": "spotlight_url",
    "use_wikifier": "wikifier_url",
}


class ServicesForm(forms.ModelForm):
    build_pack = forms.BooleanField(
        label=_("Build a knowledge pack from Wikipedia"),
        required=False,
        help_text=_(
            "It finds the concepts in what is saved, and lets rounds go on to related articles. "
            "The articles are not filtered for age; an admin can remove any. The dump is downloaded once, "
            "and its server receives only that request. Building runs in the background, "
            "and needs about 1 GB of memory and 3 GB of disk."
        ),
    )
    dump = forms.CharField(
        label=_("Wikipedia dump"),
        required=False,
        max_length=1000,
        help_text=_(
            "Simple English Wikipedia, unless you give the address of another pages-articles dump, "
            "or the path of one on the server."
        ),
    )

    class Meta:
        model = Services
        fields = [
            *("use_endpoint", "endpoint_url", "use_spotlight", "spotlight_url"),
            *("use_wikifier", "wikifier_url", "wikifier_key", "contact"),
        ]
        help_texts = {
            "use_endpoint": _(
                "Rounds also follow links that the pack lacks. DBpedia receives the topics that are typed, "
                "and the names of the concepts that a round sets out from. It is never told who asked, "
                "or the concepts of uploads and private posts."
            ),
            "use_spotlight": _(
                "Spotlight receives the text of the web pages that people share. "
                "It never receives uploads, notes, or pages that are saved privately."
            ),
            "use_wikifier": _("Wikifier receives the same as Spotlight, and your key."),
            "wikifier_key": _("You get one by registering at wikifier.org."),
            "contact": _(
                "Optional. It is sent to each of these, and Wikimedia asks for one with a download."
            ),
        }

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        kwargs["instance"] = Services.current()
        super().__init__(*args, **kwargs)
        self.initial.setdefault("dump", PackBuild.current().dump or SIMPLE_ENGLISH)
        for name in _ADDRESSES.values():
            self.fields[name].required = False
        self.fields["wikifier_key"].widget = forms.PasswordInput({"autocomplete": "off"}, render_value=True)

    def clean(self) -> dict[str, Any]:
        given = self.cleaned_data
        for switch, name in _ADDRESSES.items():
            given[name] = given.get(name) or Services._meta.get_field(name).get_default()  # type: ignore[union-attr]
            if given.get(switch) and not is_address(given[name]):
                self.add_error(name, _("That is not a web address. One starts with https://."))
        given["dump"] = given.get("dump") or SIMPLE_ENGLISH
        if given.get("build_pack") and not is_address(given["dump"]) and not _is_file(given["dump"]):
            self.add_error(
                "dump", _("That is neither a web address nor the whole path of a file on the server.")
            )
        if given.get("use_wikifier") and not given.get("wikifier_key"):
            self.add_error("wikifier_key", _("Wikifier needs a key."))
        return given

    def sections(self) -> Iterator[tuple[forms.BoundField, list[forms.BoundField]]]:
        """Each tick box, with the fields that matter only if it is ticked."""
        for switch, details in _SECTIONS.items():
            if switch in self.fields:
                yield self[switch], [self[name] for name in details if name in self.fields]

    def test(self) -> None:
        """Begin trying what has been entered, which must be valid."""
        given = self.cleaned_data
        begin_test(
            {name: given[name] for name in ServicesForm.Meta.fields},
            given["dump"] if given["build_pack"] else "",
        )

    @transaction.atomic
    def apply(self) -> None:
        Services.locked()
        self.instance.save(update_fields=self._meta.fields)
        if self.cleaned_data["build_pack"]:
            building.request_build(self.cleaned_data["dump"], self.cleaned_data.get("vectors") or "built-in")
        self.test()


class AdminServicesForm(EditFormMixin, ServicesForm):
    vectors = forms.ChoiceField(
        label=_("Concept vectors"),
        required=False,
        choices=[("built-in", _("Built-in, fast")), ("wikipedia2vec", _("Trained with Wikipedia2Vec, slow"))],
    )

    class Meta(ServicesForm.Meta):
        fields = ["use_text_model", "text_model", *ServicesForm.Meta.fields]
        help_texts = ServicesForm.Meta.help_texts | {
            "use_text_model": _("The model is downloaded once, and runs on this machine. No text leaves it."),
            "text_model": _(
                "The name of an ONNX sentence model on huggingface.co, or the whole path of its folder. "
                "After a change, all posts are read again in the background."
            ),
        }

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["text_model"].widget.attrs["placeholder"] = settings.TEXT_MODEL

    def apply(self) -> None:
        super().apply()
        for chore in (ModelDownload, Consultation):  # So that what failed is tried again now.
            chore.objects.update(error="")


def _is_file(path: str) -> bool:
    return os.path.isabs(path) and os.path.isfile(path)  # noqa: PTH113, PTH117 (these never raise)
