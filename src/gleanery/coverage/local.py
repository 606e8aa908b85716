"""A search engine on this machine, as a coverage estimate sees it."""

from collections.abc import Callable
from functools import cached_property

from gleanery.coverage.index import Document
from gleanery.errors import UsageError
from gleanery.parse.cache import ParseCache
from gleanery.queries import Query, Results
from gleanery.search.served import QueryEngine
from gleanery.search.stored import require_all


class LocalIndex:
    """An `Index` over one snapshot. Links come from the parse cache, which is opened only for a walk."""

    def __init__(self, name: str, engine: QueryEngine, open_cache: Callable[[], ParseCache]) -> None:
        self.name = name
        self._engine, self._open_cache = engine, open_cache

    def search(self, query: Query) -> Results:
        require_all(results := self._engine.search(query))
        return results

    def page(self, url: str) -> Document | None:
        stored = self._engine.page(url)
        return stored and Document(url, stored[0].title, stored[1])

    def links(self, url: str) -> list[str]:
        return self._links(url)

    @cached_property
    def _links(self) -> Callable[[str], list[str]]:
        from gleanery.graph.links import NO_CREDIT
        from gleanery.index.arrays import NOWHERE
        from gleanery.indexer.folding import whole_corpus
        from gleanery.parse.summary import link_table

        corpus = whole_corpus(self._open_cache())
        if not len(corpus):
            raise UsageError(f"{self.name} has no stored links to walk. Build it again, or choose another sampler.")

        def links(url: str) -> list[str]:
            if (page := corpus.number(url)) == NOWHERE:
                return []
            table = link_table(corpus.cache.links(corpus.item(page).place))
            targets = corpus.numbering.of(table["key"][table["traits"] & NO_CREDIT == 0])
            return corpus.take(targets[targets != NOWHERE]).urls

        return links
