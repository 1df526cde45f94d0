import pytest
from django.core.exceptions import ValidationError
from django.urls import reverse

from crokodil.core.jobs import run_unfinished
from crokodil.curation import catalogue, rulings
from crokodil.curation.merging import merge_links
from crokodil.curation.models import Review
from crokodil.enrichment import schedule
from crokodil.enrichment.models import Fetch
from crokodil.exchange.formats import read_entries
from crokodil.exchange.importer import Importer, Summary
from crokodil.library import classes
from crokodil.library.activities import add_activity
from crokodil.library.domains import clean_domain
from crokodil.library.drafts import Draft
from crokodil.library.models import Post, Ruling, Withdrawal
from crokodil.library.posts import delete_post
from crokodil.library.trash import restore_post
from crokodil.recommendations import lists
from crokodil.recommendations.corpus import snapshots
from crokodil.usage.actions import amend_post
from tests.people.test_privacy import told
from tests.school import notices, rolled_back, titles

BLOCK, FEATURE = Ruling.Kind.BLOCK, Ruling.Kind.FEATURE


@pytest.fixture
def block(root):
    return lambda *domains: rulings.rule(actor=root, kind=BLOCK, domains=list(map(clean_domain, domains)))


@pytest.fixture
def lift_all(root):
    return lambda kind=BLOCK: rulings.lift(actor=root, kind=kind, rulings=Ruling.objects.all())


def test_a_blocked_domain_is_gone_for_all_but_owners_until_it_is_unblocked(school, root, block, lift_all):
    klass, ana = school.klass(school.ana, school.ben), school.ana
    school.publish("Lava good")
    school.publish("Lava public", url="https://bad.org/1")
    own = school.post(school.ben, "Lava filed", url="https://bad.org/2", into=[klass.root])
    catalogue.add(actor=root, drafts=[Draft.of("https://bad.org/3", title="Lava curated")])
    snapshots.rebuild()
    current, api, browser = school.explore(ana, topic="lava"), school.api(ana), school.browser(ana)

    def seen():
        export = browser.get(reverse("export", args=["json"]), {"activity": klass.root.pk})
        return {
            "search": len(school.found(ana, "lava")),
            "api": len(api.get("/api/v1/posts/?q=lava").json()["results"]),
            "list": len(lists.for_you(ana)),
            "round": len(school.cards(current)),
            "export": b"".join(export.streaming_content).count(b"Lava filed"),
            "class": classes.posts_of(klass).count(),
        }

    before = seen()
    assert before == {"search": 4, "api": 4, "list": 4, "round": 4, "export": 1, "class": 1}

    assert block("bad.org").posts == 3
    assert seen() == {"search": 1, "api": 1, "list": 1, "round": 1, "export": 0, "class": 0}
    assert Post.objects.visible_to(school.ben).get(pk=own.pk).restriction == "blocked"
    snapshots.refresh()
    assert snapshots.current().posts == 1

    lift_all()
    assert seen() == before
    assert not Post.objects.exclude(restriction="", held_audience="").exists()


def test_owners_are_told_of_a_block_while_it_holds(school, block, lift_all):
    school.publish("Lava", url="https://bad.org/a")
    school.post(school.cy, "Ash")
    for number in range(12):
        school.post(school.ana, url=f"https://bad.org/{number}", audience="private")

    block("bad.org")

    assert told(school, school.dee) == ["An admin has blocked the link of “Lava”, so only you see that post."]
    assert "blocked" not in str(told(school, school.cy))
    assert "7 more of your posts" in str(told(school, school.ana))
    lift_all()
    assert told(school, school.dee) == []


def test_a_blocked_post_shapes_no_score(school, block):
    school.post(school.ana, "Lava", tags="rock")
    school.publish("Lava flows", tags="rock")
    school.publish("Granite", tags="rock, stone")

    def scores():
        return [(card.resource, round(card.score, 5)) for card in lists.for_you(school.ana)]

    with rolled_back():
        snapshots.rebuild()
        without = scores()
    school.publish("Lava granite", url="https://bad.org", tags="rock, stone")
    snapshots.rebuild()
    assert scores() != without

    block("bad.org")

    assert scores() == without


