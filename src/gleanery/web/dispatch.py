"""A search runs either on the event loop or in a thread."""

from time import monotonic

from starlette.concurrency import run_in_threadpool

from gleanery.queries import Query, Results
from gleanery.search.served import QueryEngine

_LIGHT_CHARACTERS = 100
_LIGHT_DEPTH = 50
_LIGHT_FILTERS = 8
_SLOW_SECONDS = 0.05
_CAUTION_FACTOR = 10


class Dispatcher:
    """The dispatcher chooses. A thread adds to every search, but a slow search on the loop holds up every visitor.

    So light searches run on the loop and the rest in threads. If a light one proves slow, as on a huge index or a
    cold disk, they all go to threads for ten times as long as it took.
    """

    def __init__(self) -> None:
        self._cautious_until = 0.0

    async def search(self, engine: QueryEngine, query: Query) -> Results:
        start = monotonic()
        if engine.is_remote or start < self._cautious_until or not _is_light(query):
            return await run_in_threadpool(engine.search, query)
        results = engine.search(query)
        if (end := monotonic()) - start > _SLOW_SECONDS:
            self._cautious_until = end + (end - start) * _CAUTION_FACTOR
        return results


def _is_light(query: Query) -> bool:
    return (
        len(query.text) <= _LIGHT_CHARACTERS
        and query.offset + query.limit <= _LIGHT_DEPTH
        and len(query.filters) <= _LIGHT_FILTERS
        and not (query.within or query.like)
    )
