"""Processes that share no folder, on PostgreSQL, Redis and S3, behind the TLS proxy of deploy/."""

import json
import re
import shutil
import tempfile
from contextlib import ExitStack
from pathlib import Path

import pytest
import requests

from benchmarks.live_site import wait_for
from benchmarks.load.sites import Cluster
from benchmarks.servers import S3, Process, free_port, is_listening
from tests.exchange.helpers import bookmarks, link
from tests.school import CAPTIONS, needs

pytestmark = pytest.mark.long

DEPLOY = Path(__file__).parents[2] / "deploy"
PASSWORD, KEY, METRICS = "correct horse battery", "0123456789" * 6, "a-token-for-prometheus"


class Apart(Cluster):
    def worker(self, name, role):
        process = super().worker(name, role)
        process.environment = self.environment | {"CROKODIL_DATA_DIR": str(self.folder / name)}
        return process


def proxy(site, port):
    """The Caddyfile, told to stay on loopback and to sign its own certificate without installing it."""
    local = "{\nadmin off\nlocal_certs\nskip_install_trust\nauto_https disable_redirects\n"
    text = (DEPLOY / "Caddyfile").read_text().replace("{\n", local, 1)
    (file := site.folder / "Caddyfile").write_text(text.replace("\treverse_", "\tbind 127.0.0.1\n\treverse_"))
    homes = dict.fromkeys(["XDG_DATA_HOME", "XDG_CONFIG_HOME"], str(site.folder))
    environment = site.environment | homes | {"CROKODIL_WEB": site.url}
    process = Process(["caddy", "run", "--config", file], site.folder / "proxy.log", environment)
    process.is_ready = lambda: is_listening(port) and "certificate obtained" in process.log.read_text()
    return process


@pytest.fixture(scope="module")
def site():
    for program in ("weed", "caddy", "redis-server"):
        needs(shutil.which(program), f"{program} is not on the PATH; see docs/contributing.md.")
    with ExitStack() as stack:
        folder, port = Path(stack.enter_context(tempfile.TemporaryDirectory())), free_port()
        folder.chmod(0o711)
        site = Apart(folder, round_workers=2)
        site.s3 = stack.enter_context(S3(folder))
        site.address = f"https://localhost:{port}"
        site.environment |= site.s3.settings | {"CROKODIL_URL": site.address, "CROKODIL_SECRET_KEY": KEY}
        site.environment |= {"CROKODIL_METRICS_TOKEN": METRICS, "TMPDIR": str(folder)}
        stack.enter_context(site.services())
        assert "crokodil migrate" in site.command("run", "rounds-2", check=False).stderr
        site.command("migrate")
        stack.enter_context(site.running())
        site.processes["proxy"] = stack.enter_context(proxy(site, port))
        yield site


def visitor(site, token=None):
    session = requests.Session()
    session.trust_env, session.verify = False, str(site.folder / "caddy/pki/authorities/local/root.crt")
    session.headers.update({"Authorization": f"Token {token}"} if token else {"Origin": site.address})
    return session


def stored(site):
    return [each["Key"] for each in site.s3.client().list_objects(Bucket="crokodil").get("Contents", [])]


def test_django_finds_nothing_to_warn_of(site):
    assert "no issues (0 silenced)" in site.command("check", "--deploy", "--fail-level=DEBUG").stdout


def test_the_first_admin_is_made_over_tls_with_secure_cookies_and_a_strict_policy(site):
    browser, link = visitor(site), site.command("setup_link").stdout.strip()
    page = browser.get(link)
    form = {
        "username": "root",
        "name": "Root",
        "password": PASSWORD,
        "signup": "invited",
    }
    form["csrfmiddlewaretoken"] = browser.cookies["csrftoken"]

    assert browser.post(link, form).url == f"{site.address}/people/"
    assert {cookie.name for cookie in browser.cookies if cookie.secure} >= {"csrftoken", "sessionid"}
    assert "max-age" in page.headers["Strict-Transport-Security"]
    policy = dict(part.split(maxsplit=1) for part in page.headers["Content-Security-Policy"].split(";"))
    assert (policy["default-src"], set(policy.values())) == ("'self'", {"'self'", "'none'"})
    assert site.request("/accounts/login/", {})[0] == 301
    assert "has an admin" in site.command("setup_link", check=False).stderr
    assert link.split("/")[-2] not in logs(site)


def test_workers_that_share_only_s3_read_uploads_import_rebuild_and_fill_rounds(site):
    tokens, api = [site.add_user(name) for name in ("ana", "ben")], f"{site.address}/api/v1"
    ana, ben = (visitor(site, token) for token in tokens)
    upload = ana.post(f"{api}/posts/upload/", files={"file": ("talk.srt", CAPTIONS)}).json()
    download = f"{api}/posts/{upload['id']}/download/"
    wait_for(lambda: ana.get(f"{api}/posts/?q=basalt").json()["results"])
    assert ana.get(download).content == CAPTIONS
    assert ben.get(download).status_code == 404

    file = bookmarks("".join(link(f"https://e.org/{n}", f"Pumice {n}") for n in range(25)))
    job = f"{api}/imports/{ben.post(f'{api}/imports/', files={'file': ('b.html', file)}).json()['id']}/"
    wait_for(lambda: ben.get(job).json()["stage"] == "previewed")
    ben.post(f"{job}confirm/", json={"audience": "everyone"}).raise_for_status()
    wait_for(lambda: any(key.startswith("snapshots/") for key in stored(site)), pause=0.5)

    first = f"{api}/rounds/{ana.post(f'{api}/rounds/', json={'topic': 'pumice'}).json()['id']}/"
    assert len(wait_for(lambda: ana.get(first).json()["items"], seconds=11)) == 10
    assert {key.split("/")[0] for key in stored(site)} == {"snapshots", "uploads"}
    assert not list(site.folder.glob("*/files"))
    unsigned = f"{site.s3.settings['AWS_ENDPOINT_URL']}/crokodil/{stored(site)[0]}"
    assert visitor(site).get(unsigned).status_code == 403

    site.command("backup", backup := site.folder / "backup.zip")
    site.s3.client().delete_object(Bucket="crokodil", Key=stored(site)[-1])
    assert ana.get(download).status_code == 404
    site.command("restore", backup, "--replace")
    assert ana.get(download).content == CAPTIONS
    assert not [word for word in (*tokens, "basalt", "pumice", "talk") if word in logs(site).lower()]


def test_all_web_processes_count_together_and_every_log_line_is_json_without_secrets(site):
    for _ in range(30):
        site.request("/accounts/inactive/", {"X-Forwarded-Proto": "https"})

    def metrics():
        return site.request("/metrics", {"Authorization": f"Bearer {METRICS}"})[1].decode()

    assert re.search(r'seconds_count\{.*route="/accounts/inactive/".*\} 30\.0', metrics())
    wait_for(lambda: re.findall(r"crokodil_queue_up.* (\d)\.0", metrics()) == ["1"] * 4, pause=1)
    ours = [
        line for name in ("web", "rounds 1") for line in site.processes[name].log.read_text().splitlines()
    ]
    assert not [line for line in ours if not line.startswith("{")]
    assert {json.loads(line)["logger"] for line in ours} - {"py.warnings"} == {"crokodil.requests"}
    secrets = PASSWORD, KEY, METRICS, site.environment["AWS_SECRET_ACCESS_KEY"]
    assert not [secret for secret in secrets if secret in logs(site)]


def logs(site):
    return "".join(process.log.read_text() for process in site.processes.values())
