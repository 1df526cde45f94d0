"""An address does not tell others who saved it."""

import json
from unittest import mock
from urllib.parse import quote

import pytest
from django.core.exceptions import ValidationError
from django.core.files.uploadedfile import SimpleUploadedFile

from crokodil.core.jobs import run_unfinished
from crokodil.exchange.imports import confirm_import, queue_import
from crokodil.feeds.items import web_address
from crokodil.library import wrappers
from crokodil.library.activities import add_activity
from crokodil.library.drafts import Draft
from crokodil.library.links import clean_url
from crokodil.library.models import Post, Resource
from crokodil.teaching.comments import add_comment
from tests.exchange.helpers import bookmarks, export, import_file, link

PAGE = "https://sea.example/tides?id=7&q=a+b%26c#top"
INSIDE = quote(PAGE, safe="")
DATA = "data=05%7C02%7Cmara.l%40school.example%7Cabc&reserved=0"


def safelink(url, at="eur01.safelinks.protection.outlook.com/"):
    return f"https://{at}?url={quote(url, safe='')}&{DATA}"


def as_before():
    """Links are stored as they come meanwhile, as 0.1.0 stored them."""
    return mock.patch.multiple(wrappers, anonymous=str, unwrapped=str)


@pytest.mark.parametrize(
    "wrapped",
    [
        safelink(PAGE),
        safelink(PAGE).removeprefix("https://"),
        safelink(PAGE).replace("&", "&amp;"),
        safelink(PAGE.removesuffix("#top")) + "#top",
        safelink(PAGE, "EUR01.SafeLinks.Protection.Outlook.com.:443"),
        safelink(PAGE, "nam02.safelinks.protection.outlook.com/ap/t-59584e83/"),
        safelink(PAGE, "usg01.safelinks.protection.office365.us/"),
        safelink(PAGE, "chn01.safelinks.protection.partner.outlook.cn/"),
        safelink(PAGE, "statics.teams.cdn.office.net/evergreen-assets/safelinks/1/atp-safelinks.html"),
        safelink(
            PAGE, "teams.public.onecdn.static.microsoft/evergreen-assets/safelinks/2/atp-safelinks.html"
        ),
        safelink(PAGE, "statics.gov.teams.microsoft.us/evergreen-assets/safelinks/1/atp-safelinks.html"),
        safelink(safelink(f"https://www.google.de/url?sa=D&q={INSIDE}&usg=AOv")),
        safelink(PAGE.replace("//", "//mara:secret@")),
        f"https://eur01.safelinks.protection.outlook.com/?{DATA}&amp;url={INSIDE}",
        f"https://www.google.co.uk/url?q=tides&url={INSIDE}",
        f"https://urldefense.proofpoint.com/v1/url?u={INSIDE}&k=abc",
        f"https://urldefense.proofpoint.com/v2/url?u={INSIDE.replace('%2F', '_').replace('%', '-')}&r=abc",
        "https://urldefense.com/v3/__https://sea.example/tides?id=7&q=a*b*26c*top__;KyUj!!Ab!cD$",
        "https://urldefense.us/v3/__https:/sea.example/tides?id=7&q=a*b**Bc*top__;KyUyNiM!!Ab!cD$",
        f"https://linkprotect.cudasvc.com/url?a={INSIDE}&c=E,1,abc",
        f"https://secure-web.cisco.com/1aB-c/{INSIDE}",
        f"https://deref-gmx.net/mail/client/aB3/dereferrer/?redirectUrl={INSIDE}",
        f"https://l.facebook.com/l.php?u={INSIDE}&h=AT0",
    ],
)
def test_a_wrapper_gives_way_to_the_address_inside(wrapped):
    assert clean_url(wrapped) == PAGE


@pytest.mark.parametrize(
    ("given", "stored"),
    [
        ("/a?utm_source=x&email=mara%40school.example&id=2", "/a?utm_source=x&id=2"),
        ("/a?subscriber_email=mara+news@school.example#top", "/a#top"),
        ("/a?e=bWFyYUBzY2hvb2wuZXhhbXBsZQ", "/a"),
        ("/a?utm_term=mara%2540school.example", "/a"),
        ("/search?q=tides&login_hint=mara@school.example", "/search?q=tides"),
        ("/a;jsessionid=0A1B2C?id=2&PHPSESSID=0a1b2c", "/a?id=2"),
        (f"/out?to={quote(safelink(PAGE), safe='')}&n=1", f"/out?to={INSIDE}&n=1"),
        ("/a#access_token=0a1b2c", "/a"),
        ("/#/a?email=mara@school.example&id=2", "/#/a?id=2"),
    ],
)
def test_what_names_the_saver_is_left_out(given, stored):
    assert clean_url(f"https://sea.example{given}") == f"https://sea.example{stored}"


