"""Takes the pictures of docs/guides from the demo, in Chromium.

.venv/bin/python -m scripts.pictures
"""

import io
import shutil
import tempfile
from pathlib import Path

from PIL import Image
from playwright.sync_api import Browser, Page, sync_playwright

from benchmarks.live_site import live_site

FOLDER = Path(__file__).resolve().parents[1] / "docs" / "guides"
PHONE, LAPTOP, DESKTOP, GAP = (375, 720), (1100, 720), (1440, 800), 24


def visit(browser: Browser, url: str, size: tuple[int, int], name: str = "") -> Page:
    page = browser.new_page(base_url=url, viewport={"width": size[0], "height": size[1]})
    page.goto("/")
    if name:
        page.get_by_role("button", name=name).click()
    return page


def take(page: Page) -> Image.Image:
    page.wait_for_load_state("networkidle")
    return Image.open(io.BytesIO(page.screenshot()))


def save(name: str, *pictures: Image.Image) -> None:
    """Side by side, in few colours."""
    sheet = Image.new("RGB", (sum(each.width + GAP for each in pictures) - GAP, pictures[0].height), "white")
    for at, picture in enumerate(pictures):
        sheet.paste(picture, (at * (picture.width + GAP), 0))
    sheet.quantize(128, Image.Quantize.FASTOCTREE).save(FOLDER / f"{name}.png", optimize=True)


def follow(page: Page, start: str, *names: str) -> Image.Image:
    page.goto(start)
    for name in names:
        page.get_by_role("link", name=name).first.click()
    return take(page)


def learner(page: Page) -> None:
    home = take(page)
    page.get_by_role("button", name="Greenhouse gases").click()
    page.locator(".round-cards").wait_for()
    save("learner-round", home, take(page))
    form = follow(page, "/posts/new/?url=https://example.org/methane&title=Where+methane+comes+from")
    save("learner-save", form, follow(page, "/activities/", "Greenhouse gases"))


def teacher(page: Page) -> None:
    save("teacher-alerts", follow(page, "/", "alerts"))
    save("teacher-activity", follow(page, "/activities/", "Greenhouse gases"))
    save("teacher-invitation", follow(page, "/people/", "Class 9b", "Show QR code"))


def admin(page: Page, password: str) -> None:
    page.get_by_label("Username").fill("admin")
    page.get_by_label("Password").fill(password)
    page.get_by_role("button", name="Sign in").click()
    save("admin-catalogue", follow(page, "/admin/curation/catalogueentry/"))
    save("admin-status", follow(page, "/admin/", "Status"))


def main() -> None:
    with (
        tempfile.TemporaryDirectory() as scratch,
        live_site(Path(scratch)) as site,
        sync_playwright() as playwright,
    ):
        site.environment["CROKODIL_URL"] = "http://crokodil.example.org"  # With https, it would lead there.
        site.start("--demo")
        site.add_user("admin", "--admin", f"--password={scratch}")
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        learner(visit(browser, site.url, PHONE, "Noor"))
        teacher(visit(browser, site.url, LAPTOP, "Okafor"))
        admin(visit(browser, site.url, DESKTOP), scratch)


if __name__ == "__main__":
    main()
