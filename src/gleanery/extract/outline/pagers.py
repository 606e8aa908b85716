"""The links that turn the pages of one list."""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from msgspec import Struct

from gleanery.extract.outline.places import Place

_LONGEST_TURN = 30
_FORWARD = "›»>→⟩❯▶►▸⇒"
_BACKWARD = "‹«<←⟨❮◀◄◂⇐"
_AROUND = f" \t\n\xa0{_FORWARD}{_BACKWARD}|.…-"
_NOUN = r"(?:\s+(?:\d+|page|posts?|entries|articles|results|items|stories|seite|página|pagina|страница))*"
_NEXT = re.compile(
    r"(?:go to |page |página |pagina )?"
    r"(?:next|older|(?:load|show) more|more (?=results|posts)\w+|weiter|vor|vorwärts|nächste|ältere\s*\w*|suivante?"
    r"|siguiente|próxim[ao]|seguinte|successiv[ao]|avanti|volgende|nästa|neste|næste|następna|další|sonraki"
    r"|далее|дальше|впер[её]д|след\w*\.?|下一?[页頁]|后一?页|次(?:へ|のページへ?|の\d+件)?|다음(?: 페이지)?)" + _NOUN
)
_OTHER_TURN = re.compile(
    r"(?:go to |page |página |pagina )?"
    r"(?:prev(?:ious)?|newer|first|last|start|end|zurück|vorherige|erste|letzte|neuere\s*\w*|précédente?|première|dernière"
    r"|anterior|primera|última|precedente|vorige|назад|пред\w*\.?|первая|последняя|начало|конец"
    r"|上一?[页頁]|前一?页|[尾末][页頁]|前(?:へ|のページへ?|の\d+件)|이전(?: 페이지)?)" + _NOUN
)
_NUMBER = re.compile(
    r"(?:(?:go to )?page ?|第 ?)?[\[(]?(\d{1,6}(?:[,.]\d{3})?)[\])]?(?: ?[页頁]| \(current\))?|page \((\d+)\)"
)
_ANY_TURN = re.compile(f"|{_NUMBER.pattern}|{_NEXT.pattern}|{_OTHER_TURN.pattern}")
_PAGE_IN_URL = re.compile(r"(?:pag(?:e|ed|ina)\w{0,3}|\bpg?|\bpn|start|offset|seite)[=/_-]?\d", re.IGNORECASE)
_NEXT_CLASS = re.compile(r"(?:^|[ _-])next(?:[ _-]?(?:page|link))?(?: |$)", re.IGNORECASE)
_DIGITS = re.compile(r"\d+")


class PlacedLink(Struct, gc=False):
    """A placed link is one link of the page, with its position in the markup."""

    place: Place
    url: str
    text: str


class Pager(NamedTuple):
    """A pager is the links to the other pages of a list."""

    places: set[Place]
    """The links that it consists of."""
    pages: tuple[str, ...]
    next: str


def find_pager(links: Sequence[PlacedLink], url: str, declared_next: str) -> Pager:
    """The pager among a page's links. `declared_next` is the target of its <link rel=next>.

    "Next" also leads from chapter to chapter, so it counts as a page only with numbers beside it or in its address.
    """
    numbered: dict[int, list[tuple[int, PlacedLink]]] = {}
    worded: list[PlacedLink] = []
    arrows: list[PlacedLink] = []
    other: list[PlacedLink] = []
    unknown: list[PlacedLink] = []
    for link in links:
        if len(link.text) > _LONGEST_TURN or not (link.place.pager or may_turn_page(link.text) or link.place.is_next):
            continue
        words = link.text.lower().strip(_AROUND)
        if number := _NUMBER.fullmatch(words):
            numbered.setdefault(_bar(link.place), []).append((int(re.sub(r"\D", "", number[0])), link))
        elif _NEXT.fullmatch(words) or _marked_next(link.place):
            worded.append(link)
        elif _OTHER_TURN.fullmatch(words):
            other.append(link)
        elif not words and link.text.endswith(tuple(_FORWARD)):
            arrows.append(link)
        elif link.place.pager or (link.text and not words):
            unknown.append(link)

    if not (numbered or worded or arrows or other or unknown or declared_next):
        return Pager(set(), (), "")
    turned = {_form(link.url) for link in (*worded, *arrows)}
    bars = [bar for bar in numbered.values() if _is_page_bar(bar, url, turned)]
    pages = [link for bar in bars for _, link in bar]
    forms = {_form(url), *(_form(link.url) for link in pages)}

    def turns_page(target: str) -> bool:
        return _form(target) in forms if pages else _adds_page(url, target)

    forward = [link.url for link in worded] + [declared_next] * bool(declared_next)
    forward += [link.url for link in arrows if link.place.pager or turns_page(link.url)]
    forward = [target for target in forward if target != url]
    following = next(filter(turns_page, forward), "") or _after_gap(bars, url) or next(iter(forward), "")
    turns = [
        link
        for link in (*worded, *arrows, *other)
        if turns_page(link.url) or _adds_page(link.url, url) or (pages and link.place.pager)
    ]
    turns += [link for link in unknown if turns_page(link.url)]
    backward = [link for link in other if " " in link.text or link.text.lower().startswith("prev")]
    targets = [link.url for link in (*pages, *turns)] + [following] * bool(following and turns_page(following))
    return Pager(
        {link.place for link in (*pages, *worded, *turns, *backward)},
        tuple(target for target in dict.fromkeys(targets) if target != url),
        following,
    )