@pytest.mark.parametrize(
    "typed", ["bücher.example", "HTTPS://WWW.BÜCHER.Example.:8080/x", "*.xn--bcher-kva.example"]
)
def test_a_domain_is_blocked_however_it_is_written(school, block, typed):
    caught = [
        "bücher.example",
        "WWW.BÜCHER.EXAMPLE.:8443",
        "a.b.XN--BCHER-KVA.example..",
        "shop.\uff42ücher.example",
    ]
    spared = ["xbücher.example", "bücher.example.org", "e.org/xn--bcher-kva.example"]
    for host in caught + spared:
        school.publish(url=f"https://{host}/earlier")

    block(typed)
    later = "\n".join(f"https://{host}/later" for host in caught + spared)
    Importer(school.cy, "everyone").store(read_entries(later.encode()), Summary())

    assert Post.objects.count() == 14
    seen = Post.objects.visible_to(school.ana).values_list("url", flat=True)
    assert sorted(seen) == sorted(
        f"https://{host}/{when}" for host in spared for when in ("earlier", "later")
    )


@pytest.mark.parametrize(
    "typed", ["", "org", "www.org", "a b.org", "ftp://e.org", "e..org", "/files/x", "a." * 200]
)
def test_what_is_no_domain_is_refused(typed):
    with pytest.raises(ValidationError, match="not a domain"):
        clean_domain(typed)


def test_an_owner_cannot_share_a_blocked_link_but_their_choice_counts_later(school, block, lift_all):
    widened, narrowed, noted, moved, trashed = (
        school.post(school.cy, url=f"https://bad.org/{n}", audience="friends") for n in range(5)
    )
    delete_post(trashed)
    block("bad.org")

    amend_post(widened, audience="everyone")
    amend_post(narrowed, audience="private")
    amend_post(noted, note="More")
    amend_post(moved, url="https://good.org")
    restore_post(trashed)
    assert list(Post.objects.visible_to(school.ana)) == [moved]

    lift_all()
    audiences = school.cy.posts.order_by("pk").values_list("audience", flat=True)
    assert list(audiences) == ["everyone", "private", "friends", "friends", "friends"]


def test_a_post_stays_blocked_while_any_ruling_covers_it(school, root, block):
    post = school.publish(url="https://a.bad.org")
    block("bad.org", "a.bad.org")

    rulings.lift(actor=root, kind=BLOCK, rulings=Ruling.objects.filter(domain="bad.org"))

    assert post not in Post.objects.visible_to(school.ana)


def test_a_domain_is_blocked_also_after_its_link_was_merged(school, root, block):
    kept, mirror = school.publish(), school.post(school.cy, url="https://bad.org", audience="everyone")
    merge_links(actor=root, survivor=kept.resource_id, duplicates=[mirror.resource_id])

    block("bad.org")

    assert list(Post.objects.visible_to(school.ana)) == [kept]


def test_a_block_is_finished_if_its_request_dies(school, block, monkeypatch):
    school.publish(url="https://bad.org")
    with monkeypatch.context() as patch:
        patch.setattr(rulings, "enforce", lambda *_: 0)
        block("bad.org")
    assert Post.objects.public().exists()

    run_unfinished()

    assert not Post.objects.public().exists()
    assert not Review.objects.exists()


def test_a_blocked_link_is_not_fetched_until_it_is_unblocked(school, settings, block, lift_all):
    block("bad.example")
    school.publish(url="https://bad.example")
    settings.OFFLINE = False  # Its message goes nowhere, so nothing is fetched.

    schedule.start_due()
    assert Fetch.objects.get().due_at is None

    lift_all()
    schedule.start_due()
    assert Fetch.objects.get().due_at


@pytest.mark.usefixtures("with_pack")
@pytest.mark.long
def test_blocked_articles_leave_open_rounds_and_are_not_offered(school, desk, block, lift_all):
    school.work()
    current = school.explore(school.ana, topic="photosynthesis")
    before = school.cards(current)

    desk.post("blocking", "add", links=before["Photosynthesis"].face.post.url, confirmed=1)
    assert set(before) - set(school.cards(current)) == {"Photosynthesis"}
    later = school.cards(school.explore(school.ben, topic="photosynthesis"))
    assert len(later) == 10
    assert "Photosynthesis" not in later

    block("wikipedia.org")
    assert not school.cards(current)
    assert not school.cards(school.explore(school.cy, topic="photosynthesis"))

    lift_all()
    assert list(school.cards(current)) == list(before)


