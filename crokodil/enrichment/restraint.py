"""Which requests the server holds back until a post's owner asks for them."""

from django.utils.translation import gettext as _

from crokodil.enrichment import robots
from crokodil.enrichment.download import DownloadError, Outcome
from crokodil.enrichment.hazards import Hazard, hazard_of
from crokodil.enrichment.models import Fetch


def check(url: str, is_redirect: bool, *, cause: str) -> None:
    """Raise DownloadError unless a fetch with this cause may request the address."""
    if cause == Fetch.Cause.ASKED:
        return
    if reason := _objection(hazard_of(url), is_redirect):
        raise DownloadError(reason, Outcome.HELD)
    if cause != Fetch.Cause.SAVED:
        robots.check(url)


def _objection(hazard: Hazard | None, is_redirect: bool) -> str:
    if hazard is None or (is_redirect and hazard == Hazard.SIGNATURE):
        return ""
    if is_redirect:
        return _("The link leads on to one that may do something or work only once.")
    if hazard == Hazard.ACTION:
        return _("Opening this link may do something, such as unsubscribe you or confirm a change.")
    return _("This link seems to hold a secret code, and may work only once.")
