"""The locustfile. Every 10 to 20 seconds each learner saves a link, searches, or rates an item.

It reads who they are from the file that PLAN names, and writes to JOURNAL how long each request took and
what the site acknowledged. A request that fails is sent again, as a learner would.
"""

import json
import os
import random
import re
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any
from urllib.parse import urlencode
from uuid import uuid4

from locust import FastHttpUser, between, task

PLAN = json.loads(Path(os.environ["PLAN"]).read_text())
JOURNAL = Path(os.environ["JOURNAL"]).open("w", buffering=1)  # noqa: SIM115
POLL, TRIES = 0.25, 60
PUBLIC = 0.05
"""The share of saves that are for everyone, and so make the snapshot stale."""
GO_ON = 0.75
"""The chance that a learner asks for another round, and does not begin anew."""
_CSRF = "x" * 32


def note(kind: str, **facts: object) -> None:
    print(json.dumps({"kind": kind, "at": time.time(), **facts}), file=JOURNAL)


class Learner(FastHttpUser):
    abstract = True
    wait_time = between(10, 20)
    headers: dict[str, str]

    def on_start(self) -> None:
        self.me = PLAN["learners"].pop()
        self.chance = random.Random(self.me["name"])
        self.round, self.items = self.me["round"], self.me["items"]
        time.sleep(self.chance.uniform(0, 15))

    @task
    def save_a_link(self) -> None:
        link = self._link()
        url = f"https://example.org/{uuid4().hex[:12]}"
        self.save(
            url, link["title"], link["tags"], "everyone" if self.chance.random() < PUBLIC else "activity"
        )
        note("save", learner=self.me["name"], url=url)

    @task
    def search_for_a_tag(self) -> None:
        self.search(" ".join(self._link()["tags"][: self.chance.choice([1, 2])]))

    @task
    def rate_an_item(self) -> None:
        """Or all that are left, if the plan says so. After the last, wait for the next ten."""
        if len(self.items) > 1 and not PLAN["whole_rounds"]:
            item, given = self.items.pop(0), self.chance.randint(1, 5)
            self.rate(item, given)
            note("ratings", stars={item: given})
            return
        started, stars = time.monotonic(), {item: self.chance.randint(1, 5) for item in self.items}
        self.round = self.finish(stars, more=self.chance.random() < GO_ON)
        note("ratings", stars=stars)
        self.round = self.round or self.begin(self.chance.choice(["", self._link()["title"]]))
        while (items := self.look()) is None:
            time.sleep(POLL)
        self.items = items
        note("round", id=self.round, items=len(items), ms=1000 * (time.monotonic() - started))

    def _link(self) -> dict[str, Any]:
        return dict(self.chance.choice(PLAN["subjects"][self.me["subject"]]))

    def ask(self, name: str, path: str, data: str | None, method: str = "POST") -> Any:
        for _ in range(TRIES):
            started = time.monotonic()
            response = self.client.request(
                "GET" if data is None else method,
                path,
                name=name,
                data=data,
                headers=self.headers,
                allow_redirects=False,
            )
            note("request", name=name, status=response.status_code, ms=1000 * (time.monotonic() - started))
            if 200 <= response.status_code < 400:
                return response
            time.sleep(1)
        note("gave up")
        raise RuntimeError(f"{name} keeps failing.")

    save: Callable[[str, str, list[str], str], None]
    search: Callable[[str], None]
    rate: Callable[[int, int], None]
    begin: Callable[[str], int]
    finish: Callable[..., int]
    """Returns the next round, or 0."""
    look: Callable[[], list[int] | None]
    """The items of the current round, or None while it is pending."""


class Api(Learner):
    def _api(self, name: str, path: str, body: object = None, method: str = "POST") -> Any:
        self.headers = {"Authorization": f"Token {self.me['token']}", "Content-Type": "application/json"}
        answer = self.ask(name, f"/api/v1/{path}", None if body is None else json.dumps(body), method)
        return answer.text and answer.json()

    def save(self, url: str, title: str, tags: list[str], audience: str) -> None:
        post = {
            "url": url,
            "title": title,
            "tags": tags,
            "audience": audience,
            "activities": [[self.me["class"]]],
        }
        self._api("Save", "posts/", post)

    def search(self, words: str) -> None:
        self._api("Search", f"posts/?{urlencode({'q': words})}")

    def rate(self, item: int, stars: int) -> None:
        self._api("Rate", f"rounds/{self.round}/items/{item}/", {"stars": stars}, "PUT")

    def begin(self, topic: str) -> int:
        return int(self._api("Begin exploring", "rounds/", {"topic": topic})["id"])

    def finish(self, stars: dict[int, int], *, more: bool) -> int:
        return (
            self._api("Finish a round", f"rounds/{self.round}/ratings/", {"ratings": stars, "more": more})[
                "next_round"
            ]
            or 0
        )

    def look(self) -> list[int] | None:
        answer = self._api("Ask for the round", f"rounds/{self.round}/")
        return None if answer["state"] == "pending" else [item["id"] for item in answer["items"]]


class Pages(Learner):
    """It makes the requests that a browser would, but for static files."""

    _is_waiting = False

    def _page(self, name: str, path: str, form: dict[str, Any] | None = None, *, htmx: bool = False) -> Any:
        self.headers = {"Cookie": f"{self.me['cookie']}; csrftoken={_CSRF}", "X-CSRFToken": _CSRF}
        self.headers |= {"Content-Type": "application/x-www-form-urlencoded"}
        self.headers |= {"HX-Request": "true"} if htmx else {}
        return self.ask(name, path, None if form is None else urlencode(form))

    def save(self, url: str, title: str, tags: list[str], audience: str) -> None:
        form = {"url": url, "title": title}
        self._page("Open the form", f"/posts/new/?{urlencode(form)}")
        self._page("Suggest tags", "/tags/suggest/", form, htmx=True)
        form |= {"tags": ", ".join(tags), "activities": self.me["activity"], "audience": audience}
        self._page("Show the post", self._page("Save", "/posts/new/", form).headers["Location"])

    def search(self, words: str) -> None:
        query = urlencode({"q": words, "scope": "all", "in": self.me["activity"]})
        results = self._page("Send a search", f"/search/?{query}").headers["Location"]
        if "/library/by-meaning/" in self._page("Search", results).text:
            self._page("Search by meaning", f"/library/by-meaning/?{query}", htmx=True)

    def rate(self, item: int, stars: int) -> None:
        self._page("Rate", f"/rounds/{self.round}/rate/", {f"stars-{item}": stars}, htmx=True)

    def begin(self, topic: str) -> int:
        form = {"topic": topic, "submission": uuid4().hex}
        return self._round_at(self._page("Begin exploring", "/explore/begin/", form))

    def finish(self, stars: dict[int, int], *, more: bool) -> int:
        form = {f"stars-{item}": given for item, given in stars.items()} | ({} if more else {"stop": 1})
        return self._round_at(self._page("Finish a round", f"/rounds/{self.round}/finish/", form))

    def _round_at(self, redirect: Any) -> int:
        found = re.fullmatch(r"/rounds/(\d+)/", redirect.headers["Location"])
        return int(found[1]) if found else 0

    def look(self) -> list[int] | None:
        page = self._page("Ask for the round", f"/rounds/{self.round}/", htmx=self._is_waiting)
        self._is_waiting = page.status_code == 204 or 'id="waiting"' in page.text
        return None if self._is_waiting else sorted(set(map(int, re.findall(r'"stars-(\d+)"', page.text))))
