"""No page, CSV or admin list of a teacher or an admin holds what a learner keeps to themselves.

That is private posts, unshared activities, searches that were taken back, and what was only typed.

Every such string has SECRET in it, followed by where it is from. Pages are found by following links, from
the URL configuration and from the admin site's registry, so one that is added later is looked at too.
"""

import re
from collections import deque
from html import unescape
from types import SimpleNamespace
from urllib.parse import parse_qs, urljoin, urlsplit

import pytest
from django.contrib import admin
from django.core.cache import caches
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import NoReverseMatch, Resolver404, get_resolver, resolve, reverse
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from crokodil.enrichment.models import Fetch
from crokodil.exchange.imports import confirm_import, queue_import
from crokodil.library.activities import add_activity
from crokodil.library.groups import create_group
from crokodil.library.models import Post
from crokodil.library.posts import delete_post
from crokodil.teaching import alerts
from crokodil.teaching.comments import add_comment
from crokodil.usage import relations
from crokodil.usage.actions import record_open
from tests.school import rolled_back
from tests.teaching.test_searches import Pupil, wait

SECRET, SHARED = "zqxv", "wjkp"
STEM = SECRET[:-1]
"""What is searched for, since a page repeats its search."""
PARTS = ["address", "title", "note", "tag", "text", "file", "activity"]
FATES = ["private", "unfiled", "filed alone", "no friends", "made private", "deleted", "on a shared link"]
ENDINGS = ["never sent", "just for me", "taken back"]

# Every fate in any order, each with an owner and whether its link is dead. Some are, and some are not.
lives = (
    st.permutations(FATES)
    .flatmap(
        lambda fates: st.tuples(
            *(st.tuples(st.just(fate), st.sampled_from(["ben", "dee"]), st.booleans()) for fate in fates)
        )
    )
    .filter(lambda life: len({is_dead for _fate, _owner, is_dead in life}) == 2)
)


class Lesson:
    """A class whose teacher is also the site's admin, as on most small sites."""

    def __init__(self, school):
        caches["default"].clear()
        self.school, self.teacher = school, school.user("tess", teacher=True, admin=True)
        self.group = school.klass(school.ana, school.ben, school.dee)
        self.activity = add_activity(user=self.teacher, name=f"{SHARED}activity", parent=self.group.root)
        self.browser = school.browser(self.teacher)
        self.shared = self.save(school.ana, SHARED, 0, into=[self.activity])
        school.upload(school.ana, f"{SHARED}file.txt", b"Lava", into=[self.activity])

    def save(self, owner, mark, number, **fields):
        words = {part: f"lava {mark}{part}" for part in ("title", "note", "text")}
        fields = {"url": f"https://{mark}address.org/{number}", "tags": f"lava, {mark}tag", **words, **fields}
        post = self.school.post(owner, **fields)
        record_open(user=owner, resource=post.resource_id, activity=self.activity)
        return post

    def keep_secret(self, number, fate, username, is_dead):
        school = self.school
        owner = getattr(school, username)
        own = add_activity(user=owner, name=f"{SECRET}activity {number}", description=f"{SECRET}description")
        alone = create_group(user=owner, name=f"Alone {number}").root
        places = [own, add_activity(user=owner, name=f"{SECRET}part", parent=alone)]
        fields = {
            "private": {"audience": "private", "into": [self.activity, own]},
            "unfiled": {},
            "filed alone": {"into": places},
            "no friends": {"audience": "friends"},
            "made private": {"audience": "everyone", "into": [self.activity]},
            "deleted": {"into": [self.activity]},
            "on a shared link": {"audience": "private", "url": self.shared.url},
        }[fate]
        post = self.save(owner, SECRET, number, **fields)
        Post.objects.filter(pk=post.pk).update(dead=is_dead)
        Fetch.objects.update_or_create(post=post, defaults={"host": post.site})
        if fate in ("made private", "deleted"):
            add_comment(author=self.teacher, post=post, text="Why this one?")
            self.group.hidings.create(resource=post.resource, owner=owner)
            self.tidy_in_the_admin_site(post)
            delete_post(post) if fate == "deleted" else school.edit(post, audience="private")
        school.post(owner, "Lava", into=[own, self.activity])

    def tidy_in_the_admin_site(self, post):
        form = {"title": post.title, "note": f"{post.note}.", "tags": f"{SECRET}tag", "audience": "activity"}
        self.browser.post(reverse("admin:library_post_change", args=[post.pk]), form, follow=True)
        post.refresh_from_db()

    def work_alone(self, learner):
        school = self.school
        school.upload(learner, f"{SECRET}file.txt", f"Lava {SECRET}text".encode(), audience="private")
        links = SimpleUploadedFile(f"{SECRET}import.txt", f"https://e.org/{SECRET}imported".encode())
        job = queue_import(owner=learner, file=links)
        school.work()
        job.refresh_from_db()
        confirm_import(job, audience="private")
        school.explore(learner, topic=f"lava {SECRET}topic")
        school.explore(learner, resource=learner.posts.live().first().resource_id)

    def search(self, learner, ending):
        """In the class's scope, as a browser does: typing with a slip, and then one of the `ENDINGS`."""
        pupil = Pupil(SimpleNamespace(school=self.school, root=self.group.root), learner)
        pupil.send(f"{SHARED}search")
        wait(hours=1)
        words = f"lava {SECRET}{ending.replace(' ', '')}"
        for typed, box in ((f"{SECRET}typing", "/go/preview/"), (words, "/library/")):
            pupil.reload(pupil.type(typed, box))
            wait(seconds=10)
        if ending != "never sent":
            pupil.send(words)
            pupil.send(f"{words} help")
        if ending == "just for me":
            pupil.choose_just_for_me(f"{words} help")
        elif ending == "taken back":
            pupil.browser.post(reverse("search_withdraw"), {"q": f"{words} help"})

    def settle(self):
        self.school.work()
        relations.refresh()
        alerts.check_all()


