"""The name and the value to show for each that was found: no doubles, and the operator's corrections applied."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping

from gleanery.facets.languages import language_name
from gleanery.facets.options import BUILT_IN, FacetOptions
from gleanery.facets.spelling import Spellings, fold

Value = tuple[str, str]
"""An attribute's name, and one of its values."""


class Vocabulary:
    """A vocabulary maps each value that was found, on any site, to its standard form.

    `uses` counts the pages of each value. Each of `listed` holds the values for which one site keeps lists.
    """

    def __init__(self, uses: Mapping[Value, int], listed: Iterable[Iterable[Value]], options: FacetOptions) -> None:
        self.forms: dict[Value, Value] = {}
        """Hidden values have none."""
        self.ignored: list[str] = []
        """A sentence for each setting that has no effect."""
        self._options = options
        self._hidden = [(name.strip(), value.strip()) for name, _, value in (e.partition(":") for e in options.hide)]

        name_uses: Counter[str] = Counter()
        for (name, _), count in uses.items():
            name_uses[name] += count
        self._names = self._standard_names(name_uses)
        self.names = {name: self._names[name] for name in sorted(name_uses)}
        """The name to show for each that was found, hidden or not."""

        found: dict[str, list[Value]] = defaultdict(list)
        for pair in uses:
            found[self.names[pair[0]]].append(pair)
        neighbours: dict[str, dict[int, list[str]]] = defaultdict(lambda: defaultdict(list))
        for site, values in enumerate(listed):
            for name, value in values:
                neighbours[self.names[name]][site].append(value)
        for name, pairs in found.items():
            self._standardise(name, {pair: uses[pair] for pair in pairs}, neighbours[name].values())
        # Pages show a language's name only for the filter `lang`, so under another name it must hold the names.
        for pair, (name, value) in self.forms.items():
            if pair[0] == "lang" != name:
                self.forms[pair] = name, language_name(value)
        for setting, names in (("merge", options.merge), ("hide", dict(self._hidden))):
            for name in names:
                if self._names[name] not in found:
                    self._ignore(setting, f"there is no filter named {name!r}")

    def _standard_names(self, uses: Mapping[str, int]) -> Spellings:
        options = self._options
        mentioned = [*BUILT_IN, *options.rename, *options.merge, *(name for name, _ in self._hidden)]
        # A record's "years" or "sites" is not the built-in filter.
        distinct = [(name[:-1].lower(), name) for name in uses if name[:-1].lower() in BUILT_IN]
        plain = Spellings(uses, [*mentioned, *options.rename.values()], {}, distinct)
        present = {plain[name] for name in uses}
        taken = {plain[name] for name in BUILT_IN} - {plain[name] for name in options.rename}
        renames = {}
        for old, new in options.rename.items():
            if plain[old] not in present:
                self._ignore("rename", f"no filter was found under the name {old!r}")
            elif fold(new) in BUILT_IN and plain[new] in taken:
                self._ignore("rename", f"{old!r} cannot take the name of the built-in filter {new!r}")
            else:
                renames[old] = new
        distinct += [(new[:-1].lower(), new) for new in renames.values() if new[:-1].lower() in BUILT_IN]
        return Spellings(uses, mentioned, renames, distinct)

    def _standardise(self, name: str, uses: Mapping[Value, int], listed: Iterable[Iterable[str]]) -> None:
        unwanted = [value for each, value in self._hidden if self._names[each] == name]
        if "" in unwanted:
            return
        merges = (own for each, own in self._options.merge.items() if self._names[each] == name)
        changes = {old: new for own in merges for old, new in own.items()}
        counts: Counter[str] = Counter()
        for (_, value), count in uses.items():
            counts[value] += count
        # The sites "a-b.org" and "ab.org" are two.
        distinct = [*listed, [value for source, value in uses if source == "site"]]
        values = Spellings(counts, [*changes, *unwanted], changes, distinct)
        gone = {values[value] for value in unwanted}
        self.forms |= {pair: (name, values[pair[1]]) for pair in uses if values[pair[1]] not in gone}

        if changes or unwanted:
            plain = Spellings(counts, [*changes, *unwanted], {}, distinct)
            missing = [("merge", old) for old in changes if plain[old] not in counts]
            shown = {values[value] for value in counts}
            missing += [("hide", value) for value in unwanted if values[value] not in shown]
            for setting, value in missing:
                self._ignore(setting, f"the filter {name!r} has no value {value!r}")

    def _ignore(self, setting: str, reason: str) -> None:
        self.ignored.append(f"An entry of facets.{setting} has no effect: {reason}.")
