"""A project's coverage is measured against another folder, or a running server."""

import logging
import os
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from functools import partial
from pathlib import Path
from urllib.parse import parse_qs

from gleanery import urls
from gleanery.coverage import SAMPLERS, samplers
from gleanery.coverage.estimate import Coverage, SamplingPlan, compare
from gleanery.coverage.index import Index
from gleanery.coverage.local import LocalIndex
from gleanery.errors import UsageError
from gleanery.project.indexer import Indexer
from gleanery.project.searcher import Searcher
from gleanery.project.tokens import given_token
from gleanery.queries import MAX_TEXT
from gleanery.store.folder import Folder
from gleanery.traffic import Traffic

log = logging.getLogger(__name__)

_LONGEST_ADDRESS = 2000


def measure(
    searcher: Searcher, against: str, token: str, survey: SamplingPlan, watch: Callable[[int], object] | None
) -> Coverage:
    ours = local_index(searcher)
    with _other(searcher, against, token) as theirs:
        return compare(ours, theirs, survey, watch or (lambda _: None))


def choose_sampler(
    folder: Folder, name: str, queries: Sequence[str] | Mapping[str, int], hosts: Sequence[str]
) -> samplers.Sampler:
    if name not in SAMPLERS:
        raise UsageError(f"There is no sampler named {name[:40]!r}. Choose from {', '.join(SAMPLERS)}.")
    if (queries and name != "random-search") or (hosts and name != "random-address"):
        raise UsageError("Searches are for --sampler random-search only, and hosts for --sampler random-address.")
    if name == "random-search":
        logged = Counter(queries or {search.text: search.times for search in Traffic(folder.state).searches()})
        usable = {text: times for text, times in logged.items() if text.strip() and len(text) <= MAX_TEXT and times > 0}
        if not usable:
            raise UsageError("random-search needs logged searches, and there are none. Give a file with --queries.")
        return partial(samplers.random_search, usable)
    if name == "random-address":
        from gleanery.settings.seeds import check_seeds

        if not hosts:
            raise UsageError("random-address draws only from hosts that you list. Give a file with --hosts.")
        listed = dict.fromkeys(urls.host(url).removeprefix("www.") for url in check_seeds(hosts))
        return partial(samplers.random_address, [*listed])
    return samplers.random_walk if name == "random-walk" else samplers.random_query


def _other(searcher: Searcher, against: str, token: str) -> AbstractContextManager[Index]:
    # A name like example.org could be a mistyped folder, and our pages' words should not go to a guess.
    is_folder = os.path.isdir(against)  # noqa: PTH112 (Path raises an error for a name that is too long)
    url = urls.typed(against) if ":" in against and not is_folder and len(against) <= _LONGEST_ADDRESS else None
    if url is None:
        if not is_folder:
            raise UsageError(
                f"There is no folder {against[:200]}. For a server, write its address like https://example.org/."
            )
        return nullcontext(local_index(Searcher(Folder(Path(against)))))

    from gleanery.coverage.remote import open_remote

    address, _, query = url.partition("?")
    [linked_token, *_] = parse_qs(query).get("token", [""])
    if searcher.snapshot().private:
        log.warning("The addresses and rare words of private pages are sent to %s.", urls.host(url))
    root = address.removesuffix("/").removesuffix("/api/search") + "/"
    token, settings = given_token(token) or given_token(linked_token), searcher.settings
    return open_remote(root, token, settings.seeds, settings.crawl, settings.network)


def local_index(searcher: Searcher) -> LocalIndex:
    folder, settings = searcher.folder, searcher.settings
    (engine := searcher.snapshot().engine).lease()
    return LocalIndex(str(folder.root), engine, lambda: Indexer(folder, settings).parse_cache())
