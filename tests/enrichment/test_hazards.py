"""Addresses that act or hold a secret, and pages that are only about such things."""

import pytest

from crokodil.enrichment.hazards import hazard_of
from tests.timing import quickly

CODE = "9f8A7c6E5d4B3a2F1e0D"
HAZARDS = f"""
    /unsubscribe /lists/un-subscribe.php?u=1 /en/opt-out /Logout.aspx /users/sign_out /?unsubscribe=1
    /index.php?title=Special:UserLogout&action=logout /wp-login.php?action=rp&key={CODE}
    /news/unsubscribe/{CODE}
    /confirm /app/confirm/{CODE} /app/verify-email /accounts/password/reset/MQ/set /app/resetPassword
    /posts/12/delete /admin?do=delete&id=3 /shop/cancel?order=5 /unsubscribe-{CODE} /invite/{CODE}
    /login/magic-link /auth/callback?code=123456 /login/{CODE} /secret/{CODE} /signin?id={CODE}
    /newsletter/abmelden /de/newsletter-abbestellen /konto/l%C3%B6schen /de/passwort-zuruecksetzen
    /de/anmeldung-bestätigen?id=4 /?aktion=austragen /de/Bestaetigung/{CODE} /a?aktivierungscode=12
    /a?token=x /a?access_token=1 /a?api_key=1 /a?key={CODE} /a?otp=123456 /a?sesskey=ab /a?oobCode=1
    /a?X-Amz-Signature=1 /a?sv=1&sig=1 /a?x=eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0.abc /wiki/A?token=x
    https://unsubscribe.sea.example/ https://onetimesecret.com/secret/abc
"""
PAGES = f"""
    / /login /how-to-unsubscribe-from-newsletters /the-great-reset /2024/05/confirmation-bias /sql/delete
    /help/reset-password /blog/logout /dictionary/unsubscribe /rechtschreibung/abmelden /tags/opt-out
    /search?q=unsubscribe /a?title=Reset /a?code=DE /a?key=C-major /a?pageToken={CODE} /a#token={CODE}
    /document/d/{CODE}/edit /watch?v=Ab3dE6gH9jK&t=30 /a?utm_campaign=unsubscribe&fbclid={CODE} /users/12/ana
    /questions/123/delete /newsletter/2024/tides /a?keyword=password /a?signal=1 /a?author=7 /secret
    /docs/Web/JavaScript/Reference/Operators/delete /tokens-and-types /signature-of-a-function
    https://en.wikipedia.org/wiki/Password_reset https://de.wikipedia.org/wiki/Abmeldung
    https://en.wikipedia.org/w/index.php?title=Logout&action=history https://support.sea.example/reset-password
    https://reset.org/ https://git-scm.com/docs/git-reset https://verify.sea.example/story
"""


def address(given):
    return f"https://sea.example{given}" if given.startswith("/") else given


def test_actions_and_secrets_are_told_in_english_and_german():
    assert [given for given in HAZARDS.split() if not hazard_of(address(given))] == []


def test_pages_about_them_are_ordinary():
    assert [given for given in PAGES.split() if hazard_of(address(given))] == []


@pytest.mark.parametrize("piece", ["a", "1", "me", "email", "a.", "/onetime", "?k=", "eyJ"])
def test_no_address_takes_long(piece):
    with quickly():
        hazard_of(address(f"/{piece * (8000 // len(piece))}!"))
