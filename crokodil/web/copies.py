from django.contrib import messages
from django.http import HttpRequest
from django.utils.translation import gettext as _

from crokodil.teaching.copying import ClassCopy
from crokodil.web.http import confirm


def report_copy(request: HttpRequest, copy: ClassCopy) -> None:
    """Tell a teacher what was copied for their new class, and what was not."""
    message = _("The activities and starter links of “%s” were copied, without its learners or their work.")
    confirm(request, message % copy.source)
    for remark in dict.fromkeys(copy.remarks):
        messages.info(request, remark)
