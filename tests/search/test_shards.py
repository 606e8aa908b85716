import random
import shutil
import socket
from contextlib import ExitStack
from functools import partial

import httpx2
import numpy as np
import pytest
from msgspec.structs import replace

from gleanery import urls
from gleanery.index.layout import Header, Share
from gleanery.index.reader import IndexReader
from gleanery.queries import Query
from gleanery.search import remote, wire
from gleanery.search.shard import Shard, ShardError
from gleanery.search.stages import Stages
from gleanery.web.server import in_background, running
from gleanery.web.shards import create_shard_app
from tests.index.catalogs import SITE, WORDS, names, open_engine, page, random_page, write
from tests.projects import add_documents, configure, gleanery, make_project

QUERIES = [
    *(
        Query(text, explain=True)
        for text in ("", *WORDS[::5], "bramp clonk", "brampp", '"bramp brank" -clomp', "nothing")
    ),
    Query("frizz", (("level", "a"), ("tag", "x"), ("tag", "y")), since="2025"),
    Query("bramp site:host1.example/1", within=("brank",)),
    Query("bramp", offset=90, limit=30),
    Query("bramp", order="newest", limit=100),
    Query("bramp", sort="-tag", limit=100),
    Query(like="https://host0.example/99"),
    Query("https://host0.example/99"),
]


class OverTheWire:
    """A shard whose every question and answer is serialised. It dies after so many steps."""

    def __init__(self, folder, share, steps=float("inf")):
        self.shard, self.steps = Shard(IndexReader(folder, share)), steps

    def run(self, step, *args):
        self.steps -= 1
        if self.steps < 0:
            raise ShardError
        reply = step(self.shard, *wire.decode_arguments(step, wire.encode(args)))
        return wire.decode_reply(step, wire.encode(reply))

    def lease(self):
        pass


def shards(folder, count):
    return [OverTheWire(folder, Share(number + 1, count)) for number in range(count)]


@pytest.fixture(scope="module")
def fresh_catalog(tmp_path_factory):
    dice = random.Random(4)
    write(folder := tmp_path_factory.mktemp("fresh") / "catalog", [random_page(dice, number) for number in range(250)])
    return folder


@pytest.mark.parametrize("count", [1, 2, 7])
def test_shards_of_one_segment_answer_exactly_as_one_index_does(fresh_catalog, count):
    whole, sharded = open_engine(fresh_catalog), open_engine(fresh_catalog, shards(fresh_catalog, count))
    for query in QUERIES:
        assert sharded.search(query) == whole.search(query), query


@pytest.mark.parametrize("count", [2, 7])
def test_shards_of_many_segments_give_the_same_counts_and_nearly_the_same_order(worn_catalog, count):
    """Each shard takes the mean length of a page from its own segments."""
    whole, sharded = open_engine(worn_catalog), open_engine(worn_catalog, shards(worn_catalog, count))
    for query in QUERIES:
        ours, theirs = sharded.search(query), whole.search(query)
        assert replace(ours, hits=[]) == replace(theirs, hits=[]), query
        assert len(set(names(ours)) & set(names(theirs))) >= 0.8 * len(theirs.hits), query
    assert set(sharded.suggest("bramp cl")) == set(whole.suggest("bramp cl"))
    keys = np.array([urls.key(f"https://host0.example/{number}") for number in (201, 3, 78)])
    assert sharded.hits(keys) == whole.hits(keys)
    assert sharded.page("https://host0.example/99") == whole.page("https://host0.example/99")


def test_there_can_be_more_shards_than_pages(tmp_path):
    write(folder := tmp_path / "catalog", [page("a", "walrus")])
    assert open_engine(folder, shards(folder, 3)).search(Query("walrus")) == open_engine(folder).search(Query("walrus"))


def test_a_shard_reads_only_its_own_segments_and_the_front_none(worn_catalog, tmp_path):
    def copy(name, segments):
        folder = shutil.copytree(worn_catalog, tmp_path / name, ignore=shutil.ignore_patterns("segments"))
        for segment in segments:
            shutil.copytree(worn_catalog / segment.path(), folder / segment.path())
        return folder

    header, shares = Header.read(worn_catalog), [Share(number, 3) for number in (1, 2, 3)]
    assert len(header.span(shares[0]).segments) == 1
    apart = [OverTheWire(copy(str(share.number), header.span(share).segments), share) for share in shares]
    front, expected = open_engine(copy("front", []), apart), open_engine(worn_catalog, shards(worn_catalog, 3))
    assert [*map(front.search, QUERIES)] == [*map(expected.search, QUERIES)]
    assert sorted(front.pages(), key=lambda page: page[0].url) == [*open_engine(worn_catalog).pages()]


def test_what_spans_the_shards_is_ranked_as_on_one_machine(tmp_path):
    """Editions, translations, pins, weights and sorts by text all compare pages that different shards hold."""
    pages = [
        *(page(f"docs/{version}/tusks", "walrus tusks", "Tusks") for version in ("1.0", "2.0", "stable")),
        *(page(f"{lang}/ice", "walrus", "Ice", lang=lang, translation_of=SITE + "ice") for lang in ("de", "fr")),
        *(page(f"part/{n}", "walrus", f"Part {n}", facets={"size": (str(n), str(30 - n))}) for n in (2, 9, 10, 11)),
    ]
    write(folder := tmp_path / "catalog", pages)
    options = {"pinned": {"tusks": (SITE + "part/9", SITE + "gone")}, "weights": {SITE + "part/1": 3}}
    whole, sharded = open_engine(folder, **options), open_engine(folder, shards(folder, len(pages)), **options)
    sorts = [Query("walrus", sort=sort) for sort in ("title", "-title", "size", "-size")]
    for query in (Query("tusks", explain=True), *(Query("walrus", languages=(each,)) for each in ("de", "fr")), *sorts):
        assert sharded.search(query) == whole.search(query), query
    assert names(sharded.search(Query("tusks"))) == ["part/9", "docs/stable/tusks", "docs/2.0/tusks", "docs/1.0/tusks"]


