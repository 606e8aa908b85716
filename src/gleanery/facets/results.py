"""Which pages are lists, and which of their links are the items?

A region is the links of one shape on one page. Menus, pagers, tags on cards and boxes of related items all lead to
pages that have the same region again. Results do not, and that tells them apart with no help from URLs or class names.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from statistics import fmean

from gleanery.facets.sheets import Sheet
from gleanery.facets.wording import is_recommendation
from gleanery.outlines import Anchor, Group

_SHORTEST_LIST = 3
"""A template must show this many items once. Its shorter lists are then accepted too."""
_LEAST_SHARE = 0.3
"""Of a page's own text, which its results must hold."""
_CLEAR_SHARE = 0.5
_INTRODUCTION = 300
"""Characters by which a short list's other text may exceed what is usual for its template."""
_LONGEST_FRAME = 700
"""And by which that may exceed the boilerplate. A long index has much other text, but excuses no article."""
_FIXED = 0.75
"""A group that is the same on this share of the pages with its shape is part of the template."""
_PINNED, _PINNED_PAGES = 0.9, 8
"""And so is a single link on this share of at least so many pages."""
_BAREST = 0.05
"""The text around the links on this share of the pages is taken to be boilerplate and nothing else."""
_LIGHTEST_LEAD = 200
_SAMPLE = 12


@dataclass(slots=True, eq=False)
class Region:
    sheet: Sheet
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


def find_results(sheets: Mapping[str, Sheet]) -> dict[str, list[Region]]:
    """The regions that hold each list page's items, the main one first."""
    regions = _regions(sheets)
    by_shape: dict[int, list[Region]] = defaultdict(list)
    for own in regions.values():
        for region in own.values():
            by_shape[region.shape].append(region)
    rests = sorted(min(region.rest for region in own.values()) for own in regions.values() if own)
    boilerplate = rests[int(_BAREST * len(rests))] if rests else 0
    for alike in by_shape.values():
        for region in alike:
            region.own_share = region.share(boilerplate)

    outward = {region for alike in by_shape.values() for region in _leading_elsewhere(alike, regions, sheets)}
    dominant = {
        region
        for alike in by_shape.values()
        for region in _dominant([region for region in alike if region in outward], boilerplate)
    }
    candidates = {url: [region for region in own.values() if region in dominant] for url, own in regions.items()}
    likely = _oriented({url: _heaviest(own) for url, own in candidates.items() if own})

    results = {}
    for url in sorted(likely):
        # Links to other lists are the results only where there are no others: a course is an item with lessons.
        of_items = [each for each in candidates[url] if not mostly(target in likely for target in each.targets)]
        main = _heaviest(of_items or candidates[url])
        results[url] = [main, *_leads(main, [each for each in regions[url].values() if each in outward])]
    return results | _lone_leads(results, regions, likely)


def _regions(sheets: Mapping[str, Sheet]) -> dict[str, dict[int, Region]]:
    """Each page's regions by shape, less what the template repeats on every page."""
    bodies = {
        url: [group for group in sheet.groups if not (group.furniture or group.trail)] for url, sheet in sheets.items()
    }
    pages = Counter(shape for body in bodies.values() for shape in {group.shape for group in body})
    repeats = Counter((group.shape, group.anchors) for body in bodies.values() for group in body)
    links = Counter(
        link
        for body in bodies.values()
        for link in {(group.shape, each.url) for group in body for each in group.anchors}
    )
    pinned = {link for link, count in links.items() if count >= max(_PINNED_PAGES, _PINNED * pages[link[0]])}

    regions: dict[str, dict[int, Region]] = {}
    for url, body in bodies.items():
        shapes: dict[int, list[Group]] = defaultdict(list)
        for group in body:
            if repeats[group.shape, group.anchors] < max(_SHORTEST_LIST, _FIXED * pages[group.shape]):
                shapes[group.shape].append(group)
        regions[url] = {}
        for shape, alike in shapes.items():
            groups = [group for group in alike if not is_recommendation(group.label)] or alike
            targets = {each.url: None for group in groups for each in group.anchors if (shape, each.url) not in pinned}
            targets.pop(url, None)
            if targets:
                weight = sum(group.weight for group in groups)
                linked = sum(len(anchor.text) for group in groups for anchor in group.anchors)
                rest = max(0, sheets[url].unlinked + linked - weight)
                regions[url][shape] = Region(sheets[url], groups, list(targets), weight, rest)
    return regions


def _leading_elsewhere(
    alike: list[Region], regions: Mapping[str, Mapping[int, Region]], sheets: Mapping[str, Sheet]
) -> list[Region]:
    """Those regions of one shape that lead to pages of another kind."""
    shape = alike[0].shape
    fetched = {target for region in alike for target in region.targets if target in sheets}
    if len(fetched) < 2:
        return []
    if not mostly(any(group.shape == shape for group in sheets[target].groups) for target in fetched):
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
        and mostly(dwarfs(region, target) for target in region.targets[:_SAMPLE] if target in sheets)
    ]


def _dominant(alike: list[Region], boilerplate: int) -> list[Region]:
    """Those regions of one shape that are what their page is for."""
    clear = [each.rest for each in alike if len(each.targets) >= _SHORTEST_LIST and each.own_share >= _LEAST_SHARE]
    if not clear:
        return []
    usual = min(sorted(clear)[len(clear) // 2], boilerplate + _LONGEST_FRAME)
    return [each for each in alike if each.own_share >= _LEAST_SHARE or each.rest <= usual + _INTRODUCTION]


def _heaviest(regions: list[Region]) -> Region:
    """Recommendations count only where there is nothing else. On a card, the headline goes before other links."""
    return max(
        regions,
        key=lambda each: (not is_recommendation(each.groups[0].label), each.weight * (2 if each.cards else 1)),
    )


def _oriented(likely: dict[str, Region]) -> set[str]:
    """The likely lists, less short items. An item links to its lists as they link to it, but says more of its own."""
    shares: dict[int, list[float]] = defaultdict(list)
    onward: dict[int, Counter[int]] = defaultdict(Counter)
    for region in likely.values():
        shares[region.shape].append(region.share())
        onward[region.shape].update(likely[target].shape for target in region.targets[:_SAMPLE] if target in likely)
    usual = {shape: fmean(own) for shape, own in shares.items()}
    items = {
        shape
        for shape, counts in onward.items()
        for other, _ in counts.most_common(1)
        if shape in onward[other] and usual[shape] < usual[other]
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


def _lone_leads(
    results: Mapping[str, list[Region]], regions: Mapping[str, Mapping[int, Region]], likely: set[str]
) -> dict[str, list[Region]]:
    """Lists so short that they are all lead."""
    shapes = {lead.shape for _, *leads in results.values() for lead in leads}
    return {
        url: [region]
        for url, own in regions.items()
        for region in own.values()
        if region.shape in shapes and url not in likely and region.own_share >= _CLEAR_SHARE
    }


def mostly(verdicts: Iterable[bool]) -> bool:
    votes = list(verdicts)
    return 2 * sum(votes) > len(votes)