def test_blocking_by_hand_asks_first_and_names_bad_lines(school, desk):
    school.publish(url="https://bad.org/a")

    refused = desk.post("blocking", "add", domains="bad.org\n\nnonsense")
    assert refused.context["form"].errors["domains"][0].startswith("Line 3, “nonsense”")
    question = desk.post("blocking", "add", domains="bad.org", links="https://e.org/new")
    assert "reaches now: 1." in question.text
    assert not Ruling.objects.exists()

    assert notices(desk.agree(question)) == ["Blocked: 2. Posts affected: 1."]
    assert school.publish(url="http://www.e.org/new/").restriction == "blocked"
    said = desk.act("blocking", "lift", [row.pk for row in desk.rows("blocking")])
    assert said == ["Unblocked: 2. Posts affected: 2."]


def test_what_is_featured_and_public_comes_first_with_a_true_reason(school, root, desk, lift_all):
    school.publish("Popular", url="https://e.org/popular")
    school.post(school.cy, url="https://e.org/popular", audience="everyone")
    chosen, hidden = school.publish("Chosen"), school.post(school.cy, "Hidden", audience="friends")
    desk.act("link", "feature", [chosen.resource_id, hidden.resource_id])
    desk.post("feature", "add", domains="museum.org")
    school.publish("Later", url="https://art.museum.org/a")

    current = school.explore(school.ben)
    assert [(title, *card.reasons) for title, card in school.cards(current).items()] == [
        ("Chosen", "Featured by this site’s admins."),
        ("Later", "From a website that this site’s admins feature."),
        ("Popular", "Saved by 2 people."),
    ]
    school.ana.dismissals.create(resource=chosen.resource)
    assert titles(lists.featured(school.ana)) == ["Later"]

    lift_all(FEATURE)
    assert "Featured" not in school.cards(current)["Chosen"].reasons[0]
    assert lists.featured(school.ben) == []


def test_a_featured_domain_leaves_room_for_the_classs_material(school, root):
    for number in range(4):
        school.publish("Featured", url=f"https://museum.org/{number}")
    school.post(school.ana, "Ours", into=[school.project])
    rulings.rule(actor=root, kind=FEATURE, domains=["museum.org"])

    assert titles(lists.for_you(school.ben, 4)) == ["Featured", "Featured", "Ours", "Featured"]


def test_a_post_made_public_while_it_is_blocked_is_found_once_it_is_released(school, block, lift_all):
    edited = school.post(school.ben, "Lava edited", url="https://bad.org/1")
    block("bad.org")
    assert list(Withdrawal.objects.values_list("post_id", flat=True)) == [edited.pk]
    school.edit(edited, audience="everyone")
    school.post(school.ben, "Lava saved", url="https://bad.org/2", audience="everyone")
    assert not school.found(school.dee, "lava")

    lift_all()

    assert len(school.found(school.dee, "lava")) == 2


@pytest.mark.usefixtures("with_pack")
def test_no_concept_page_or_topic_map_offers_a_blocked_article(school, desk, lift_all):
    browser, leaves = school.browser(school.ana), add_activity(user=school.ana, name="Photosynthesis")
    school.work()

    def offers():
        page = browser.get("/concept/Chlorophyll")
        related = browser.get("/concept/Photosynthesis").context["concept"].related
        gaps = browser.get(f"/activities/{leaves.pk}/topics/").context["gaps"]
        return {
            "link": "wiki/Chlorophyll" in page.text,
            "saving": "Save the article" in page.text,
            "summary": bool(page.context["concept"].summary),
            "related": "Chlorophyll" in [chip.title for chip in related],
            "gap": "Chlorophyll" in [gap.chip.title for gap in gaps],
        }

    assert all(offers().values())

    desk.post("blocking", "add", links="https://en.wikipedia.org/wiki/Chlorophyll", confirmed=1)
    assert [place for place, is_offered in offers().items() if is_offered] == []
    assert "Save the article" in browser.get("/concept/Photosynthesis").text

    lift_all()
    assert all(offers().values())