@lru_cache(maxsize=4096)
def may_turn_page(text: str) -> bool:
    """A quick test of a link's words alone."""
    words = text.strip(_AROUND).lower()
    return len(words) <= _LONGEST_TURN and _ANY_TURN.fullmatch(words) is not None


def _bar(place: Place) -> int:
    """Numbers of one bar stand alike, though their own classes may differ."""
    return place.parent.shape if place.parent else 0


def _marked_next(place: Place) -> bool:
    element = place.element
    if place.is_next:
        return True
    if not place.pager or place.parent is None:
        return False
    classes = f"{element.attr('class', '')} {place.parent.element.attr('class', '')}"
    return "prev" not in classes and _NEXT_CLASS.search(classes) is not None


def _is_page_bar(bar: list[tuple[int, PlacedLink]], url: str, turned: set[str]) -> bool:
    """Sizes, levels, years and days of the month are numbers in a row too."""
    numbers = sorted({number for number, _ in bar})
    if numbers[0] > 2 and not any(high - low <= 2 for low, high in pairwise(numbers)):
        return False
    last = max(bar, key=lambda entry: entry[0])[1]
    if last.place.pager or _form(last.url) in turned:
        return True
    # The pages of one list differ in a number only, where the links beside a row of threads lead to many lists.
    forms = {_form(link.url) for number, link in bar if number > 1}
    return len(forms) <= 1 and _PAGE_IN_URL.search(last.url) is not None and _shares_stem(url, last.url)


def _after_gap(bars: list[list[tuple[int, PlacedLink]]], url: str) -> str:
    """The page after the one number that is not a link to elsewhere."""
    for bar in bars:
        targets = {number: link.url for number, link in bar if link.url != url and not _is_current(link.place)}
        for number in sorted(targets):
            if number > 1 and number - 1 not in targets and (number == 2 or number - 2 in targets):
                return targets[number]
    return ""


def _is_current(place: Place) -> bool:
    return place.selected or (place.parent is not None and place.parent.selected)


def _form(url: str) -> str:
    return _DIGITS.sub("0", url)


def _shares_stem(url: str, target: str) -> bool:
    stem = re.split(r"[?\d]|\.\w+$", url.split("/", 3)[3], maxsplit=1)[0]
    return target.split("/", 3)[3].startswith(stem.removesuffix("index"))


def _adds_page(url: str, target: str) -> bool:
    """Whether the target's address is this one's with a page number or a cursor."""
    if _PAGE_IN_URL.search(target, target.find("/", len("https://"))):
        return _shares_stem(url, target)
    path, _, query = target.partition("?")
    own_path, _, own_query = url.partition("?")
    if path != own_path or not query:
        return False
    # A changed id is another document, but a new parameter is a position in this one.
    names, own_names = ({pair.partition("=")[0] for pair in each.split("&")} - {""} for each in (query, own_query))
    return names > own_names or any(word in name for name in names for word in ("next", "cursor", "after"))
