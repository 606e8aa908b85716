"""What a list's URL says about its query. An opaque URL says nothing, and nothing here is required of one."""

import re
from collections.abc import Collection, Mapping
from functools import lru_cache
from typing import NamedTuple
from urllib.parse import parse_qsl, unquote

from gleanery import urls
from gleanery.facets.spelling import fold, singular
from gleanery.facets.wording import ATTRIBUTES, Name, name_in

Pair = tuple[str, str]

_POSITION = re.compile(r"_?(?:page[dr]?|page_?(?:no|num\w*)|pg|pn|start|offset|next|cursor)", re.IGNORECASE)
_PRESENTATION = re.compile(
    r"_?(?:\w*sort\w*|\w*order(?:_?by|ing)?|o|dir(?:ection)?|layout|display|(?:view|list)_?mode|limit|\w*per_?page"
    r"|page_?size|\w+_list_\w+|print\w*|export)|_size|_shape|_format",
    re.IGNORECASE,
)
_VIEW = re.compile(
    r"(?:view|mode|format|output|show)=(?:grid|list|table|compact|tiles?|print|json|csv|xml|rss)|show=\d+"
)
_EXPORT = re.compile(r"\.(?:json|jsonl|csv|tsv|xlsx?|ris|bib)$")
_TAXONOMY_FOLDER = re.compile(
    r"[/_-](?:tags?|[ck]ategor(?:y|i\w*)|[eé]tiquet\w+|schlagwort|genres?|brands?|aut(?:h?or|eur)(?:e?s)?)"
    r"(?:\.html|/[^?]*)?$|\?(?:tag|category)=|/Category:"
)
_TAXONOMY_INDEX = re.compile(r"/(tags?|category|categories)(?:/|\.html|/index\.html)?$")
_TAXONOMY_PARAMETER = re.compile(r"\?(tag|category)=[^&]+$")
_EVERYTHING = re.compile(r"/all(?:/|\.html)?$")
_PREFIXED = re.compile(r"(?i)^(.*/(?:tag|category)[-_:])[^/]+/?$")
_SCRIPT = re.compile(r"/(?:view|show|list|browse)?[-_]?(\w+?)(?:display|view|list)?(?:\.\w+|/)?$")
_PACKED = re.compile(r"([^\W\d]\w*):(.+)")
_AFFIXES = re.compile(
    r"^(?:(?:f|field|filter|facet|attr|pa|tax|product|[pvm]) )+|(?: (?:target|t?id|exact|slug|in|value))+$"
)


class ListUrl(NamedTuple):
    """A list's URL, less the parameters that only page or present it."""

    path: str
    """The URL up to its query."""
    conditions: frozenset[Pair]
    """The parameters that may select items. "color=red,blue" is two, and "f[0]=color:red" is about color."""
    presented: bool
    """It names a sort order, a view or an export."""


@lru_cache(maxsize=16384)
def address(url: str) -> ListUrl:
    path, _, query = url.partition("?")
    conditions: set[Pair] = set()
    presented = _EXPORT.search(path) is not None
    for name, value in parse_qsl(query):
        if _PRESENTATION.fullmatch(name) or _VIEW.fullmatch(f"{name}={value}"):
            presented = True
        elif not _POSITION.fullmatch(name):
            name = re.sub(r"\[\d*\]", "", name)
            if packed := _PACKED.fullmatch(value):
                name, value = packed.groups()
            conditions.update((name, part) for part in re.split(r"\||,(?! )", value))
    return ListUrl(path, frozenset(conditions), presented)


def is_home(url: str) -> bool:
    return urls.target(url) in ("/", "/index.html", "/index.htm", "/index.php")


@lru_cache(maxsize=16384)
def is_unfiltered(url: str) -> bool:
    """Whether the address is the home page's, or that of a list of all items, as "/collections/all" is."""
    return is_home(url) or _EVERYTHING.search(url) is not None


def is_page_number(url: str, text: str) -> bool:
    """Whether a link's text is only the number of the page that it leads to."""
    return text.isdigit() and any(_POSITION.fullmatch(name) for name in re.findall(rf"(\w+)[=/]{text}\b", url))


def added(source: str, target: str) -> frozenset[Pair]:
    """The conditions that a link brings."""
    here, there = address(source), address(target)
    return there.conditions - here.conditions if here.path == there.path else there.conditions


