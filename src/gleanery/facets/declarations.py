"""What item pages say of themselves, fitted to what the site's lists say."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping

from gleanery.facets.findings import Label
from gleanery.facets.sheets import Sheet
from gleanery.facets.spelling import fold

_TEMPLATE_FILLED = ("author", "category", "tag")
_ENOUGH_PAGES = 5
_UNIVERSAL = 0.9
_PERSONAL = 0.8


def declared_labels(
    sheets: list[Sheet], mined: Mapping[str, list[Label]], identify: Callable[[str], str]
) -> Iterator[tuple[str, Label]]:
    """Items and their further labels. A value that the site also lists goes under the list's name, and only once."""
    listed = {fold(label.value): label for labels in mined.values() for label in labels} if sheets else {}
    noise = _noise(sheets)
    for sheet in sheets:
        item = identify(sheet.url)
        known = {fold(label.value) for label in mined.get(item, ())}
        for name, values in sheet.declared.items():
            for value in values:
                if fold(value) not in known and (name, value) not in noise:
                    like = listed.get(fold(value)) or Label(name, value, "")
                    yield item, Label(like.name, like.value, sheet.url)


def _noise(sheets: list[Sheet]) -> set[tuple[str, str]]:
    """What a template writes on nearly every page, and categories that are nearly all some one page's title."""
    noise = set()
    for name in _TEMPLATE_FILLED:
        declared = [sheet.declared[name] for sheet in sheets if name in sheet.declared]
        uses = Counter(value for values in declared for value in values)
        noise |= {(name, value) for value in uses if uses[value] >= max(_ENOUGH_PAGES, _UNIVERSAL * len(declared))}
        single = {(name, value) for value in uses if uses[value] == 1}
        if name == "category" and len(single) >= max(2 * _ENOUGH_PAGES, _PERSONAL * len(uses)):
            noise |= single
    return noise
