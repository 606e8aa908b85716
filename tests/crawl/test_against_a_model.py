"""Play a changing site against all that an operator does, and all that time does.

The steps are crawls, imports, builds, removals, erasures, rollbacks, clock jumps, outages, flipped bits and half-made
backups.

A simple model says what may be searchable. It is exact while no file has been damaged. After damage it asks only that
nothing removed or invented is served, and that ordinary crawls put everything right again.

`GLEANERY_STORIES=200 pytest tests/crawl/test_against_a_model.py` runs more seeds. A failure prints its story.
"""

import gzip
import os
import random
import shutil
from collections import Counter
from contextlib import suppress

import pytest

from gleanery import Project, urls
from gleanery.errors import GleaneryError, NothingToIndexError
from gleanery.indexer import loss_guard
from tests.loopback import Reply, html, prose, redirect
from tests.projects import add_documents, configure

STEPS = 40
PARTS = ("archive", "derived", "state", "snapshots")
ABSENT = None
IMPORTED = "https://example.org"


class ChangingSite:
    """It notes what each of its answers entitles the engine to hold. A page's text begins with its edition."""

    def __init__(self, server):
        self.editions = {f"/p{n}": 0 for n in range(5)}
        self.ends = {}
        """For a path that is not a page to index: 404, 410, "noindex", "disallowed", or the path it has moved to."""
        self.outage = None
        self.may_hold = {}
        self._not_found = Counter()
        self._requests = 0
        server.pages = {"*": self._answer, "/robots.txt": self._robots}

    def pages(self):
        return {path: edition for path, edition in self.editions.items() if path not in self.ends}

    def _robots(self, _):
        if self.outage == "robots":
            return Reply(status=503)
        disallowed = [path for path, end in self.ends.items() if end == "disallowed"]
        for path in disallowed:  # the site cannot see whether the crawl has come to it
            self.may_hold.setdefault(path, set()).add(ABSENT)
        return "User-agent: *\n" + "".join(f"Disallow: {path}$\n" for path in disallowed)

    def _answer(self, request):
        path, end = request.path, self.ends.get(request.path)
        self._requests += 1
        if self.outage:
            return Reply(status=self.outage) if self.outage != "robots" else Reply(status=503)
        if path == "/":
            return html("Home", *(path for path in self.editions if self.ends.get(path) != 410))
        if end == 404:
            self._not_found[path] += 1
            if self._not_found[path] > 1:
                self.may_hold.setdefault(path, set()).add(ABSENT)
            return Reply(status=404)
        self._not_found[path] = 0
        self.may_hold[path] = {ABSENT if end else self.editions[path]}
        if end not in (None, "noindex"):
            assert end != "disallowed"
            return Reply(status=410) if end == 410 else redirect(end)
        headers = {"X-Robots-Tag": end, "ETag": f'"{self.editions[path]}"' if int(path[2:]) % 2 else None}
        if headers["ETag"] and request.headers["If-None-Match"] == headers["ETag"]:
            return Reply(status=304, headers=headers)
        token = f'<meta name="csrf" content="{self._requests}">' * (int(path[2:]) % 3 == 0)
        text = f"Edition {self.editions[path]} {prose((path, self.editions[path]))}"
        return Reply(html(f"Page {path}", text=text, head=token), headers=headers)


