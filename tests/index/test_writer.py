import json
import random
import shutil
import subprocess
import sys

import pytest
from msgspec.structs import replace

from gleanery import urls
from gleanery.errors import FormatError
from gleanery.index import segment
from gleanery.index.layout import SEGMENTS_FOLDER
from gleanery.index.lexicon import Lexicon
from gleanery.index.options import IndexOptions
from gleanery.queries import Query
from tests.index.catalogs import SITE, WORDS, names, open_engine, page, random_page, write

QUERIES = [Query(text, explain=True, limit=30) for text in ("", *WORDS[::7], "bramp brank", '"bramp brank" -clomp')]


def answers(folder):
    engine = open_engine(folder)
    return [engine.search(query) for query in QUERIES]


def matches(folder):
    """Scores may differ a little with an index's history, as Tantivy counts dead rows in a page's mean length."""
    engine = open_engine(folder)
    replies = [engine.search(replace(query, limit=100)) for query in QUERIES]
    return list(engine.pages()), [(each.total, each.facets, each.total > 100 or set(names(each))) for each in replies]


def files(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def random_pages(count):
    dice = random.Random(1)
    return [random_page(dice, number) for number in range(count)]


def test_an_update_replaces_the_old_text(tmp_path):
    others = [page(f"other-{number}", "unchanged") for number in range(9)]
    write(tmp_path / "old", [page("a-1", "walrus"), *others])
    read = write(tmp_path / "new", [page("a-1", "trombone"), *others], previous=tmp_path / "old")

    engine = open_engine(tmp_path / "new")
    assert read == [0]
    assert names(engine.search(Query("trombone"))) == ["a-1"]
    assert engine.search(Query("walrus")).total == engine.search(Query("walrys")).total == 0
    assert engine.suggest("walr") == []


def test_many_updates_match_as_a_fresh_build_and_disk_use_levels_off(tmp_path):
    dice, pages, sizes, segments = random.Random(2), dict(enumerate(random_pages(100))), [], []
    write(previous := tmp_path / "first", pages.values())
    for update in range(40):
        number = dice.randrange(110)
        pages[number] = random_page(dice, number)
        pages.pop(dice.randrange(1200), None)
        before = files(previous)
        write(folder := tmp_path / str(update), pages.values(), previous=previous)
        assert files(previous) == before
        shutil.rmtree(previous)
        previous = folder
        sizes.append(sum(map(len, files(folder).values())))
        segments.append(len(list((folder / SEGMENTS_FOLDER).iterdir())))
        if update % 10 == 9:
            write(fresh := tmp_path / f"fresh-{update}", pages.values())
            assert matches(folder) == matches(fresh)
    assert max(sizes) < 1.6 * sizes[0]
    assert 2 < max(segments) <= 6


def test_a_page_can_go_back_to_its_old_text(tmp_path):
    others, previous = random_pages(20), None
    for step, text in enumerate(["walrus", "trombone", "walrus"]):
        write(tmp_path / str(step), [page("a", text), *others], previous=previous)
        previous = tmp_path / str(step)
    engine = open_engine(previous)
    assert [engine.search(Query(text)).total for text in ("walrus", "trombone")] == [1, 0]


def test_new_scores_need_no_text_and_only_their_table_is_written(tmp_path):
    write(tmp_path / "old", [page("a", "walrus"), page("b", "walrus")])
    assert (
        write(tmp_path / "new", [page("a", "walrus"), page("b", "walrus", authority=1)], previous=tmp_path / "old")
        == []
    )
    assert names(open_engine(tmp_path / "new").search(Query("walrus"))) == ["b", "a"]
    assert [path.name for path in (tmp_path / "new" / SEGMENTS_FOLDER).glob("*/*") if path.stat().st_nlink == 1] == [
        "table"
    ]


def test_a_change_alone_leaves_the_other_pages_as_they_are(tmp_path):
    pages = [page(name, f"walrus {name}{name}") for name in "abcdefgh"]
    write(tmp_path / "old", pages)
    changed = [page("a", "walrus", facets={"size": ("big",)}), pages[1], page("z", "walrus")]
    assert write(tmp_path / "new", changed, previous=tmp_path / "old", removed=[urls.key(SITE + "c")]) == [0, 2]
    engine = open_engine(tmp_path / "new")
    assert sorted(names(engine.search(Query("walrus")))) == list("abdefghz")
    assert names(engine.search(Query(filters=(("size", "big"),)))) == ["a"]
    assert engine.page(SITE + "d")[1] == "walrus dd"


@pytest.mark.parametrize(
    ("change", "rewritten"),
    [
        ({"options": IndexOptions(words=("生命起源",))}, True),
        ({"lexicon": Lexicon(words=("生命起源",))}, True),
        ({"lexicon": Lexicon(words=("origin of life",))}, False),
    ],
)
def test_only_words_that_bear_on_segmentation_cause_a_full_rewrite(tmp_path, change, rewritten):
    write(tmp_path / "old", [page("a", "研究生命起源")])
    assert bool(write(tmp_path / "new", [page("a", "研究生命起源")], previous=tmp_path / "old", **change)) == rewritten


def test_in_a_full_build_the_neighbours_of_a_page_that_has_gone_are_written_again(tmp_path):
    pages = [page(name, "walrus") for name in "abc"]
    write(tmp_path / "first", pages[:1])
    write(tmp_path / "old", pages, previous=tmp_path / "first")
    assert write(tmp_path / "new", pages[:2], previous=tmp_path / "old") == [1]


def test_small_segments_answer_as_one_does(tmp_path, monkeypatch):
    write(tmp_path / "one", random_pages(60))
    monkeypatch.setattr(segment, "MAX_CHARACTERS", 5000)
    write(tmp_path / "many", random_pages(60))
    assert len(list((tmp_path / "many" / SEGMENTS_FOLDER).iterdir())) == 3
    assert answers(tmp_path / "many") == answers(tmp_path / "one")


def test_the_same_pages_give_the_same_files(tmp_path):
    for name in ("here", "there"):
        write(tmp_path / name, random_pages(10))
    assert files(tmp_path / "here") == files(tmp_path / "there")


def test_another_process_gives_the_same_results_and_reading_writes_nothing(tmp_path):
    write(folder := tmp_path / "catalog", random_pages(30))
    before = files(folder)
    script = (
        "import sys, pathlib; from tests.index.test_writer import answers; print(answers(pathlib.Path(sys.argv[1])))"
    )
    assert subprocess.check_output([sys.executable, "-c", script, folder], text=True).strip() == str(answers(folder))
    assert files(folder) == before


@pytest.mark.parametrize("other", [{"format": 99}, {"analyser": "0"}])
def test_an_index_of_another_release_asks_for_a_rebuild_and_is_left_alone(tmp_path, other):
    write(folder := tmp_path / "old", [page("a", "walrus")])
    header = json.loads((folder / "catalog.json").read_text())
    (folder / "catalog.json").write_text(json.dumps(header | {"config": header["config"] | other}))
    before = files(folder)
    with pytest.raises(FormatError, match="gleanery build"):
        open_engine(folder)
    assert write(tmp_path / "new", [page("a", "walrus")], previous=folder) == [0]
    assert files(folder) == before


def test_an_engine_outlives_its_folder(tmp_path):
    write(tmp_path / "catalog", [page("a", "walrus")])
    engine = open_engine(tmp_path / "catalog")
    shutil.rmtree(tmp_path / "catalog")
    assert engine.search(Query("walrus")).hits[0].snippet == "<mark>walrus</mark>"
    assert engine.page(SITE + "a")[1] == "walrus"
    assert engine.page(SITE + "b") is None


@pytest.mark.parametrize(
    "pages", [[], [page("a", "")], [page("a", "— \x00 ﷺ" + "ﷺ" * 39)]], ids=["none", "blank", "odd"]
)
def test_a_catalog_with_nothing_to_find(tmp_path, pages):
    write(tmp_path / "catalog", pages)
    engine = open_engine(tmp_path / "catalog")
    assert engine.search(Query("walrus")).total == 0
    assert engine.search(Query()).total == len(pages)
    assert engine.suggest("w") == []
