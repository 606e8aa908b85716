"""One set of filters for all sites, and each page's place in it.

A build takes a `tally` of each site, makes one `FacetSchema` of all the tallies, and has that `apply` itself to each
entry. A tally holds as long as its site is unchanged.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping

from msgspec import Struct
from msgspec.structs import replace

from gleanery import urls
from gleanery.facets.findings import Label, SiteFacets
from gleanery.facets.languages import language_code, language_name
from gleanery.facets.options import BUILT_IN, FacetOptions
from gleanery.facets.report import NUMBER, Doubt, FacetReport
from gleanery.facets.spelling import fold
from gleanery.facets.vocabulary import Value, Vocabulary
from gleanery.records import Entry, Facets

_LANGUAGE = "language"

Counts = dict[str, dict[str, int]]
"""Pages for each name and value."""


class Tally(Struct, frozen=True):
    """A tally counts one site's searchable pages by each value, as it was found."""

    assigned: Counts
    """Mined or imported."""
    derived: Counts
    """Built-in filters and quantities."""
    listed: tuple[Value, ...]
    """The values for which the site keeps a list."""
    doubtful: tuple[tuple[str, str, dict[str, int]], ...]
    """The name, the reason and the counts of each proposal."""


def tally(entries: Iterable[Entry], site: SiteFacets) -> Tally:
    """Count one host's entries, whose `facets` are so far only those that were imported with them."""
    assigned: Counter[Value] = Counter()
    derived: Counter[Value] = Counter()
    listed: set[Value] = set()
    proposed = [Counter[str]() for _ in site.doubtful]
    for entry in entries:
        labels = site.labels.get(entry.url, ())
        assigned.update(_assigned(entry, labels))
        derived.update(_derived(entry, site))
        listed.update((label.name, label.value) for label in labels if label.evidence != entry.url)
        for proposal, counts in zip(site.doubtful, proposed, strict=True):
            counts.update(label.value for label in proposal.labels.get(entry.url, ()))
    doubtful = zip(site.doubtful, proposed, strict=True)
    return Tally(
        _nested(assigned),
        _nested(derived),
        tuple(sorted(listed)),
        tuple((each.name, each.why, dict(counts.most_common())) for each, counts in doubtful if len(counts) > 1),
    )


