"""Compare a project with another folder or a running server."""

import logging
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from functools import cached_property, partial
from pathlib import Path
from urllib.parse import parse_qs

from gleanery import urls
from gleanery.coverage import SAMPLERS, samplers
from gleanery.coverage.estimate import Coverage, SamplingPlan, compare
from gleanery.coverage.index import Document, Index
from gleanery.errors import UsageError
from gleanery.project.project import Project
from gleanery.project.tokens import given_token
from gleanery.queries import MAX_TEXT, Query, Results

log = logging.getLogger(__name__)


def measure(
    project: Project, against: str, token: str, survey: SamplingPlan, watch: Callable[[int], object] | None
) -> Coverage:
    ours = LocalIndex(project)
    with _other(project, against, token) as theirs:
        return compare(ours, theirs, survey, watch or (lambda _: None))


def choose_sampler(
    project: Project, name: str, queries: Sequence[str] | Mapping[str, int], hosts: Sequence[str]
) -> samplers.Sampler:
    if name not in SAMPLERS:
        raise UsageError(f"There is no sampler named {name[:40]!r}. Choose from {', '.join(SAMPLERS)}.")
    if (queries and name != "random-search") or (hosts and name != "random-address"):
        raise UsageError("Searches are for --sampler random-search only, and hosts for --sampler random-address.")
    if name == "random-search":
        logged = Counter(queries or {search.text: search.times for search in project.traffic().searches()})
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


def _other(project: Project, against: str, token: str) -> AbstractContextManager[Index]:
    # A name like example.org could be a mistyped folder, and our pages' words should not go to a guess.
    url = urls.typed(against) if ":" in against and not Path(against).is_dir() else None
    if url is None:
        if not Path(against).is_dir():
            raise UsageError(
                f"There is no folder {against}. For a server, write its address like https://example.org/."
            )
        return nullcontext(LocalIndex(Project(against)))

    from gleanery.project.remote_index import open_rival

    address, _, query = url.partition("?")
    [linked_token, *_] = parse_qs(query).get("token", [""])
    if project.snapshot().private:
        log.warning("The addresses and rare words of private pages are sent to %s.", urls.host(url))
    root = address.removesuffix("/").removesuffix("/api/search") + "/"
    return open_rival(root, given_token(token) or given_token(linked_token), project.settings)


class LocalIndex:
    """A project as an `Index`. It keeps to one snapshot."""

    def __init__(self, project: Project) -> None:
        self.name = str(project.folder.root)
        self._project, self._engine = project, project.snapshot().engine

    def search(self, query: Query) -> Results:
        return self._engine.search(query)

    def page(self, url: str) -> Document | None:
        stored = self._engine.page(url)
        return stored and Document(url, stored[0].title, stored[1])

    def links(self, url: str) -> list[str]:
        return self._links(url)

    @cached_property
    def _links(self) -> Callable[[str], list[str]]:
        from gleanery.graph.links import NO_CREDIT
        from gleanery.indexer.corpus import NOWHERE, Corpus
        from gleanery.parse.summary import link_table
        from gleanery.project.writing import cache_of

        corpus = Corpus(cache_of(self._project.folder, self._project.settings))
        if not len(corpus):
            raise UsageError(f"{self.name} has no stored links to walk. Build it again, or choose another sampler.")

        def links(url: str) -> list[str]:
            if (page := corpus.number(url)) == NOWHERE:
                return []
            table = link_table(corpus.cache.links(corpus.places[page]))
            keys = table["key"][table["traits"] & NO_CREDIT == 0].tolist()
            return [corpus.urls[corpus.by_key[key]] for key in keys if key in corpus.by_key]

        return links
