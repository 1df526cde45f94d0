"""The demo in Chromium. Any console error, and any request to another site, fails a test."""

import re

import pytest
from playwright.sync_api import expect

from benchmarks.live_site import wait_for
from tests.exchange.helpers import bookmarks, folder, link
from tests.live.pages import DESKTOP, PHONE, check, click
from tests.school import CAPTIONS

pytestmark = pytest.mark.long


def round_titles(page, number):
    expect(page.locator(".eyebrow")).to_have_text(f"Round {number}")
    expect(page.locator(".round-cards h2")).to_have_count(10)
    return page.locator(".round-cards h2").all_inner_texts()


def test_the_whole_loop_by_mouse_on_a_phone(visit):
    page = visit(PHONE, "light")
    click(page, "button", "Noor")
    expect(page.get_by_text("in your shared activity").first).to_be_visible()

    click(page, "link", "Activities")
    click(page, "link", "New activity")
    page.get_by_label("Name").fill("Roman emperors")
    click(page, "button", "Add activity")
    click(page, "link", "Share")
    page.get_by_label("Share with").select_option(label="Ana")
    click(page, "button", "Share")
    expect(page.get_by_text("Shared with Ana.")).to_be_visible()

    click(page, "link", "Home")
    page.get_by_role("searchbox").fill("https://example.org/augustus")
    click(page, "button", "Go")
    page.get_by_label("Title").fill("Augustus, the first emperor")
    page.get_by_label("Tags", exact=True).press_sequentially("person:Livia, roman e")
    expect(page.get_by_role("option")).to_have_count(1)
    check(page)
    click(page, "option", "roman empire")
    page.get_by_label("Roman emperors").check()
    click(page, "button", "Save")
    expect(page.get_by_role("link", name="Person: Livia").first).to_be_visible()

    click(page, "link", "Activity: Roman emperors")
    click(page, "button", "Explore this activity")
    first = round_titles(page, 1)
    cards = page.locator(".round-cards > li")
    for place, stars in enumerate(["5 stars", "1 star", "4 stars"]):
        with page.expect_response("**/rate/"):
            cards.nth(place).get_by_label(stars).check()
    cards.nth(5).get_by_role("button", name="Save").click()
    expect(cards.nth(5).get_by_role("link", name="Saved")).to_be_focused()
    expect(page.locator("#rated")).to_have_text("3 of 10 rated")
    page.reload()
    expect(page.locator("#rated")).to_have_text("3 of 10 rated")
    check(page)

    click(page, "button", "Next round")
    second = round_titles(page, 2)
    assert not set(first) & set(second)
    expect(page.locator(".reason").get_by_text(re.compile("which you rated [45]")).first).to_be_visible()
    cards.first.get_by_label("3 stars").check()
    click(page, "button", "Finish")
    expect(page.locator(".liked h3 a")).to_have_text([first[0], first[2], second[0]])
    expect(page.locator(".path a .chosen")).to_have_count(3)
    check(page)
    page.locator(".trail a").first.click()
    expect(page.get_by_role("heading", name="Resources about it")).to_be_visible()
    page.go_back()
    click(page, "button", "Save the ticked links")
    expect(page.get_by_role("heading", name="5 posts")).to_be_visible()

    teammate = visit(DESKTOP, "light")
    click(teammate, "button", "Ana")
    click(teammate, "link", "Activities")
    click(teammate, "link", "Roman emperors")
    expect(teammate.get_by_role("heading", name="Augustus, the first emperor")).to_be_visible()


@pytest.mark.parametrize(("viewport", "scheme"), [(PHONE, "light"), (DESKTOP, "dark")])
def test_asking_why_dismissing_and_choosing_the_surprise(visit, viewport, scheme):
    page = visit(viewport, scheme)
    click(page, "button", "Ana")
    card = page.locator(".cards > li").first
    card.get_by_text("Why this?").click()
    expect(card.locator("meter").first).to_be_visible()
    check(page)

    click(page, "link", "Explore")
    page.get_by_role("region", name="From what you saved").get_by_role("button").click()
    title = round_titles(page, 1)[0]
    first, second = (page.locator(".round-cards > li").nth(place) for place in range(2))
    second.get_by_text("Why this?").click()
    first.get_by_role("button", name="Not interested").click()
    for name in ("Undo", "Not interested"):
        expect(first.get_by_role("button", name=name)).to_be_focused()
        page.keyboard.press("Enter")
    expect(first.get_by_role("button", name="Undo")).to_be_focused()
    page.keyboard.type("55")  # The first only moves on.
    expect(page.locator("#rated")).to_have_text("1 of 10 rated")
    check(page)

    page.get_by_label("A good mix").focus()
    page.keyboard.press("ArrowRight")
    click(page, "button", "Next round")
    round_titles(page, 2)
    expect(page.get_by_label("More variety")).to_be_checked()
    click(page, "button", "Finish")

    click(page, "link", "Explore")
    click(page, "link", "What you are not interested in")
    expect(page.locator(".rows a")).to_have_text([title])
    check(page)
    click(page, "button", "Undo")
    expect(page.get_by_text("Nothing is here.")).to_be_visible()


