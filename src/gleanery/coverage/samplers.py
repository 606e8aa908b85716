"""There are four ways to draw pages from an engine. Each gives a function whose calls are independent draws."""

from collections.abc import Callable, Mapping, Sequence
from functools import cache
from itertools import accumulate
from random import Random

from gleanery.coverage.index import Index
from gleanery.coverage.matches import MatchSampler
from gleanery.errors import UsageError
from gleanery.queries import Query

Draw = Callable[[], list[str]]
Sampler = Callable[[Index, Random], Draw]

RESTART_CHANCE = 0.15
RESULTS_SEEN = 10
_LINKS_TRIED = 20


def random_query(index: Index, dice: Random) -> Draw:
    """A result of a random query. Every page has the same chance."""
    matches = MatchSampler(index)
    return lambda: matches.draw(dice)


def random_walk(index: Index, dice: Random) -> Draw:
    """The pages along a walk that starts anywhere and keeps within the index. It favours well-linked pages."""
    start, links = random_query(index, dice), cache(index.links)

    @cache
    def is_held(url: str) -> bool:
        return index.page(url) is not None

    def draw() -> list[str]:
        walk = start()
        while walk and dice.random() > RESTART_CHANCE:
            targets = links(walk[-1])
            if not (step := next(filter(is_held, dice.sample(targets, min(len(targets), _LINKS_TRIED))), None)):
                break
            walk.append(step)
        return walk

    return draw


def random_search(queries: Mapping[str, int], index: Index, dice: Random) -> Draw:
    """The first results of a search that someone made, by how often it was. It favours what people look for."""

    @cache
    def results(text: str) -> list[str]:
        return [hit.url for hit in index.search(Query(text, limit=RESULTS_SEEN)).hits]

    if not any(map(results, queries)):
        raise UsageError(f"None of the logged searches finds a page in {index.name}. Give others, or another sampler.")
    texts, weights = [*queries], [*accumulate(queries.values())]
    return lambda: results(dice.choices(texts, cum_weights=weights)[0])


def random_address(hosts: Sequence[str], index: Index, dice: Random) -> Draw:
    """A page of a listed host. It favours small sites. The pages come from the index, so no host is contacted."""

    @cache
    def pages_of(host: str) -> MatchSampler:
        bare = host.removeprefix("www.")
        return MatchSampler(index, filters=(("site", bare), ("site", f"www.{bare}")))

    if not any(pages_of(host).total for host in hosts):
        raise UsageError(f"{index.name} has no page from a listed host. Add its hosts, with their ports, to the list.")

    def draw() -> list[str]:
        while not (pages := pages_of(dice.choice(hosts))).total:
            pass
        return pages.draw(dice)

    return draw
