import re
from typing import Any

from django import forms
from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from crokodil.feeds.models import Subscription
from crokodil.feeds.readers import oai
from crokodil.library import links
from crokodil.library.tags import parse_tags

MAX_TAGS = 20


class SubscriptionForm(forms.ModelForm):
    def clean_address(self) -> str:
        address = re.sub("^feed:(?://|(?=http))", "", self.cleaned_data["address"])
        if links.is_file(address):
            raise ValidationError(_("That is not a web address. One looks like https://example.org/page."))
        return links.clean_url(address)

    def clean_tags(self) -> str:
        if len(parse_tags(self.cleaned_data["tags"])) > MAX_TAGS:
            raise ValidationError(_("A subscription can have at most %d tags.") % MAX_TAGS)
        return str(self.cleaned_data["tags"])

    def clean_prefix(self) -> str:
        prefix: str = self.cleaned_data["prefix"]
        return prefix if not prefix or prefix.startswith("/") else links.clean_url(prefix)

    def clean(self) -> dict[str, Any]:
        data = self.cleaned_data
        if {"address", "oai_set", "prefix"} <= data.keys():
            arguments = oai.arguments_in(data["address"])
            if "verb" in arguments and "address" in self.changed_data:
                data["oai_set"] = data["oai_set"] or arguments.get("set", "")
            self._check_new(data)
        return data

    def _check_new(self, data: dict[str, Any]) -> None:
        alike = Subscription.objects.filter(oai_set=data["oai_set"], prefix=data["prefix"])
        for other in alike.exclude(pk=self.instance.pk):
            if links.match_key(other.address) == links.match_key(data["address"]):
                self.add_error("address", _("The catalogue already subscribes to this, as “%s”.") % other)
                return


class UnsubscribeForm(forms.Form):
    links = forms.ChoiceField(
        label=gettext_lazy("What should become of the links?"),
        widget=forms.RadioSelect,
        choices=[
            ("keep", gettext_lazy("Keep them in the catalogue")),
            ("remove", gettext_lazy("Remove them from the catalogue")),
        ],
    )
