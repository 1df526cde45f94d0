from django import forms

from crokodil.library.search.syntax import MAX_QUERY


class ResultForm(forms.Form):
    """The search that found a link, if one did."""

    q = forms.CharField(required=False, max_length=MAX_QUERY)
