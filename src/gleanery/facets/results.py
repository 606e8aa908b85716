"""Which pages are lists, and which of their links are the items?

A region is the links of one shape on one page. Menus, pagers, tags on cards and boxes of related items all lead to
pages that have the same region again. Results do not, and that tells them apart with no help from URLs or class names.
"""

from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Mapping
from dataclasses import dataclass
from statistics import fmean

from gleanery.facets.pages import SitePage
from gleanery.facets.wording import is_recommendation
from gleanery.outlines import Anchor, Group

_SHORTEST_LIST = 3
"""A template must show this many items once. Its shorter lists are then accepted too."""
_LEAST_SHARE = 0.3
"""Of a page's own text, which its results must hold."""
_CLEAR_SHARE = 0.5
_LIST_TEMPLATE = 0.2
"""Unless this share of a template's regions fill their page, it is an item's, and its short rows are no lists."""
_INTRODUCTION = 300
"""Characters by which a short list's other text may exceed what is usual for its template."""
_LONGEST_FRAME = 700
"""And by which that may exceed the boilerplate. A long index has much other text, but excuses no article."""
_FIXED = 0.75
"""A group that is the same on this share of the pages with its shape, or on all of a few, is part of the template."""
_FIXED_LIST = 0.25
"""Chance makes short lists alike, but hardly long ones."""
_PINNED, _PINNED_PAGES = 0.9, 8
"""And so is a single link on this share of at least so many pages."""
_BAREST = 0.05
"""The text around the links on this share of the pages is taken to be boilerplate and nothing else."""
_LIGHTEST_LEAD = 200
_RARE = 0.2
"""Links with so few targets, beside a shape with many, are to authors and the like."""
_SHORTEST_TITLE = 15
"""A link of a few letters does not make a list of a page that has nothing else."""
_INDEX_SHARE = 0.2
"""A list with this share of known lists among its targets may be an index, whose other targets are short lists."""
_SAMPLE = 12


@dataclass(slots=True, eq=False)
class Region:
    """A region is the links of one shape on one page, which may be its results."""

    page: SitePage
    groups: list[Group]
    targets: list[str]
    weight: int
    rest: int
    """Characters on the page that are neither in this region nor in other links."""
    own_share: float = 0.0
    """Its share of the page once the site's boilerplate is left out."""

    @property
    def shape(self) -> int:
        return self.groups[0].shape

    @property
    def cards(self) -> bool:
        return self.groups[0].cards

    def anchors(self) -> list[Anchor]:
        return [anchor for group in self.groups for anchor in group.anchors]

    def share(self, boilerplate: int = 0) -> float:
        return self.weight / (self.weight + max(self.rest - boilerplate, 0) + 1)


def find_results(pages: Mapping[str, SitePage]) -> dict[str, list[Region]]:
    """The regions that hold each list page's items, the main one first."""
    regions = _regions(pages)
    by_shape: dict[int, list[Region]] = defaultdict(list)
    for own in regions.values():
        for region in own.values():
            by_shape[region.shape].append(region)
    rests = sorted(min(region.rest for region in own.values()) for own in regions.values() if own)
    boilerplate = rests[int(_BAREST * len(rests))] if rests else 0
    for alike in by_shape.values():
        for region in alike:
            region.own_share = region.share(boilerplate)

    outward = {region for alike in by_shape.values() for region in _leading_elsewhere(alike, regions, pages)}
    dominant = {
        region
        for alike in by_shape.values()
        for region in _dominant([region for region in alike if region in outward], boilerplate)
    }
    candidates = {url: [region for region in own.values() if region in dominant] for url, own in regions.items()}
    reach = {shape: len({url for each in alike for url in each.targets}) for shape, alike in by_shape.items()}
    likely = _oriented({url: _heaviest(own, reach) for url, own in candidates.items() if own}, pages)

    mains = {url: _main(candidates[url], likely, reach) for url in sorted(likely)}
    usual = Counter(main.shape for main in mains.values())
    results = {}
    for url, main in mains.items():
        # A short list shows too little to tell its items' links from others, so its template decides.
        others = [each for each in regions[url].values() if each in outward]
        main = max((main, *(each for each in others if each.weight >= main.weight)), key=lambda each: usual[each.shape])
        results[url] = [main, *_leads(main, others)]
    return results | _short_lists(results, regions, outward)


def _regions(pages: Mapping[str, SitePage]) -> dict[str, dict[int, Region]]:
    """Each page's regions by shape, less what the template repeats on every page."""
    bodies = {
        url: [group for group in page.groups if not (group.furniture or group.trail)] for url, page in pages.items()
    }
    uses = Counter(shape for body in bodies.values() for shape in {group.shape for group in body})
    repeats = Counter((group.shape, group.anchors) for body in bodies.values() for group in body)
    links = Counter(
        link
        for body in bodies.values()
        for link in {(group.shape, each.url) for group in body for each in group.anchors}
    )
    pinned = {link for link, count in links.items() if count >= max(_PINNED_PAGES, _PINNED * uses[link[0]])}

    regions: dict[str, dict[int, Region]] = {}
    for url, body in bodies.items():
        shapes: dict[int, list[Group]] = defaultdict(list)
        for group in body:
            fixed = uses[group.shape] * (_FIXED if uses[group.shape] >= _PINNED_PAGES else 1)
            if len(group.anchors) > _SHORTEST_LIST:
                fixed = min(fixed, max(_PINNED_PAGES, _FIXED_LIST * uses[group.shape]))
            if repeats[group.shape, group.anchors] < max(_SHORTEST_LIST, fixed):
                shapes[group.shape].append(group)
        regions[url] = {}
        for shape, alike in shapes.items():
            groups = [group for group in alike if not is_recommendation(group.label)] or alike
            targets = {each.url: None for group in groups for each in group.anchors if (shape, each.url) not in pinned}
            targets.pop(url, None)
            if targets:
                weight = sum(group.weight for group in groups)
                linked = sum(len(anchor.text) for group in groups for anchor in group.anchors)
                rest = max(0, pages[url].unlinked + linked - weight)
                regions[url][shape] = Region(pages[url], groups, list(targets), weight, rest)
    return regions


