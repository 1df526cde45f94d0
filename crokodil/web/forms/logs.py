from django import forms
from django.conf import settings
from django.utils.text import format_lazy
from django.utils.translation import gettext_lazy as _

from crokodil.accounts.zones import zone_choices
from crokodil.lms.importer import clean_site
from crokodil.lms.xapi.courses import clean_course
from crokodil.web.forms.base import LongSelect, file_input


class LogForm(forms.Form):
    file = forms.FileField(
        label=_("Log file"),
        widget=file_input(settings.IMPORT_LIMIT),
        help_text=format_lazy(
            _("In Moodle, open the course’s Reports › Logs and download CSV or Excel. Up to {} MB."),
            settings.IMPORT_LIMIT >> 20,
        ),
    )
    time_zone = forms.ChoiceField(
        label=_("Time zone"),
        choices=zone_choices,
        widget=LongSelect,
        help_text=_("The file does not say. Choose the one in which Moodle shows you times."),
    )
    site = forms.CharField(
        label=_("Moodle’s address (optional)"),
        required=False,
        max_length=500,
        widget=forms.TextInput({"inputmode": "url", "placeholder": "https://moodle.example.edu"}),
        help_text=_("With it, the material that this import adds links to its page in Moodle."),
    )

    def clean_site(self) -> str:
        return clean_site(self.cleaned_data["site"])


class CourseForm(forms.Form):
    course = forms.CharField(
        label=_("The course’s address"),
        required=False,
        max_length=500,
        widget=forms.TextInput(
            {"inputmode": "url", "placeholder": "https://moodle.example.edu/course/view.php?id=12"}
        ),
        help_text=_(
            "Open this class’s course in Moodle, and copy the address from the browser. Only this course is "
            "taken. You can leave it empty for another system that reports on this class alone."
        ),
    )

    def clean_course(self) -> str:
        return clean_course(self.cleaned_data["course"])


class OrderForm(forms.Form):
    first = forms.ChoiceField(
        choices=[("day", "day"), ("month", "month")],
        error_messages={"required": _("Choose one of the two readings.")},
    )
