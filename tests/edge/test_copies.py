import errno
import json
import shutil
import threading
from types import SimpleNamespace

import msgspec
import pytest

from gleanery.edge import sync
from gleanery.errors import FormatError, GleaneryError, OriginError
from gleanery.project import Project
from gleanery.store.snapshots import Snapshots, checksum
from tests.loopback import Reply, html, redirect
from tests.projects import harvest, paths

MANIFEST = "/snapshots/manifest.json"


class Mirror:
    """A plain web server that shows a snapshot's files, and that a test can make misbehave."""

    def __init__(self, site):
        self.site, self.url = site, site.url

    def show(self, snapshot):
        self.manifest = json.loads((snapshot / "manifest.json").read_text())
        self.site.pages = {MANIFEST: lambda _: json.dumps(self.manifest)}
        for name, file in self.manifest["files"].items():
            self.site.pages[self.target(file)] = Reply((snapshot / name).read_bytes())
        self.site.log.clear()

    def largest(self, other_than=()):
        files = [file for file in self.manifest["files"].values() if file not in other_than]
        target = self.target(max(files, key=lambda file: file["size"]))
        return target, self.site.pages[target].body

    def target(self, file):
        return f"/snapshots/files/{file['sha256']}"


@pytest.fixture
def behind(built, site, new_edge):
    """An edge on one snapshot, whose origin has just published the next."""
    old, new = Snapshots(built.folder.snapshots).published()
    mirror = Mirror(site)
    mirror.show(old)
    edge = new_edge(mirror.url)
    edge.update()
    old_files = list(mirror.manifest["files"].values())
    mirror.show(new)
    target, content = mirror.largest(other_than=old_files)
    return SimpleNamespace(
        edge=edge, mirror=mirror, site=site, old=old, new=new, old_files=old_files, target=target, content=content
    )


def fails_and_keeps_serving(behind, kind, message):
    with pytest.raises(kind, match=message):
        behind.edge.update()
    assert behind.edge.search("")["total"] == 150
    assert behind.edge.get("/healthz").json()["snapshot"] == behind.old.name