class FacetSchema:
    """The schema decides what every filter and value is called."""

    def __init__(self, tallies: Mapping[str, Tally], options: FacetOptions) -> None:
        """`tallies` is keyed by host."""
        self._tallies = tallies
        self._options = options
        wanted = set(map(proposal_key, options.accept))
        proposed = ((host, name) for host, site in tallies.items() for name, _, _ in site.doubtful)
        self._accepted = {(host, name) for host, name in proposed if proposal_key(f"{host}/{name}") in wanted}

        uses: Counter[Value] = Counter()
        for host in tallies:
            uses.update(self._assigned_on(host))
        derived: Counter[Value] = Counter()
        for site in tallies.values():
            derived.update(_flat(site.derived))
        self._languages = _language_names(uses, [value for name, value in derived if name == "lang"])
        # Numbers cannot share a filter with words such as "Under $10".
        self._worded = {fold(name) for name, value in uses if not NUMBER.fullmatch(value)} - {*BUILT_IN, "currency"}
        uses.update({self._apart(pair): count for pair, count in derived.items()})
        uses.update({(_LANGUAGE, name): 0 for name in self._languages.values()})
        self._vocabulary = Vocabulary(uses, (site.listed for site in tallies.values()), options)

    def apply(self, entry: Entry, site: SiteFacets) -> Entry:
        """The entry with its filters. It must be one that was tallied, and `site` is what was mined on its host."""
        labels = self.labels(entry.url, site)
        assigned = _assigned(entry, labels)
        derived = list(map(self._apart, _derived(entry, site)))
        if entry.lang in self._languages and all(fold(name) != _LANGUAGE for name, _ in assigned):
            derived.append((_LANGUAGE, self._languages[entry.lang]))
        facets, is_list = self._standard(assigned), entry.is_list or entry.url in site.lists
        return replace(entry, facets=facets, derived=self._standard(derived), is_list=is_list)

    def labels(self, url: str, site: SiteFacets) -> tuple[Label, ...]:
        """A page's labels as they were mined, with those of the proposals that the operator has accepted."""
        labels = site.labels.get(url, ())
        for proposal in site.doubtful:
            if url in proposal.labels and (urls.host(url), proposal.name) in self._accepted:
                labels += proposal.labels[url]
        return labels

    def report(self) -> FacetReport:
        sites = {host: self._shown(self._assigned_on(host)) for host in self._tallies}
        derived: Counter[Value] = Counter()
        for site in self._tallies.values():
            derived.update({self._apart(pair): count for pair, count in _flat(site.derived).items()})
        doubtful = [
            Doubt(host, name, why, counts)
            for host, site in self._tallies.items()
            for name, why, counts in site.doubtful
            if (host, name) not in self._accepted
        ]
        accepted = {proposal_key(f"{host}/{name}") for host, name in self._accepted}
        unknown = [
            f"An entry of facets.accept has no effect: {entry!r} is not among the doubtful filters."
            for entry in self._options.accept
            if proposal_key(entry) not in accepted
        ]
        return FacetReport(
            {host: counts for host, counts in sites.items() if counts},
            self._shown(derived),
            tuple(doubtful),
            (*self._vocabulary.ignored, *unknown),
            tuple(self._vocabulary.names),
        )

    def _assigned_on(self, host: str) -> Counter[Value]:
        site = self._tallies[host]
        accepted = {name: counts for name, _, counts in site.doubtful if (host, name) in self._accepted}
        return _flat(site.assigned) + _flat(accepted)

    def _apart(self, pair: Value) -> Value:
        return (f"exact {pair[0]}", pair[1]) if pair[0] in self._worded else pair

    def _standard(self, pairs: Iterable[Value]) -> Facets:
        facets: Facets = {}
        for name, value in dict.fromkeys(filter(None, map(self._vocabulary.forms.get, pairs))):
            facets[name] = (*facets.get(name, ()), value)
        return facets

    def _shown(self, uses: Mapping[Value, int]) -> Counts:
        shown: Counter[Value] = Counter()
        for pair, count in uses.items():
            if form := self._vocabulary.forms.get(pair):
                shown[form] += count
        return _nested(shown)


def numbers(entry: Entry) -> dict[str, float]:
    """The quantities that a page states about itself, such as its price."""
    return {
        name: float(values[0])
        for name, values in entry.derived.items()
        if NUMBER.fullmatch(values[0]) and values[0] != entry.date[:4]
    }


def proposal_key(entry: str) -> tuple[str, str]:
    """An entry of `FacetOptions.accept`, in the form in which entries are compared."""
    host, _, name = entry.partition("/")
    return host.strip().lower(), fold(name)


def _assigned(entry: Entry, labels: Iterable[Label]) -> list[Value]:
    imported = [(_own_or_built_in(name), value) for name, values in entry.facets.items() for value in values]
    return imported + [(label.name, label.value) for label in labels]


def _own_or_built_in(name: str) -> str:
    return name.lower() if name.lower() in BUILT_IN else name


def _derived(entry: Entry, site: SiteFacets) -> Iterator[Value]:
    """A record's own field, or a year that an item states, takes the place of the built-in value."""
    built_in = (urls.host(entry.url),), (entry.lang,), (entry.date[:4],), (entry.filetype,), entry.topics
    derived = dict(zip(BUILT_IN, built_in, strict=True)) | site.quantities.get(entry.url, {})
    for name in entry.facets:
        derived.pop(name.lower(), None)
    return ((name, value) for name, values in derived.items() for value in values if value)


def _language_names(uses: Counter[Value], codes: Iterable[str]) -> dict[str, str]:
    """If sites have a Language filter, what it would call each detected language, so that it can cover every page."""
    stated = [value for (name, value), _ in uses.most_common() if fold(name) == _LANGUAGE]
    spellings = {language_code(value): value for value in reversed(stated)}
    if not any(spellings):
        return {}
    return {code: spellings.get(code) or language_name(code) for code in codes}


def _nested(uses: Counter[Value]) -> Counts:
    counts: Counts = defaultdict(dict)
    for (name, value), count in uses.most_common():
        counts[name][value] = count
    return dict(counts)


def _flat(counts: Counts) -> Counter[Value]:
    return Counter({(name, value): count for name, values in counts.items() for value, count in values.items()})