def _leading_elsewhere(
    alike: list[Region], regions: Mapping[str, Mapping[int, Region]], pages: Mapping[str, SitePage]
) -> list[Region]:
    """Those regions of one shape that lead to pages of another kind."""
    shape = alike[0].shape
    fetched = {target for region in alike for target in region.targets if target in pages}
    if len(fetched) < 2:
        return []
    if not mostly(any(group.shape == shape for group in pages[target].groups) for target in fetched):
        return alike

    # In plain markup, an item's few tags and a list's many results can have the same shape.
    def dwarfs(region: Region, target: str) -> bool:
        if (other := regions[target].get(shape)) is None:
            return True
        is_same_menu = region.groups[-1].label and region.groups[-1].label == other.groups[-1].label
        return not is_same_menu and 2 * other.share() < region.share()

    return [
        region
        for region in alike
        if region.own_share >= _CLEAR_SHARE
        and mostly(dwarfs(region, target) for target in region.targets[:_SAMPLE] if target in pages)
    ]


def _dominant(alike: list[Region], boilerplate: int) -> list[Region]:
    """Those regions of one shape that are what their page is for."""
    long = (each for each in alike if len(each.targets) >= (2 if each.page.other_pages else _SHORTEST_LIST))
    clear = [each.rest for each in long if each.own_share >= _LEAST_SHARE]
    if not clear:
        return []
    sizable = (each for each in alike if len(each.targets) > 1 or each.weight >= _SHORTEST_TITLE)
    filling = [each for each in sizable if each.own_share >= _LEAST_SHARE]
    if len(filling) < _LIST_TEMPLATE * len(alike):
        return filling
    usual = min(sorted(clear)[len(clear) // 2], boilerplate + _LONGEST_FRAME)
    return [each for each in alike if each.own_share >= _LEAST_SHARE or each.rest <= usual + _INTRODUCTION]


def _main(regions: list[Region], lists: set[str], reach: Mapping[int, int]) -> Region:
    """Links to other lists are the results only where there are no others: a course is an item with lessons."""
    least = _RARE * max(reach[each.shape] for each in regions)
    many = [each for each in regions if reach[each.shape] >= least]
    of_items = [each for each in many if not mostly(target in lists for target in each.targets)]
    main = _heaviest(of_items or regions, reach)
    # But a row of a forum's index names a board, and then its latest thread.
    first = next(each for each in regions if each.weight == main.weight)
    return first if not main.cards and reach[first.shape] >= reach[main.shape] else main


def _heaviest(regions: list[Region], reach: Mapping[int, int]) -> Region:
    """Recommendations count only where there is nothing else.

    A shape's `reach` is the number of its targets on the site. Items are many, where their authors or boards are few.
    """

    def rank(region: Region) -> tuple[bool, float]:
        is_own = not is_recommendation(region.groups[0].label)
        return is_own, region.weight * reach[region.shape]

    return max(regions, key=rank)


def _oriented(likely: dict[str, Region], pages: Container[str]) -> set[str]:
    """The likely lists, less short items. An item links to its lists as they link to it, but says more of its own."""
    shares: dict[int, list[float]] = defaultdict(list)
    onward: dict[int, Counter[int]] = defaultdict(Counter)
    fetched: Counter[int] = Counter()
    for region in likely.values():
        fetched[region.shape] += sum(target in pages for target in region.targets[:_SAMPLE])
        shares[region.shape].append(region.share())
        onward[region.shape].update(likely[target].shape for target in region.targets[:_SAMPLE] if target in likely)
    usual = {shape: fmean(own) for shape, own in shares.items()}
    items = {
        shape
        for shape, counts in onward.items()
        for other, count in counts.most_common(1)
        if shape in onward[other] and usual[shape] < usual[other] and count >= _RARE * fetched[shape]
    }
    return {url for url, region in likely.items() if region.shape not in items}


def _leads(main: Region, regions: list[Region]) -> list[Region]:
    """The first few items, where the page shows them larger than the rest."""
    heft = max(main.weight / len(main.targets), _LIGHTEST_LEAD)
    return [
        region
        for region in regions[: regions.index(main)]
        if region.cards
        and len(region.targets) <= _SHORTEST_LIST
        and region.weight / len(region.targets) > heft
        and not is_recommendation(region.groups[0].label)
    ]


def _short_lists(
    results: Mapping[str, list[Region]], regions: Mapping[str, Mapping[int, Region]], outward: set[Region]
) -> dict[str, list[Region]]:
    """The pages that are nobody's item, and show cards as the known lists do, however little of the page those fill."""
    known = [region for own in results.values() for region in own]
    of_items = [
        each for each in known if sum(url in results for url in each.targets) < _INDEX_SHARE * len(each.targets)
    ]
    shapes = {region.shape for region in of_items if region.cards}
    items = {url for region in of_items for url in region.targets}
    return {
        url: [region]
        for url, own in regions.items()
        if url not in results and url not in items
        for region in own.values()
        if region.shape in shapes and region in outward
    }


def mostly(verdicts: Iterable[bool]) -> bool:
    votes = list(verdicts)
    return 2 * sum(votes) > len(votes)
