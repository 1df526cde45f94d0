from django import forms

from crokodil.knowledge.models import Removal


class RemovalForm(forms.Form):
    title = forms.CharField(max_length=Removal.MAX_TITLE)
    resource = forms.IntegerField(required=False, min_value=1)