def tab_to(page, role, name):
    """Reach a control with the Tab key alone."""
    target = page.get_by_role(role, name=name).first
    expect(target).to_be_attached()
    page.wait_for_load_state()
    for _ in range(150):
        page.keyboard.press("Tab")
        if target.evaluate("element => element === document.activeElement"):
            return
    pytest.fail(f"Tab never reaches the {role} {name}.")


def press(page, role, name):
    tab_to(page, role, name)
    with page.expect_navigation():
        page.keyboard.press("Enter")


def test_the_whole_loop_by_keyboard(visit):
    page = visit(DESKTOP, "dark")
    keys = page.keyboard
    press(page, "button", "Ben")
    press(page, "link", "Save a link")
    tab_to(page, "textbox", "Link")
    keys.type("example.org/lists")
    tab_to(page, "combobox", "Tags")
    keys.type("pyth")
    expect(page.get_by_role("option")).to_have_count(2)
    keys.press("ArrowDown")
    keys.press("Enter")
    expect(page.get_by_role("combobox")).to_have_value("python, ")
    expect(page.get_by_label("Learn Python")).to_be_checked()
    tab_to(page, "checkbox", "Probability")
    keys.press("Space")
    press(page, "button", "Save")

    press(page, "link", "Activity: Learn Python")
    press(page, "link", "Move")
    tab_to(page, "combobox", "Part of")
    keys.type("Earth")
    press(page, "button", "Move")
    press(page, "button", "Move and share")
    expect(page.get_by_text("Shared with Earth and space team")).to_be_visible()

    press(page, "button", "Explore this activity")
    first = round_titles(page, 1)
    expect(page.locator("h1")).to_be_focused()
    keys.type("51j4k02")  # Rate two, skip one, rate the fourth, go back to it, clear it and rate it anew.
    expect(page.locator("#rated")).to_have_text("3 of 10 rated")
    expect(page.locator(".round-cards > li").nth(4)).to_be_focused()
    check(page)
    keys.type("jjjjjj")
    keys.press("Enter")
    second = round_titles(page, 2)
    expect(page.locator("h1")).to_be_focused()
    tab_to(page, "radio", "1 star")
    for _ in range(3):
        keys.press("ArrowRight")
    press(page, "button", "Finish")
    expect(page.locator(".liked h3 a")).to_have_text([first[0], second[0]])
    press(page, "button", "Save the ticked links")
    expect(page.get_by_text("Saved 2 links.")).to_be_visible()


def test_an_expired_login_in_a_round_is_explained_and_keeps_the_ratings(visit):
    page = visit(DESKTOP, "light")
    click(page, "button", "Chloe")
    click(page, "button", "Explore more")
    round_titles(page, 1)
    with page.expect_response("**/rate/"):
        page.get_by_label("5 stars").first.check()

    page.context.clear_cookies(name="sessionid")
    page.get_by_label("4 stars").last.click()

    expect(page.get_by_text("Your session has expired")).to_be_visible()
    click(page, "button", "Chloe")
    expect(page.locator("#rated")).to_have_text("1 of 10 rated")


def test_an_import_and_a_round_work_without_javascript(visit):
    page = visit(PHONE, "light", java_script_enabled=False)
    click(page, "button", "Ms Okafor")
    page.goto("/library/import/")
    content = bookmarks(folder("Old links", link("https://example.org/old", "An old link")))
    page.get_by_label("File").set_input_files({"name": "b.html", "mimeType": "text/html", "buffer": content})
    click(page, "button", "Preview")
    expect(page.get_by_role("heading", name="An old link")).to_be_visible()
    click(page, "button", "Import")
    expect(page.get_by_text("1 added, 0 merged, 0 skipped.")).to_be_visible()

    page.goto("/")
    click(page, "button", "Explore more")
    round_titles(page, 1)
    page.get_by_label("5 stars").first.check()
    click(page, "button", "Next round")
    round_titles(page, 2)


