from django.apps import AppConfig
from django.utils.translation import gettext_lazy as _


class LtiConfig(AppConfig):
    name = "crokodil.lti"
    verbose_name = _("LMS connections (LTI)")
