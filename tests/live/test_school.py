"""From an empty site to a class that is at work."""

import re
from itertools import product

import pytest
from playwright.sync_api import expect

from benchmarks.live_site import live_site
from tests.live.pages import DESKTOP, PHONE, check, click

NAMES = list(
    map(
        " ".join,
        product(["Ada", "Bo", "Çelik", "Dana", "Émile", "Fen"], ["Li", "Moss", "Núñez", "Oz", "Park"]),
    )
)


@pytest.mark.long
def test_a_teacher_gets_thirty_students_signed_in_with_a_shared_tree_in_at_most_ten_steps(browser, tmp_path):
    roster, steps = tmp_path / "roster.csv", []
    roster.write_text("\n".join(["First name;Last name", *(name.replace(" ", ";") for name in NAMES)]))

    def step(action, *arguments):
        """Opening a link, filling in a field and sending it, or pressing a button."""
        steps.append(action(*arguments))

    def send(label, text):
        teacher.get_by_label(label, exact=True).fill(text)
        teacher.keyboard.press("Enter")

    with live_site(tmp_path) as site, browser.new_page(viewport=DESKTOP) as teacher:
        site.start()
        step(teacher.goto, re.search(r"first admin at (\S+)", site.log.read_text())[1])
        step(teacher.get_by_label("Username").fill, "okafor")
        step(send, "Password", "a long enough one")
        step(send, "Name of a new class", "9b")
        step(send, "Add an activity", "Volcanoes")
        expect(teacher.get_by_role("link", name="Volcanoes")).to_be_visible()
        step(click, teacher, "link", "Roster and sign-in cards")
        step(teacher.locator("[type=file]").set_input_files, roster)
        step(click, teacher, "button", re.compile("^Make"))
        expect(teacher.locator(".sign-in-card")).to_have_count(30)
        check(teacher)
        cards = zip(
            *(
                teacher.locator(f".sign-in-card .{part}").all_inner_texts()
                for part in ("username", "password")
            ),
            strict=True,
        )

        with browser.new_page(viewport=PHONE, base_url=site.url) as student:
            for name, (username, password) in zip(NAMES, cards, strict=True):
                student.context.clear_cookies()
                student.goto(f"/accounts/login/?username={username}")
                student.get_by_label("Password").fill(password)
                student.keyboard.press("Enter")
                for label in ("New password", "The same again"):
                    student.get_by_label(label).fill(f"only {username} knows")
                student.keyboard.press("Enter")
                expect(student.get_by_role("heading", name=f"Hello, {name}")).to_be_visible()
                expect(student.locator(".welcome").get_by_role("button", name="Volcanoes")).to_be_visible()
            check(student)
            click(student, "button", "Volcanoes")
            expect(student.locator(".round-cards h2").first).to_be_visible()
    assert len(steps) <= 10