def cut_short(content):
    def answer(handler):
        handler.send_response(200)
        handler.send_header("Content-Length", len(content))
        handler.end_headers()
        handler.wfile.write(content[: len(content) // 2])

    return answer


def test_a_new_edge_is_not_ready_until_it_has_the_whole_snapshot(built, site, new_edge):
    mirror = Mirror(site)
    mirror.show(built.snapshot().folder)
    target, content = mirror.largest()
    edge, statuses = new_edge(mirror.url), []
    site.pages[target] = lambda _: statuses.append(edge.get("/healthz").status_code) or Reply(content)
    edge.update()
    assert (statuses, edge.get("/healthz").status_code) == ([503], 200)


def test_an_edge_answers_as_its_origin_does_and_pages_in_the_same_order(origin, new_edge):
    edge = new_edge(origin.url)
    edge.update()
    pages = [edge.search("grammar", limit=7, offset=offset) for offset in range(0, 189, 7)]
    assert pages == [origin.search("grammar", limit=7, offset=offset) for offset in range(0, 189, 7)]
    assert len({hit["url"] for page in pages for hit in page["hits"]}) == 180
    assert edge.get("/api/search?limit=-1").status_code == 400


def test_only_search_data_travels(origin, new_edge):
    edge = new_edge(origin.url)
    edge.update()
    assert {path.name for path in edge.project.folder.root.iterdir()} == {"gleanery.toml", "snapshots", "state"}
    assert not (edge.project.searcher.snapshot().folder / "report").exists()
    for secret in (origin.project.folder.settings, *(origin.project.snapshot().folder / "report").iterdir()):
        assert origin.get(f"/snapshots/files/{checksum(secret).sha256}").status_code == 404


def test_only_files_that_changed_are_fetched(behind):
    assert behind.edge.update().id == behind.edge.search()["snapshot"] == behind.new.name
    changed = {behind.mirror.target(file) for file in behind.mirror.manifest["files"].values()}
    changed -= set(map(behind.mirror.target, behind.old_files))
    assert sorted(behind.site.asked) == sorted([MANIFEST, *changed])
    assert len(changed) < len(behind.mirror.manifest["files"])
    assert behind.site.connections == 1


def test_an_unchanged_manifest_is_not_sent_again(behind, origin):
    tag = origin.get(MANIFEST).headers["ETag"]
    assert origin.get(MANIFEST, headers={"If-None-Match": tag}).status_code == 304

    answers = [Reply(status=304), Reply(json.dumps(behind.mirror.manifest), headers={"ETag": tag})]
    behind.site.pages[MANIFEST] = lambda _: answers.pop()
    assert behind.edge.update() == behind.edge.update()
    assert behind.site.log[-1].headers["If-None-Match"] == tag


@pytest.mark.parametrize("knows_ranges", [True, False])
def test_a_broken_transfer_resumes_after_a_restart(behind, new_edge, knows_ranges):
    behind.site.pages[behind.target] = cut_short(behind.content)
    fails_and_keeps_serving(behind, OriginError, "line to .* failed")
    behind.edge.close()

    half = len(behind.content) // 2
    behind.site.pages[behind.target] = Reply(behind.content[half:], 206) if knows_ranges else Reply(behind.content)
    behind.site.log.clear()
    assert new_edge(None).update().id == behind.new.name
    assert behind.site.log[1].headers["Range"] == f"bytes={half}-"


def test_a_server_sends_the_rest_of_a_file_but_nothing_of_an_earlier_snapshot(origin):
    snapshot = origin.project.snapshot()
    name, file = max(snapshot.manifest.files.items(), key=lambda item: item[1].size)
    reply = origin.get(f"/snapshots/files/{file.sha256}", headers={"Range": "bytes=100-"})
    assert (reply.status_code, reply.content) == (206, (snapshot.folder / name).read_bytes()[100:])
    origin.publish(500)
    dropped = set(snapshot.manifest.files.values()) - set(origin.project.snapshot().manifest.files.values())
    assert {origin.get(f"/snapshots/files/{file.sha256}").status_code for file in dropped} == {404}


@pytest.mark.parametrize(
    "damage", [lambda content: content[:-1] + bytes([content[-1] ^ 1]), lambda content: content * 9]
)
def test_a_wrong_file_is_refused_and_fetched_again(behind, damage):
    behind.site.pages[behind.target] = Reply(damage(behind.content))
    fails_and_keeps_serving(behind, OriginError, "checksum")
    behind.site.pages[behind.target] = Reply(behind.content)
    assert behind.edge.update().id == behind.new.name


def test_a_snapshot_published_in_mid_download_is_followed_without_mixing_the_two(behind, origin):
    origin.publish(500)
    behind.site.pages[behind.target] = lambda _: (
        behind.mirror.show(origin.project.snapshot().folder) or Reply(status=404)
    )
    fails_and_keeps_serving(behind, OriginError, "404")
    behind.edge.update()
    assert behind.edge.search("grammar") == origin.search("grammar")
    assert not (behind.edge.project.folder.snapshots / ".incoming").exists()


def test_an_origin_that_rolls_back_is_followed_without_a_download(behind):
    behind.edge.update()
    behind.mirror.show(behind.old)
    behind.edge.update()
    assert (behind.edge.search("")["total"], behind.site.asked) == (150, [MANIFEST])


def test_it_restarts_and_shows_its_age_with_the_origin_gone(origin, new_edge):
    edge = new_edge(origin.url)
    edge.update()
    expected, checked_at = origin.search(), edge.get("/api/edge").json()["checked_at"]
    origin.close()
    edge.close()

    edge = new_edge(None)
    with pytest.raises(OriginError, match=origin.url.rstrip("/")):
        edge.update()
    assert edge.search() == expected
    assert (
        edge.get("/api/edge").json()["checked_at"]
        == Project(edge.project.folder.root).status().checked_at
        == checked_at
    )
    assert edge.get("/healthz").json()["age"] > 0
    assert "A local copy, last checked" in edge.get("/").text


def test_a_damaged_copy_is_mended_at_the_next_start(origin, new_edge):
    edge = new_edge(origin.url)
    edge.update()
    labels = edge.project.searcher.snapshot().folder / "catalog/overview"
    edge.close()
    labels.write_bytes(b"\xc1" * labels.stat().st_size)
    edge = new_edge(None)
    edge.update()
    assert edge.search() == origin.search()


def test_an_edge_can_be_an_origin(origin, new_edge):
    near = new_edge(origin.url)
    far = new_edge(near.url, "far")
    with pytest.raises(OriginError, match="503"):
        far.update()
    near.update()
    far.update()
    assert far.search() == origin.search()


@pytest.mark.parametrize("cache", [0, 10])
def test_a_removed_page_leaves_the_edge(site, new_project, new_origin, new_edge, cache):
    site.pages = {"/": html("Home", "/a", "/b"), "/a": html("Aardvark"), "/b": html("Badger")}
    harvest(project := new_project(site.url))
    edge = new_edge(new_origin(project).url, cache=cache)
    edge.update()
    assert edge.search("aardvark")["total"] == 1

    site.pages["/a"] = Reply(status=410)
    project.crawl(refresh=True)
    project.build(force=True)
    edge.update()
    assert paths(project) == {"/", "/b"}
    assert edge.search("aardvark")["total"] == 0
    assert edge.get("/api/page", params={"url": f"{site.url}/a"}).status_code == 404


def test_a_manifest_cannot_write_where_it_likes(behind, tmp_path):
    outside = tmp_path / "outside"
    names = [str(outside), "../../../outside", "a/../../../../outside", "..\\..\\outside", "C:outside", "", "a//b"]
    names += [".", "a\n", "manifest.json", "report/pages", "x" * 300]
    honest, file = behind.mirror.manifest, next(iter(behind.mirror.manifest["files"].values()))
    changes = [{"files": honest["files"] | {name: file}} for name in names]
    changes += [{"id": id} for id in ("../../outside", str(outside), "..", "CURRENT", ".incoming", "")]
    changes += [{"files": {"a": file | wrong}} for wrong in ({"sha256": "../../../outside"}, {"size": -1})]
    for change in [*changes, {"built_at": 1e300}]:
        behind.mirror.manifest = honest | change
        fails_and_keeps_serving(behind, FormatError, "is refused")
    assert set(behind.site.asked) == {MANIFEST}
    assert not outside.exists()


def test_a_wrong_origin_is_explained(behind, new_site):
    elsewhere = new_site()
    for answer, message in [
        (Reply("Not found", 404), "Is it a Gleanery server"),
        (html("A shop"), "not a snapshot's manifest"),
        (" " * 20_000_000, "too long"),
        (redirect(elsewhere.url + MANIFEST), "redirects to"),
        (json.dumps({"format": 99}), "Upgrade Gleanery"),
    ]:
        behind.site.pages[MANIFEST] = answer
        fails_and_keeps_serving(behind, GleaneryError, message)
    assert not elsewhere.log


def test_an_index_from_another_release_is_not_switched_to(behind, tmp_path):
    later = shutil.copytree(behind.new, tmp_path / "later")
    (later / "catalog/catalog.json").write_text('{"recipe": {"format": 99}}')
    (later / "manifest.json").unlink()
    manifest = Snapshots(tmp_path).describe(later, {}, 180, (), private=False)
    (later / "manifest.json").write_bytes(msgspec.json.encode(manifest))
    behind.mirror.show(later)
    fails_and_keeps_serving(behind, FormatError, "Run one release on both")


def test_a_snapshot_too_large_for_the_disk_is_not_started(behind):
    behind.mirror.manifest["files"]["huge"] = {"size": 10**18, "sha256": "0" * 64}
    fails_and_keeps_serving(behind, GleaneryError, "MB too full")
    assert behind.site.asked == [MANIFEST]


def test_a_disk_that_fills_up_meanwhile_is_explained(behind, monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(sync, "link", full)
    fails_and_keeps_serving(behind, GleaneryError, "No space left on device. Make room")


def test_following_tells_of_trouble_once_and_of_its_end(behind, caplog):
    answers = iter([Reply(status=502), Reply(status=502)])
    behind.site.pages[MANIFEST] = lambda _: next(answers, json.dumps(behind.mirror.manifest))
    stop, told = threading.Event(), []
    behind.edge.project.follow(stop, lambda manifest: (told.append(manifest.id), stop.set()))
    [trouble] = caplog.messages
    assert "502" in trouble
    assert f"{behind.old.name} is served meanwhile" in trouble
    assert told == [behind.new.name]