@pytest.mark.parametrize(
    ("viewport", "scheme"),
    [(PHONE, "dark"), (DESKTOP, "light")],
    ids=["phone", "desktop"],
)
def test_every_page_is_accessible(visit, viewport, scheme):
    page = visit(viewport, scheme)
    check(page)
    page.goto("/accounts/signup/")
    check(page)
    page.goto("/")
    click(page, "button", "Ana")

    def address(start, name):
        page.goto(start)
        return page.get_by_role("link", name=name).first.get_attribute("href")

    activity, group = address("/activities/", "Cell division"), address("/people/", "Life science team")
    urls = [
        "/",
        "/library/?scope=all&tag=mitosis",
        "/library/import/",
        "/library/deleted/",
        "/tags/",
        "/activities/",
    ]
    urls += ["/activities/new/", "/people/", "/explore/", "/settings/", "/accounts/password/set/", group]
    urls += ["/library/export/", "/library/export.sources", "/posts/new/many/", "/settings/tools/"]
    urls += [activity + part for part in ("", "edit/", "move/", "share/", "file/", "topics/")]
    urls += ["/concept/Photosynthesis", "/notices/", "/settings/delete/", "/join/"]
    urls += [
        address(activity, name) for name in ("Details", re.compile("^Edit.+Mitosis"), "cell division", "Dev")
    ]
    for url in urls:
        assert page.goto(url).ok
        check(page)


def test_the_bookmarklet_then_a_change_to_several_posts(visit):
    page = visit(PHONE, "light")
    click(page, "button", "Chloe")
    page.goto("/settings/tools/")
    script = (
        page.get_by_role("link", name="Save to CROKODIL").get_attribute("href").removeprefix("javascript:")
    )
    assert not page.context.new_cdp_session(page).send("Page.getAppManifest")["errors"]

    page.goto("/tags/")
    page.locator("h1").select_text()
    with page.context.expect_page() as opened:
        page.evaluate(script)
    form = opened.value
    expect(form.get_by_label("Link", exact=True)).to_have_value(page.url)
    expect(form.get_by_label("Title")).to_have_value(page.title())
    expect(form.get_by_label("Note")).to_have_value("Tags")
    expect(form.locator("#outcome")).to_have_text(
        "In “The Industrial Revolution”, like your last save · Teammates"
    )
    click(form, "button", "Save")
    expect(form.get_by_text("Saved “Tags")).to_be_visible()

    page.goto("/library/")
    page.get_by_text("Change several").click()
    click(page, "button", "Tick all")
    check(page)
    page.get_by_label("Add tags").fill("revision")
    page.get_by_role("button", name="Apply", exact=True).click()
    expect(page.get_by_text("Changed 3 posts.")).to_be_visible()


def test_an_import_is_previewed_confirmed_and_undone(visit):
    page = visit(PHONE, "dark")
    click(page, "button", "Ms Okafor")
    page.goto("/library/import/")
    content = b"Title;Link;Tags\nCells;https://example.org/cells;biology\nNo link;;"
    page.get_by_label("File").set_input_files({"name": "a.csv", "mimeType": "text/csv", "buffer": content})

    for button, outcome in [
        ("Preview", "1 new, 0 to merge, 1 to skip."),
        ("Import", "1 added"),
        ("Undo", "is undone"),
    ]:
        click(page, "button", button)
        expect(page.get_by_text(outcome)).to_be_visible()
        check(page)


def test_uploading_and_searching_as_one_types(visit):
    page = visit(PHONE, "dark")
    click(page, "button", "Noor")
    click(page, "link", "Save a link")
    page.get_by_label("Link", exact=True).fill("https://e.org/mitosis")
    page.keyboard.press("Tab")
    click(page, "button", "Add the tag mitosis")
    expect(page.get_by_label("Tags", exact=True)).to_have_value("mitosis, ")
    check(page)

    click(page, "link", "Upload a file")
    page.get_by_label("File", exact=True).set_input_files(
        {"name": "talk.srt", "mimeType": "", "buffer": CAPTIONS}
    )
    check(page)
    click(page, "button", "Save")
    expect(page.locator(".lead")).to_contain_text("Hot rock rises")
    check(page)
    click(page, "link", "Read the text")
    check(page)

    page.goto("/")
    page.get_by_role("searchbox").press_sequentially("cools into basa")
    expect(page.get_by_role("button", name="Look in my own library")).to_be_visible()
    page.get_by_label("Just for me").check()
    expect(page.locator("#preview .badge")).to_have_text("1:05")
    check(page)
    page.goto("/library/")
    page.get_by_role("searchbox").press_sequentially("basalt rises")
    expect(page.locator("#results mark")).to_have_text(["rises", "basalt"])
    expect(page.get_by_role("searchbox")).to_be_focused()
    page.get_by_text("How to search").click()
    check(page)
    page.reload()
    expect(page.locator("#count")).to_have_text("1 post")


