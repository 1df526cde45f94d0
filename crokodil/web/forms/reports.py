from django import forms
from django.utils.translation import gettext_lazy as _

from crokodil.curation.models import Report


class ReportForm(forms.Form):
    reason = forms.TypedChoiceField(
        label=_("What is wrong with it?"),
        choices=Report.Reason,
        coerce=Report.Reason,
        widget=forms.RadioSelect,
    )
    details = forms.CharField(
        label=_("Anything that the admins should know (optional)"),
        required=False,
        max_length=Report.MAX_DETAILS,
        widget=forms.Textarea({"rows": 3}),
    )