@pytest.mark.parametrize(
    "url",
    [
        "https://sea.example/a?id=1&utm_source=x&fbclid=y&&e=5&email=&mail=yes",
        "https://sea.example/staff?email=prof@sea.example",
        "https://sea.example/archive?list=tides@lists.example&q=mara@school.example",
        "https://sea.example/a?",
        f"https://validator.example/url?url={INSIDE}",
        f"https://safelinks.protection.outlook.com.sea.example/?url={INSIDE}",
        f"https://www.google.com/search?q={INSIDE}",
        "https://www.google.com/url?q=tides",
        f"https://web.archive.org/web/2020/{PAGE}",
    ],
)
def test_any_other_address_stays_as_it_was_saved(url):
    assert (clean_url(url), Draft.of(url, note=f"See {url} now").note) == (url, f"See {url} now")


def test_a_wrapper_cannot_smuggle_a_script_and_a_broken_one_names_nobody():
    with pytest.raises(ValidationError, match="“javascript:”"):
        clean_url(safelink("javascript:alert(1)"))
    assert clean_url(safelink("")) == "https://eur01.safelinks.protection.outlook.com/"


def test_links_in_words_are_unwrapped_and_the_words_stay():
    wrapped = safelink(PAGE)
    draft = Draft.of(
        wrapped,
        title=wrapped.removeprefix("https://"),
        note=f"See ({wrapped}), [this]({wrapped}) and https://u:pw@e.org/a.\nAsk ben@school.example!",
        text=f"Log in as https://user:password@e.org or read <{wrapped}>",
    )

    assert draft.title == PAGE
    assert draft.note == f"See ({PAGE}), [this]({PAGE}) and https://e.org/a.\nAsk ben@school.example!"
    assert draft.text == f"Log in as https://user:password@e.org or read <{PAGE}>"


def by_form(school, url):
    school.browser(school.ana).post("/posts/new/", {"url": url, "title": url, "audience": "everyone"})


def by_pasting(school, url):
    school.browser(school.ana).post("/posts/new/many/", {"links": f"Look: {url}", "audience": "everyone"})


def by_api(school, url):
    school.api(school.ana).post("/api/v1/posts/", {"url": url, "note": url, "audience": "everyone"})


def by_editing(school, url):
    post = school.post(school.ana, url=PAGE, audience="everyone")
    school.api(school.ana).patch(f"/api/v1/posts/{post.pk}/", {"url": url, "title": url, "note": url})


def by_import(school, url):
    import_file(school.ana, bookmarks(link(url, url) + f"<DD>{url}"), "everyone")


def by_an_import_that_waited_through_the_upgrade(school, url):
    job = queue_import(owner=school.ana, file=SimpleUploadedFile("a.html", bookmarks(link(url, url))))
    run_unfinished()
    job.refresh_from_db()
    as_staged_by_0_1_0 = ["Link", [url, url.partition("//")[2], url, url, url], [], None, None, [], None]
    with job.file.open("w") as staged:
        print(json.dumps(as_staged_by_0_1_0), file=staged)
    confirm_import(job, audience="everyone")
    run_unfinished()


@pytest.mark.parametrize(
    "save", [by_form, by_pasting, by_api, by_editing, by_import, by_an_import_that_waited_through_the_upgrade]
)
def test_however_a_safelink_is_saved_nobody_learns_whose_it_was(school, save):
    plain = school.post(school.ben, url=PAGE)

    save(school, safelink(PAGE))

    post = Post.objects.get(owner=school.ana)
    assert (post.url, post.resource, Resource.objects.count()) == (PAGE, plain.resource, 1)
    assert (len(school.found(school.dee, "tides")), school.found(school.dee, "school")) == (1, [])
    assert "mara" not in json.dumps(export(school.ana))
    assert "mara" not in school.browser(school.dee).get(post.get_absolute_url()).text


def test_a_safelink_that_is_shared_from_a_phone_leads_to_the_earlier_post(school):
    post = school.post(school.ana, url=PAGE)

    answer = school.browser(school.ana).get("/posts/new/", {"text": f"Look {safelink(PAGE)}"})

    assert answer.url == f"/posts/{post.pk}/edit/"


def test_a_feeds_links_are_unwrapped():
    assert web_address(safelink(PAGE)) == PAGE


def test_links_in_descriptions_and_comments_are_unwrapped(school):
    group = school.klass(school.ana)
    activity = add_activity(user=school.tess, name="Sea", parent=group.root, description=safelink(PAGE))
    comment = add_comment(
        author=school.tess, post=school.post(school.ana, into=[activity]), text=safelink(PAGE)
    )

    assert (activity.description, comment.text) == (PAGE, PAGE)