def test_from_learners_searches_to_the_alert_to_the_added_resource(visit):
    for name, words in (
        ("Ana", "sea level dyke"),
        ("Ben", "sea level dyke map"),
        ("Chloe", "sea level dykes"),
    ):
        learner = visit(PHONE, "light")
        click(learner, "button", name)
        expect(learner.get_by_label("In Class 9b")).to_be_checked()
        learner.get_by_role("searchbox").fill(words)
        click(learner, "button", "Go")
        expect(learner.get_by_text("Your teacher sees the searches that you send")).to_be_visible()

    teacher = visit(DESKTOP, "light")
    click(teacher, "button", "Okafor")
    expect(teacher.get_by_role("link", name=re.compile(r"Class 9b \d+ alerts"))).to_be_visible()
    teacher.goto("/posts/new/?url=https://example.org/dykes&title=Dykes+and+the+sea+level&activity=")
    teacher.locator(".pinned").get_by_role("button", name="Save").click()  # The class has all else that fits.
    expect(teacher.get_by_text("Saved “Dykes")).to_be_visible()
    teacher.goto("/")
    click(teacher, "link", re.compile(r"Class 9b \d+ alerts"))
    alert = teacher.locator(".alert", has_text=re.compile("3 learners searched for “[a-z ]*sea level"))
    wait_for(lambda: teacher.reload() and alert.count(), pause=0.5)  # Until the beat has come round.
    title = alert.locator(".suggested a").first.inner_text()
    alert.get_by_role("button", name="Add").first.click()
    added = alert.get_by_role("link", name="Added")
    expect(added).to_be_focused()

    learner.goto(added.get_attribute("href"))
    expect(
        learner.locator(".post", has_text="Ms Okafor").get_by_role("link", name=title).first
    ).to_be_visible()
    teacher.reload()
    expect(alert).to_have_count(0)


@pytest.mark.parametrize(
    ("viewport", "scheme"),
    [(PHONE, "light"), (DESKTOP, "dark")],
    ids=["phone", "desktop"],
)
def test_every_page_of_a_teacher_is_accessible_and_each_chart_has_a_table(visit, viewport, scheme):
    page = visit(viewport, scheme)
    click(page, "button", "Okafor")

    def address(name):
        return page.get_by_role("link", name=name, exact=isinstance(name, str)).first.get_attribute("href")

    dashboard = address(re.compile(r"Class 9b \d+ alerts"))
    page.goto(dashboard)
    expect(page.locator(".suggested").first).to_be_visible()
    urls = [address(re.compile("^Evidence")), address("Dev")]
    urls += [
        dashboard + part
        for part in (
            "",
            "material/",
            "paths/",
            "groups/",
            "groups/members/",
            "settings/",
            "logs/",
            "roster/",
            "copy/",
        )
    ]
    page.goto("/activities/")
    urls.append(address(re.compile("^Greenhouse gases")))
    page.goto(urls[-1])
    urls += [address(re.compile(f"^{name}")) for name in ("Comment", "Hide", "Goal and due date", "Details")]
    for url in urls:
        assert page.goto(url).ok
        expect(page.locator("figure + details table")).to_have_count(page.locator("figure").count())
        check(page)


def test_the_api_docs_page_sends_a_request(visit, demo):
    token, page = demo.add_user("sam"), visit(PHONE, "light")
    page.goto("/api/v1/docs/")

    click(page, "button", "Authorize")
    page.locator(".modal-ux input").fill(token)
    click(page, "button", "Apply credentials")
    page.locator(".modal-ux .btn-done").click()
    page.get_by_text("Whose token this is").click()
    click(page, "button", "Execute")

    expect(page.locator(".live-responses-table")).to_contain_text('"username": "sam"')
    click(page, "tab", "Schema")
    assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]


def test_every_list_and_form_of_the_admin_site_is_accessible_on_a_phone(visit, demo):
    demo.add_user("root", "--admin", "--password=a long enough one")
    page = visit(PHONE, "light")
    page.get_by_label("Username").fill("root")
    page.get_by_label("Password").fill("a long enough one")
    click(page, "button", "Sign in")
    page.goto("/admin/")
    check(page)
    for url in page.locator("#content-main th a").evaluate_all("links => links.map(link => link.href)"):
        assert page.goto(url).ok
        check(page)
        if (first := page.locator("#result_list tbody a[href*='/change/']").first).count():
            assert page.goto(first.get_attribute("href")).ok
            check(page)
