"""One set of filters for all sites: no doubles, and the operator's corrections applied."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence

from gleanery import urls
from gleanery.facets.findings import Label
from gleanery.facets.options import FacetOptions
from gleanery.facets.spelling import Glossary
from gleanery.records import Facets


def merge(
    given: Mapping[str, Facets], mined: Mapping[str, Sequence[Label]], options: FacetOptions
) -> dict[str, Facets]:
    """Each page's filters by URL, from those that were imported with it and those that were mined."""

    def statements() -> Iterator[tuple[str, str, str]]:
        yield from ((url, name, value) for url, own in given.items() for name in own for value in own[name])
        yield from ((url, label.name, label.value) for url, labels in mined.items() for label in labels)

    uses = Counter((name, value) for _, name, value in statements())
    listed = {
        (urls.host(url), label.name, label.value)
        for url, labels in mined.items()
        for label in labels
        if label.evidence != url
    }
    standard = _standard_forms(uses, listed, options)
    merged: dict[str, dict[str, dict[str, None]]] = defaultdict(lambda: defaultdict(dict))
    for url, name, value in statements():
        if form := standard.get((name, value)):
            merged[url][form[0]][form[1]] = None
    return {url: {name: tuple(values) for name, values in own.items()} for url, own in merged.items()}


def _standard_forms(
    uses: Mapping[tuple[str, str], int], listed: set[tuple[str, str, str]], options: FacetOptions
) -> dict[tuple[str, str], tuple[str, str]]:
    """The name and value to show for each that was found. Hidden ones are left out."""
    name_uses: Counter[str] = Counter()
    for (name, _), count in uses.items():
        name_uses[name] += count
    hidden = [entry.partition(":")[::2] for entry in options.hide]
    mentioned = [*options.rename, *options.merge, *(name for name, _ in hidden)]
    names = Glossary(name_uses, mentioned, options.rename)

    value_uses: dict[str, Counter[str]] = defaultdict(Counter)
    for (name, value), count in uses.items():
        value_uses[names[name]][value] += count
    side_by_side: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for host, name, value in listed:
        side_by_side[names[name]][host].append(value)

    shown: dict[tuple[str, str], str] = {}
    for name, counts in value_uses.items():
        unwanted = [value.strip() for each, value in hidden if names[each] == name]
        if "" not in unwanted:
            changes = {
                old: new for each, own in options.merge.items() if names[each] == name for old, new in own.items()
            }
            values = Glossary(counts, [*changes, *unwanted], changes, side_by_side[name].values())
            gone = {values[value] for value in unwanted}
            shown |= {(name, value): values[value] for value in counts if values[value] not in gone}
    return {
        (name, value): (names[name], shown[names[name], value]) for name, value in uses if (names[name], value) in shown
    }
