"""Filters, their values and sites are shown to visitors under names that they understand."""

import re
from collections.abc import Iterable, Mapping

from gleanery.facets.languages import language_name
from gleanery.queries import Count
from gleanery.web.parameters import Search

_BUILT_IN = {"lang": "Language", "filetype": "File type"}
_NUMBER = r"-?\d+(?:\.\d+)?"
_RANGE = re.compile(rf"({_NUMBER})?\.\.({_NUMBER})?")


class Labels:
    """Labels change only the words on a page. Links and the API keep the names and values that the index has."""

    def __init__(self, site_names: Mapping[str, str]) -> None:
        self._site_names = {site_key(site): name for site, name in site_names.items()}

    def facet(self, name: str) -> str:
        return _BUILT_IN.get(name) or name[:1].upper() + name[1:].replace("_", " ")

    def site(self, host: str) -> str:
        """Give the owner's name for a site, or nothing."""
        return self._site_names.get(site_key(host), "") if self._site_names else ""

    def value(self, name: str, value: str) -> str:
        if name == "lang":
            return language_name(value)
        if name == "filetype":
            return "Web page" if value == "html" else value.upper()
        return self.site(value) or ("Uploaded files" if (name, value) == ("site", "localhost") else value)

    def in_order(self, name: str, counts: Iterable[Count]) -> list[Count]:
        """Values that all begin with a number, such as sizes and decades, go by that. The latest year comes first."""
        counts = list(counts)
        numbers = {each: float(found[0]) for each in counts if (found := re.match(_NUMBER, each.value))}
        return (
            sorted(numbers, key=numbers.__getitem__, reverse=name == "year") if len(numbers) == len(counts) else counts
        )

    def tag(self, name: str, value: str) -> str:
        """A number says nothing without its name."""
        return f"{self.facet(name)} {value}" if re.fullmatch(_NUMBER, value) else value

    def filter(self, name: str, value: str) -> str:
        plain = name.removeprefix("-")
        low, high = bounds(value)
        if low or high:
            shown = f"{low} to {high}" if low and high else f"from {low}" if low else f"up to {high}"
        else:
            shown = self.value(plain, value)
        return f"{self.facet(plain)}: {'' if plain == name else 'not '}{shown}"

    def narrowings(self, search: Search) -> list[str]:
        """Name everything that narrows a search besides its words."""
        return [
            *(self.filter(name, value) for name, value in search.filters()),
            *(f"Within: {text}" for text in search.within),
            *(f"{name.capitalize()}: {value}" for name in SINGLE_NARROWINGS if (value := getattr(search, name))),
        ]


SINGLE_NARROWINGS = ("since", "until", "like")


def bounds(value: str) -> tuple[str, str]:
    """Give the two ends of a filter's range. Either is blank if it is open, and both if the value is no range."""
    found = _RANGE.fullmatch(value)
    return (found[1] or "", found[2] or "") if found else ("", "")


def site_key(site: str) -> str:
    """One spelling stands for a site's host, however it is written."""
    return site.strip().lower().split("://")[-1].rstrip("/").removeprefix("www.")
