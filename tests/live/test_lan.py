import re
from urllib.parse import urlsplit

import ifaddr
import pytest

from benchmarks.live_site import live_site, wait_for
from crokodil.operations import lan
from tests.live.pages import PHONE, check, click


def test_the_classrooms_network_comes_before_virtual_ones(monkeypatch):
    ips = {"lo": "127.0.0.1", "docker0": "172.17.0.1", "eth0": "169.254.3.4", "wlan0": "192.168.1.7"}
    adapters = [ifaddr.Adapter(name, name, [ifaddr.IP(ip, 24, name)]) for name, ip in ips.items()]
    monkeypatch.setattr(ifaddr, "get_adapters", lambda: adapters)

    assert lan.addresses() == ["192.168.1.7", "172.17.0.1"]


def test_the_invitation_has_the_address_a_code_and_the_limits():
    said = "\n".join(lan.invitation(["http://10.0.0.2:80", "http://10.1.0.2:80"], demo=True, terminal=False))

    for part in ("open http://10.0.0.2:80/", "█", "also http://10.1.0.2:80", "unencrypted", "LTI", "demo"):
        assert part in said


def test_without_a_network_it_says_so():
    [said] = lan.invitation([], demo=False, terminal=False)

    assert "no network address" in said


@pytest.mark.long
def test_cards_carry_the_address_that_phones_can_reach(browser, tmp_path):
    with live_site(tmp_path) as site:
        site.add_user("tess", "--teacher", "--password=a long secret")
        (tmp_path / "9b.csv").write_text("Eva Berg")
        site.command("import_roster", tmp_path / "9b.csv", "--class=9b", "--teacher=tess")
        site.start("--lan")
        said = wait_for(lambda: re.search(r"(?s).*/setup/\S+", site.log.read_text()))[0]
        handed_out = next((f"http://{ip}:{urlsplit(site.url).port}" for ip in lan.addresses()), site.url)
        assert (f"open {handed_out}/" if lan.addresses() else "no network address") in said
        assert f"first admin at {site.url}/" in said
        assert urlsplit(site.url).hostname == "localhost"

        page = browser.new_page(base_url=site.url, viewport=PHONE)
        page.goto("/classes/1/roster/")
        page.get_by_label("Username").fill("tess")
        page.get_by_label("Password").fill("a long secret")
        click(page, "button", "Sign in")
        page.get_by_label("Paste the names").fill("Finn Ito\nGus Roy")
        check(page)
        click(page, "button", "Make accounts and cards")
        page.wait_for_selector(".sign-in-card")
        check(page)
        passwords = page.locator(".password").all_inner_texts()
        page.reload()

        assert page.locator(".address").all_inner_texts() == [handed_out] * 2
        assert page.locator(".password").all_inner_texts() == passwords
        page.close()
