import random

import pytest
from msgspec.structs import replace

from gleanery import urls
from gleanery.errors import GleaneryError, UsageError
from gleanery.records import Entry
from gleanery.store.changes import ChangeLog, state_of


def entry(number, version):
    return Entry(f"https://example.org/{number}", "Title", "en", "", "html", {}, 0, 0, 0, text_digest=version)


def test_the_changes_between_any_two_snapshots_turn_the_one_into_the_other(tmp_path):
    dice, log, snapshots, served = random.Random(0), ChangeLog(tmp_path), {}, None
    for name in map(str, range(40)):
        before = snapshots.get(served, {})
        changed = {each.url: each for each in (entry(dice.randrange(12), dice.randrange(3)) for _ in range(3))}
        removed = {url for url in before if url not in changed and dice.random() < 0.15}
        snapshots[name] = {url: each for url, each in (before | changed).items() if url not in removed}
        if log.ends_with(served) and dice.random() < 0.8:
            log.record(name, map(state_of, changed.values()), [*map(urls.key, removed)])
        else:
            log.record(name, map(state_of, snapshots[name].values()), None)
        served = dice.choice([name, name, name, dice.choice(list(snapshots))])  # now and then a rollback

        for earlier, pages in snapshots.items():
            told, now = dict(log.between(earlier, served)), snapshots[served]
            assert {url for url in pages | now if pages.get(url) != now.get(url)} <= told.keys()
            assert all(told[url] for url in pages.keys() - now.keys())


def test_only_what_a_page_says_counts_as_a_change(tmp_path):
    log, pages = ChangeLog(tmp_path), [entry(number, 0) for number in range(3)]
    log.record("first", map(state_of, pages), None)
    later = [replace(pages[0], authority=1, digest=7), replace(pages[1], facets={"a": ("b",)})]
    log.record("second", map(state_of, later), None)
    assert log.between("first", "second") == [(pages[1].url, True), (pages[2].url, True)]
    with pytest.raises(UsageError, match="no record of the snapshot 'third'"):
        log.between("third", "second")


@pytest.mark.parametrize("intact", [0, 4096])
def test_a_damaged_log_or_inventory_is_begun_anew(new_project, intact):
    project, record = new_project(), {"url": "https://example.org/a", "title": "A"}
    log = ChangeLog(project.folder.state)
    log.record("first", [state_of(entry(0, 0))], None)
    project.add(record)
    for path in project.folder.state.glob("*.sqlite"):
        path.write_bytes(path.read_bytes()[:intact].ljust(path.stat().st_size, b"?"))

    assert not log.ends_with("first")
    log.record("second", [state_of(entry(0, 0))], None)
    assert log.ends_with("second")
    with pytest.raises(GleaneryError, match="set aside"):
        project.add(record)
    assert project.add(record) == 1