def test_a_page_is_not_said_to_be_missing_while_its_shard_is_down(worn_catalog):
    alive, dead = shards(worn_catalog, 2)
    dead.steps = 0
    engine = open_engine(worn_catalog, [alive, dead])
    with pytest.raises(ShardError):
        engine.page(dead.shard.reader.entry(dead.shard.reader.own.nonzero()[0].item(0)).url)
    with pytest.raises(ShardError):
        list(engine.pages())


@pytest.mark.parametrize("steps", range(5))
def test_a_shard_that_dies_at_any_step_leaves_the_reply_marked(worn_catalog, steps):
    alive, dying = shards(worn_catalog, 2)
    dying.steps = steps
    results = open_engine(worn_catalog, [alive, dying]).search(Query("trox"))
    assert results.partial
    assert results.hits


def test_stages_can_run_elsewhere(worn_catalog):
    engine, query = open_engine(worn_catalog), Query("bramp clonk", (("level", "a"),))

    def elsewhere(stage, *args):
        reply = stage(engine.stages(), *wire.decode_arguments(stage, wire.encode(args)))
        return wire.decode_reply(stage, wire.encode(reply))

    plan = elsewhere(Stages.plan, query)
    found = elsewhere(Stages.retrieve, query, plan, elsewhere(Stages.embed, plan))
    hits, facets = elsewhere(Stages.snippets, found.ranked, plan.marks), elsewhere(Stages.facets, found)
    assert engine.stages().results(plan, found, hits, facets) == engine.search(query)


def lessons(numbers):
    return [{"url": f"https://example.org/{n}", "title": f"Lesson {n}", "text": f"Grammar n{n}"} for n in numbers]


@pytest.fixture
def project(tmp_path):
    project = make_project(tmp_path / "project")
    add_documents(project, lessons(range(20)))
    project.build()
    return project


@pytest.fixture
def start():
    """Starts a shard server, and gives its address and the way to stop it."""
    with ExitStack() as stack:

        def start(folder, share):
            own = stack.enter_context(ExitStack())
            return own.enter_context(running(partial(create_shard_app, folder, Share.parse(share)), port=0)), own.close

        yield start


def search(url):
    return httpx2.get(f"{url}api/search?q=grammar", trust_env=False)


def test_the_front_fails_over_then_says_partial_then_refuses(project, start):
    (a, stop_a), (b, stop_b), (c, stop_c) = (start(project.folder.root, share) for share in ("1/2", "1/2", "2/2"))
    expected = [hit.url for hit in project.search("grammar").hits]
    configure(project, serve={"shards": [[a, b], [c]]})
    with in_background(project.folder.root, port=0) as front:
        for stop in (stop_a, stop_b):
            reply = search(front).json()
            assert ([hit["url"] for hit in reply["hits"]], reply["total"], reply["partial"]) == (expected, 20, False)
            stop()
        reply = search(front).json()
        assert (reply["total"], reply["facets"]["site"][0]["count"], reply["partial"]) == (10, 10, True)
        assert "some results may be missing" in httpx2.get(f"{front}?q=grammar", trust_env=False).text
        stop_c()
        assert search(front).status_code == 503


def test_a_shard_on_another_snapshot_or_share_is_never_mixed_in(project, start, tmp_path):
    stale = shutil.copytree(project.folder.root, tmp_path / "stale")
    servers = [start(project.folder.root, "1/2")[0], start(stale, "2/2")[0], start(project.folder.root, "2/3")[0]]
    configure(project, serve={"shards": [servers[:1], servers[1:]]})
    with in_background(project.folder.root, port=0) as front:
        before = search(front).json()
        assert not before["partial"]
        add_documents(project, lessons(range(20, 30)))
        project.build()  # the server publishes the import too, so either build may be the latest
        reply = search(front).json()
        assert reply["snapshot"] in {manifest.id for manifest in project.history()} - {before["snapshot"]}
        assert (reply["total"], reply["partial"]) == (15, True)


def test_a_replica_that_hangs_is_given_up_and_rested(project, start, monkeypatch):
    monkeypatch.setattr(remote, "_TIMEOUT_SECONDS", 0.3)
    with socket.create_server(("127.0.0.1", 0)) as silent:
        servers = [f"http://127.0.0.1:{silent.getsockname()[1]}", start(project.folder.root, "1/1")[0]]
        snapshot = project.snapshot()
        engine = open_engine(snapshot.folder / "catalog", remote.remote_shards([servers], snapshot.id, ""))
        for _ in range(3):
            assert replace(engine.search(Query("grammar")), snapshot=snapshot.id) == project.search("grammar")


def test_a_shard_wants_the_snapshot_token_when_replicas_do(project, start):
    configure(project, serve={"replica_token": True})
    url = f"{start(project.folder.root, '1/1')[0]}api/shard/{project.snapshot().id}/1/1/"
    post = partial(httpx2.post, content=wire.encode(([0],)), trust_env=False)
    token = {"Authorization": f"Bearer {project.token('snapshots')}"}
    assert post(url + "stored_pages").status_code == 401
    assert b"Grammar" in post(url + "stored_pages", headers=token).content
    assert post(url + "match", headers=token).status_code == 400
    assert post(url + "unknown", headers=token).status_code == 404


def test_a_wrong_shard_is_a_usage_error(project):
    done = gleanery("serve", project.folder.root, "--shard", "4/3")
    assert (done.returncode, "2/3 for the second" in done.stderr) == (2, True)