def extends(source: str, target: str) -> bool:
    """Whether the target's URL is the source's, and more: another parameter, or a deeper path."""
    here, there = address(source), address(target)
    if here.path == there.path:
        return here.conditions < there.conditions and not repeats(source, target)
    return here.conditions <= there.conditions and there.path.startswith(folder(here.path))


def repeats(source: str, target: str) -> bool:
    """Whether the link gives a second value to one of the source's parameters, which may widen the list."""
    here, there = address(source), address(target)
    if here.path != there.path or not here.conditions < there.conditions:
        return False
    return not {name for name, _ in here.conditions}.isdisjoint(name for name, _ in there.conditions - here.conditions)


def sets_only(source: str, target: str, parameter: str) -> bool:
    """Whether the link brings a value for the parameter, and leaves it no other."""
    pairs = [pair for pair in address(target).conditions if pair[0] == parameter]
    return len(pairs) == 1 and pairs[0] in added(source, target)


def removes(source: str, target: str) -> bool:
    here, there = address(source), address(target)
    return here.path == there.path and there.conditions < here.conditions


@lru_cache(maxsize=16384)
def folder(path: str) -> str:
    return re.sub(r"(?:/index)?(?:\.\w{3,4})?/?$", "", path, count=1) + "/" if path.count("/") > 2 else path


@lru_cache(maxsize=16384)
def parent_folder(url: str) -> str:
    return folder(address(url).path)[:-1].rpartition("/")[0] + "/"


def is_apart(url: str, items: Collection[str]) -> bool:
    """Whether a list has a query, a folder or a prefix that none of its items has."""
    own = address(url)
    homes = [f"{own.path}?"] if own.conditions else [parent_folder(url), *_PREFIXED.findall(own.path)]
    return any(home.count("/") > 2 and not any(item.startswith(home) for item in items) for home in homes)


def are_apart(lists: Mapping[str, Collection[str]]) -> bool:
    """Whether each list is apart from its items, by more than having a folder to itself as they do."""
    homes = {parent_folder(url) for url in lists}
    sections = {url.split("/", 4)[3] for url in lists}
    is_scattered = len(homes) == len(lists) > 1
    if is_scattered and any(item.split("/", 4)[3] in sections for items in lists.values() for item in items):
        return False
    return all(is_apart(url, items) for url, items in lists.items())


def parameter(source: str, target: str, value: str) -> str:
    """The name of the parameter by which a link selects the value, if one stands out."""
    pairs = added(source, target)
    names = {name for name, given in pairs if fold(given) == fold(value)} or {name for name, _ in pairs}
    return names.pop() if len(names) == 1 else ""


@lru_cache(maxsize=4096)
def name_of(identifier: str) -> Name | None:
    """The attribute that a parameter or a folder names: "field_level_target_id" gives "level"."""
    words = " ".join(re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", unquote(identifier)))).lower()
    name = name_in(_AFFIXES.sub("", words))
    return name if name and (len(name.text) > 2 or not name.text.isascii()) else None


def script_name(url: str) -> Name | None:
    """The well-known attribute that a script is named for, as "viewforum.php?f=2" is."""
    script = _SCRIPT.search(address(url).path)
    name = script and name_of(script[1])
    return name if name and name.is_attribute else None


@lru_cache(maxsize=16384)
def attribute_in_path(url: str) -> str:
    """The last part of the path that is a well-known attribute: "/tags/x", "/tag-x.html" or "/Category:X"."""
    *folders, last = folder(address(url).path)[:-1].split("/")[3:] or [""]
    for part in reversed([*folders, *re.findall(r"^[^\W_]+(?=[-_:])", last)]):
        if (name := name_of(part)) and name.text in ATTRIBUTES:
            return name.text
    return ""


def is_profile(url: str) -> bool:
    """Whether the address is a person's. It is no sign of a filter, as a forum has one for each of its members."""
    return parent_folder(url).endswith(("/user/", "/users/", "/member/", "/members/", "/profile/", "/people/"))


def taxonomy_index(url: str) -> str:
    """The attribute whose values are all on this one page, as with "/tags/#bread" and "/categories.html"."""
    index = _TAXONOMY_INDEX.search(url)
    return singular(index[1]) if index else ""


def filing(url: str) -> str:
    """The well-known attribute that a URL names, in its path, or as in "?tag=bread"."""
    parameter = _TAXONOMY_PARAMETER.search(url)
    return parameter[1] if parameter else taxonomy_index(url) or attribute_in_path(url)


def is_filed(url: str) -> bool:
    """A quick and strict form of `filing`, for use on every link."""
    return _TAXONOMY_FOLDER.search(url) is not None