def admin_pages():
    """Each model's list and a search in it, and the pages of its first and last rows, listed or not."""
    for model, page in admin.site._registry.items():
        name = f"admin:{model._meta.app_label}_{model._meta.model_name}"
        yield reverse(f"{name}_changelist")
        if page.search_fields:
            yield reverse(f"{name}_changelist", query={"q": STEM})
        ids = list(model._base_manager.order_by("pk").values_list("pk", flat=True))
        for pk in {*ids[:1], *ids[-1:]}:
            yield reverse(f"{name}_change", args=[pk])
            if hasattr(model, "get_absolute_url"):
                yield reverse(f"{name}_history", args=[pk])
                yield reverse(f"{name}_delete", args=[pk])


def site_pages(lesson):
    """Each address that takes nothing, or the id of the class or of a secret thing that its path names."""
    post = Post.objects.filter(url__contains=SECRET, filings__activity__name__contains=SECRET).first()
    ids = {
        "classes": lesson.group.pk,
        "posts": post.pk,
        "resources": post.resource_id,
        "tags": post.taggings.get(label__contains=SECRET).tag_id,
        "activities": post.filings.filter(activity__name__contains=SECRET).first().activity_id,
        "people": post.owner_id,
    }
    for name in filter(lambda key: isinstance(key, str), get_resolver().reverse_dict):
        for arguments in ([], [0]):
            try:
                path = reverse(name, args=arguments)
            except NoReverseMatch:
                continue
            yield reverse(name, args=[ids.get(path.split("/")[1], 1)] * len(arguments))
    yield reverse("library", query={"scope": "all", "q": STEM})
    yield reverse("tag_complete", query={"q": STEM})


def crawl(browser, starts):
    """The text at these addresses, and at the first link of each shape that the site's pages lead to."""
    texts, waiting, shapes = {}, deque(dict.fromkeys(starts)), set()
    while waiting:
        response = browser.get(url := waiting.popleft())
        assert response.status_code < 500, url
        texts[url] = text = response.getvalue().decode(errors="replace").lower()
        if response.context and "cl" in response.context and STEM in url:
            assert response.context["cl"].result_count == 0, url
        if url.startswith("/admin/"):
            continue
        for link in re.findall(r'(?:href|hx-get)="([/?][^"#]*)', response.text if "<html" in text else ""):
            target = urljoin(url, unescape(link))
            if (shape := shape_of(target)) and shape not in shapes and target not in {*texts, *waiting}:
                shapes.add(shape)
                waiting.append(target)
    return texts


def shape_of(url):
    """Each page of a class has a shape of its own, and so has each of a page's tables."""
    parts = urlsplit(url)
    try:
        page = parts.path if parts.path.startswith("/classes/") else resolve(parts.path).view_name
    except Resolver404:
        return None
    return page, *parse_qs(parts.query).get("csv", [])


@pytest.mark.parametrize("worlds", [1, pytest.param(8, marks=pytest.mark.long)])
def test_no_page_of_a_teacher_or_admin_holds_a_secret(school, worlds):
    @settings(max_examples=worlds, phases=[Phase.generate])
    @given(life=lives, endings=st.permutations(ENDINGS))
    def holds(life, endings):
        with rolled_back():
            texts = pages_after(Lesson(school), life, endings)

        assert {url: re.findall(rf"{SECRET}\w*", text) for url, text in texts.items() if SECRET in text} == {}
        for area, parts in (("/admin/", PARTS), ("csv=", ["title", "activity", "search"])):
            seen = "".join(text for url, text in texts.items() if area in url)
            assert [part for part in parts if SHARED + part not in seen] == [], area

    holds()


def pages_after(lesson, life, endings):
    school = lesson.school
    for number, fate in enumerate(life, 1):
        lesson.keep_secret(number, *fate)
    lesson.work_alone(school.dee)
    for learner, ending in zip((school.ana, school.ben, school.dee), endings, strict=True):
        lesson.search(learner, ending)
    lesson.settle()
    duplicates = [reverse(f"admin:curation_{name}_duplicates") for name in ("link", "usedtag")]
    return crawl(lesson.browser, ["/admin/", *duplicates, *admin_pages(), *site_pages(lesson)])