class Story:
    def __init__(self, dice, server, project, pass_hours, backups):
        self.dice, self.site, self.pass_hours = dice, ChangingSite(server), pass_hours
        self.url, self.root, self.backups = server.url, project.folder.root, backups
        self.removed = set()
        self.erased = set()
        self.imported = {}
        """The edition of each imported path."""
        self.is_damaged = False
        self.was_tampered_with = False
        """A file has been damaged or restored at some time, so it may be old or unreadable for good."""

    @property
    def project(self):
        """Each step opens the project afresh, as each command does."""
        return Project(self.root)

    def any_path(self):
        return self.dice.choice(sorted(self.site.editions))

    def edit(self):
        self.site.editions[path := self.any_path()] ^= self.dice.choice([1, 1, 2])  # an earlier text often comes back
        return path

    def add(self):
        self.site.editions[path := f"/p{len(self.site.editions)}"] = 0
        return path

    def end(self):
        path, end = self.any_path(), self.dice.choice([404, 410, "noindex", "disallowed", "moved"])
        self.site.ends[path] = self.add() if end == "moved" else end
        return path, end

    def revive(self):
        return self.site.ends and self.site.ends.pop(path := self.dice.choice(sorted(self.site.ends))) and path

    def outage(self):
        self.site.outage = None if self.site.outage else self.dice.choice([503, 403, "robots"])
        return self.site.outage

    def wait(self):
        self.pass_hours(hours := self.dice.choice([2, 30, 30, 200, 800, 9000, -3, -9000]))
        return hours

    def crawl(self, refresh=False):
        try:
            return self.project.crawl(refresh=refresh).fetched
        except GleaneryError as error:
            assert (self.site.outage and "No seed gave a page" in str(error)) or "damaged" in str(error)
            return str(error)

    def refresh(self):
        return self.crawl(refresh=True)

    def remove(self):
        self.removed ^= {self.any_path()}
        configure(self.project, build={"remove": [self.url + path for path in sorted(self.removed | self.erased)]})
        return sorted(self.removed)

    def erase(self):
        try:
            erased = self.project.erase(self.url + self.any_path())
        except GleaneryError as error:
            assert "The erasure is noted" in str(error) or "Nothing is held" in str(error)
            erased = self.project.settings.build.erase
        self.erased |= set(map(urls.target, erased))
        self.build()
        if not self.was_tampered_with:
            stored = b"".join(gzip.decompress(file.read_bytes()) for file in (self.root / "archive").glob("*.gz"))
            assert not any(f"<title>Page {path}<".encode() in stored for path in self.erased)
        return sorted(self.erased)

    def add_document(self):
        path, edition = f"/doc{self.dice.randrange(3)}", self.dice.choice([0, 1, 2, ABSENT])
        text = {"title": path, "text": f"Edition {edition} {prose((path, edition))}"}
        add_documents(self.project, [{"url": IMPORTED + path} | ({"deleted": True} if edition is ABSENT else text)])
        self.imported[path] = edition
        return path, edition

    def roll_back(self):
        try:
            snapshot = self.project.roll_back()
        except GleaneryError as error:
            return str(error)
        if not self.was_tampered_with:
            assert not self.erased & set(self.served())
        return snapshot.pages

    def squeeze(self):
        configure(self.project, archive={"budget_mib": (budget := self.dice.choice([0.001, 100]))})
        return budget

    def flip(self):
        files = [file for file in sorted((self.root / self.dice.choice(PARTS)).rglob("*")) if file.is_file()]
        if files := [file for file in files if file.stat().st_size]:
            content = bytearray((file := self.dice.choice(files)).read_bytes())
            # Much of a database is unused and zero, where a flip would show nothing.
            place = self.dice.choice([at for at, byte in enumerate(content) if byte] or [0])
            content[place] ^= 1 << self.dice.randrange(8)
            file.write_bytes(content)
            self.was_tampered_with = True
            self.is_damaged |= file.relative_to(self.root).parts[0] in ("archive", "state")
            return str(file.relative_to(self.root)), place
        return None

    def back_up(self):
        """One part is copied. Restoring it later leaves parts of different ages, as a backup during a crawl does."""
        shutil.rmtree(self.backups / (part := self.dice.choice(PARTS)), ignore_errors=True)
        with suppress(FileNotFoundError):
            shutil.copytree(self.root / part, self.backups / part)
        return part

    def restore(self):
        shutil.rmtree(self.root / (part := self.dice.choice(PARTS)), ignore_errors=True)
        with suppress(FileNotFoundError):
            shutil.copytree(self.backups / part, self.root / part)
        self.was_tampered_with = True
        self.is_damaged |= part in ("archive", "state")
        return part

    def served(self):
        pages = {urls.target(page.url): page.text for page in self.project.pages()}
        served = {path: int(text.split("Edition ")[1][0]) for path, text in pages.items() if path != "/"}
        assert all(prose((path, edition)) in pages[path] for path, edition in served.items())
        return served

    def build(self):
        """If the loss guard refuses, nothing is published until the operator insists."""
        published = set(self.root.glob("snapshots/[0-9]*"))
        try:
            try:
                self.project.build()
            except loss_guard.LossError:
                assert self.was_tampered_with or set(self.root.glob("snapshots/[0-9]*")) == published
                print("refused", end=" ")
                self.project.build(force=True)
        except NothingToIndexError:
            assert self.is_damaged
            return None
        served = self.served()
        assert not (self.removed | self.erased) & set(served)
        if not self.is_damaged:
            for path in set(self.site.editions) - self.kept_out():
                assert served.get(path) in self.site.may_hold.get(path, {ABSENT}), path
        if not self.was_tampered_with:
            assert {path: served.get(path) for path in self.imported} == self.imported
        return served

    def kept_out(self):
        """A removal follows a page to where it has moved, and the model does not say when the engine sees that."""
        named = self.removed | self.erased
        return named | {f"/p{n}" for n in range(5, len(self.site.editions)) if named}

    def settle(self):
        """Three monthly crawls of a healthy site bring the results into line with it, whatever came before."""
        self.site.outage = None
        for _ in range(3):
            self.pass_hours(31 * 24)
            self.crawl()
        self.site.may_hold = {path: {edition} for path, edition in self.site.pages().items()}
        self.is_damaged = False
        served = self.build()
        noindex = sum(end == "noindex" for end in self.site.ends.values())
        assert self.project.status().fetched - 1 - len(set(self.site.pages()) - self.erased) in range(noindex + 1)
        return served


WEIGHTS = {"edit": 5, "add": 1, "end": 3, "revive": 2, "outage": 2, "wait": 5, "crawl": 5, "refresh": 3, "build": 3}
WEIGHTS |= {"remove": 1, "squeeze": 1, "flip": 2, "back_up": 2, "restore": 1, "settle": 1}
WEIGHTS |= {"erase": 1, "add_document": 2, "roll_back": 1}


@pytest.mark.parametrize("seed", range(int(os.environ.get("GLEANERY_STORIES", 3))))
def test_the_results_follow_the_model(seed, site, new_project, pass_hours, tmp_path, monkeypatch):
    monkeypatch.setattr(loss_guard, "MIN_PAGES", 2)
    dice = random.Random(seed)
    story = Story(dice, site, new_project(site.url, crawl={"backoff": 0, "tries": 2}), pass_hours, tmp_path)
    # Every second story does no damage, so that the model stays exact to its end.
    weights = WEIGHTS | dict.fromkeys(["flip", "back_up", "restore"] * (seed % 2), 0)
    for step in ["crawl", *dice.choices(list(weights), list(weights.values()), k=STEPS), "settle"]:
        print(step, end=" ")
        print(getattr(story, step)())
