from gleanery.parse.cache import CachedParse
from gleanery.parse.history import UrlHistory
from gleanery.parse.summary import Summary
from gleanery.store.archive import Source

PAGE, FIRST, SECOND = (
    CachedParse(Summary("https://example.org/", at, outcome), None, Source("a.warc.gz", 0), (0, 0))
    for at, outcome in enumerate(["page", "missing", "missing"])
)


def folded(*items):
    history = UrlHistory()
    for item in sorted(items, key=lambda item: item.summary.fetched_at):
        history.add(item)
    return history


def test_one_404_that_is_stored_twice_removes_nothing():
    assert folded(PAGE, FIRST, FIRST).page == PAGE


def test_a_page_that_outlives_a_compaction_stays_removed():
    assert folded(PAGE, *folded(PAGE, FIRST, SECOND).needed()).page is None
