"""Signing in as people do, through the form."""

from django.contrib.auth import SESSION_KEY
from django.test import Client
from django.urls import reverse

from crokodil.accounts.models import User

PASSWORD = "a long enough one"


def sign_in(browser, username, password):
    return browser.post(reverse("account_login"), {"login": username, "password": password}, follow=True)


def signed_in_as(username, password):
    """The account that these open, if any."""
    browser = Client()
    sign_in(browser, username, password)
    return User.objects.filter(pk=browser.session.get(SESSION_KEY)).first()


def choose(browser, password, **more):
    """Answer the page that asks for a password of one's own."""
    fields = {"password1": password, "password2": password, **more}
    return browser.post(reverse("password_choose"), fields, follow=True)
