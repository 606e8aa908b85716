"""Finds the parts of a page that no reader sees.

Only inline styles and the simplest rules of `<style>` elements are read. Text that is merely not displayed, such as a
closed menu, is ordinary. Text that is displayed where or how nobody can read it is concealed, which spam rules ask
about; so the tests here lean toward calling text honest.
"""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import chain, islice
from typing import NamedTuple

from turbohtml import Document, Element

from gleanery.extract.hints import CONCEALED_TAG, UNDISPLAYED_TAG, Hint, of_element
from gleanery.extract.layout import text_of, tidy_lines
from gleanery.extract.metadata import Head

Style = dict[str, str]

_SHORTEST_CONCEALED = 30  # characters; less is a label or a logo's name
_LONGEST_SHEET = 8_000  # longer sheets come from frameworks, whose rules override one another
_MOST_RULES = 60
_MOST_SUSPECTS = 200
_DEEPEST = 20
_FAR_PIXELS = 999
_COLOUR_TOLERANCE = 12
_PIXELS = {"": 1, "px": 1, "pt": 1.33, "em": 16, "rem": 16, "%": 10, "vw": 10, "vh": 10}
_NAMED_COLOURS = {"white": "#fff", "black": "#000", "red": "#f00", "blue": "#00f", "yellow": "#ff0"}
_WHITE = (255, 255, 255)

_MAY_HIDE = re.compile(r"display|hidden|color|background|font-size|:\s*-\d\d")
_COMMENT = re.compile(r"/\*.*?(?:\*/|$)", re.DOTALL)
_SIMPLE_SELECTOR = re.compile(r"(?:[a-z][a-z0-9]*)?(?:[.#][A-Za-z_][\w-]*)?", re.ASCII)
_LENGTH = re.compile(r"(-?(?:\d{1,12}(?:\.\d+)?|\.\d+))([a-z%]*)", re.ASCII)
_HEX_COLOUR = re.compile(r"#([0-9a-f]{3}|[0-9a-f]{6})")
_RGB_COLOUR = re.compile(r"rgba?\((\d{1,3})[, ]+(\d{1,3})[, ]+(\d{1,3})(?:[, ]+1)?\)")
_FOR_SCREEN_READERS = re.compile(r"(?i)\bsr\b|screen-?reader|visually|a11y|assistive|accessib|offscreen|skip")
_OPENS_ON_DEMAND = (Hint.NAV | Hint.MENU | Hint.POPUP | Hint.PANEL | Hint.SLIDE | Hint.FORM | Hint.CONSENT).value


def veil(document: Document, head: Head) -> str:
    """Wrap what no reader sees in elements that the layout knows, and return the concealed text."""
    styles = _Styles(document, head)
    concealed: list[str] = []
    suspects = 0
    for element, style in styles.declared.items():
        if element.tag in ("html", "head", "body", "iframe", "img"):
            continue
        undisplayed = style.get("display") == "none" or style.get("visibility") == "hidden"
        if undisplayed:
            suspect = not head.has_scripts or _is_nameless(element)
        else:
            suspect = _out_of_sight(element, style) or styles.blends_in(element, style)
        suspects += suspect
        if suspect and suspects <= _MOST_SUSPECTS and not _has_honest_use(element):
            text = tidy_lines(text_of(element))
            if len(text) >= _SHORTEST_CONCEALED:
                concealed.append(text)
            if len(text) >= _SHORTEST_CONCEALED or undisplayed or _is_nameless(element):
                element.wrap(Element(CONCEALED_TAG))
        elif undisplayed and not element.closest(UNDISPLAYED_TAG):
            element.wrap(Element(UNDISPLAYED_TAG))
    return "\n".join(concealed)


class _Rule(NamedTuple):
    selector: str
    style: Style
    may_conceal: bool


class _Styles:
    """Holds the declarations that we can be sure of, by element."""

    def __init__(self, document: Document, head: Head) -> None:
        self.declared: dict[Element, Style] = {}
        self._complete = not head.has_linked_sheets
        """Whether we have read every rule that could paint a background or show an element."""
        for element in document.select("[color], [bgcolor], [hidden]"):
            legacy = {"color": element.attr("color"), "background": element.attr("bgcolor")}
            legacy["display"] = None if element.attr("hidden") is None else "none"
            self.declared[element] = {name: value.lower() for name, value in legacy.items() if value}
        for selector, style, _ in self._rules(head.sheets):
            for element in document.select(selector):
                self.declared.setdefault(element, {}).update(style)
        for element in document.select("[style]"):
            if _MAY_HIDE.search(inline := (element.attr("style") or "").lower()) or element in self.declared:
                self.declared.setdefault(element, {}).update(_declarations(inline))

    def _rules(self, sheets: list[Element]) -> list[_Rule]:
        rules: list[_Rule] = []
        budget = _LONGEST_SHEET
        for sheet in sheets:
            css = sheet.text
            self._complete &= "@" not in css
            if (
                len(css) > budget
                or sheet.attr("media") not in (None, "all", "screen")
                or sheet.closest("noscript, svg")
            ):
                self._complete = False
                continue
            budget -= len(css)
            hiding, is_simple = _rules_of(css)
            rules += hiding
            self._complete &= is_simple
        self._complete &= len(rules) <= _MOST_RULES
        if not self._complete:
            rules = [rule for rule in rules if rule.may_conceal]
        return sorted(rules[:_MOST_RULES], key=lambda rule: ("#" in rule.selector, "." in rule.selector))

    def blends_in(self, element: Element, style: Style) -> bool:
        """Whether the element's text has the colour of what is certainly behind it."""
        ink = _colour(style["color"]) if "color" in style else None
        paper = self._background(element) if ink else None
        if ink is None or paper is None or max(abs(a - b) for a, b in zip(ink, paper, strict=True)) > _COLOUR_TOLERANCE:
            return False
        return not any(inner in self.declared or inner.attr("class") for inner in element.iter_elements())

    def _background(self, element: Element) -> tuple[int, ...] | None:
        for holder in chain([element], islice(element.ancestors, _DEEPEST)):
            if not isinstance(holder, Element):
                return _WHITE
            style = self.declared.get(holder, {})
            if "background-image" in style or holder.attr("background"):
                return None
            if paint := style.get("background-color") or style.get("background"):
                return _colour(paint)
            named = holder.attr("class") or holder.attr("id")
            if named and not self._complete and holder.tag not in ("body", "html"):
                return None
        return None


@lru_cache(maxsize=256)
def _rules_of(css: str) -> tuple[tuple[_Rule, ...], bool]:
    """A sheet's simple rules that may hide text, and whether no other could paint or show anything.

    A site's pages share their sheets.
    """
    rules, is_simple = [], True
    for selectors, body in _top_level_rules(css):
        for selector in map(str.strip, selectors.split(",")):
            if not selector or not _SIMPLE_SELECTOR.fullmatch(selector):
                is_simple &= "background" not in body and "display" not in body
            elif _MAY_HIDE.search(body.lower()):
                style = _declarations(body.lower())
                rules.append(_Rule(selector, style, _may_conceal(style)))
    return tuple(rules), is_simple


def _top_level_rules(css: str) -> Iterator[tuple[str, str]]:
    """Selectors and declarations. Rules inside `@media` and its like apply only sometimes, and are left out."""
    depth = 0
    for part in _COMMENT.sub("", css).split("}"):
        opened = part.count("{")
        if depth == 0 and opened == 1:
            selectors, _, body = part.partition("{")
            yield selectors.rpartition(";")[2], body
        depth = max(0, depth + opened - 1)


def _declarations(css: str) -> Style:
    pairs = (declaration.partition(":") for declaration in css.replace("!important", "").split(";"))
    return {name.strip(): value.strip() for name, _, value in pairs}


def _may_conceal(style: Style) -> bool:
    """Whether a rule could conceal text with no help from another."""
    paint = style.get("background-color") or style.get("background")
    same_colour = bool(paint and _colour(paint) and _colour(paint) == _colour(style.get("color", "")))
    return same_colour or _off_screen(style) or _tiny_type(style) or _no_area(style)


def _out_of_sight(element: Element, style: Style) -> bool:
    if _tiny_type(style) or style.get("color") == "transparent":
        # Layouts zero a container's type to close the gaps between its children, which then set their own.
        return element.select_one("[class], [style]") is None and "background-clip" not in style
    return _off_screen(style) or _no_area(style)


def _off_screen(style: Style) -> bool:
    moved = ("left", "top", "right") if style.get("position") in ("absolute", "fixed", "relative") else ()
    return any(
        name in style and _pixels(style[name]) <= -_FAR_PIXELS
        for name in ("text-indent", "margin-left", "margin-top", *moved)
    )


def _tiny_type(style: Style) -> bool:
    return "font-size" in style and _pixels(style["font-size"]) <= 1


def _no_area(style: Style) -> bool:
    # A transition marks a panel that slides open, padding a box of fixed shape, and a clip a screen reader's label.
    if style.get("overflow") != "hidden" or any(name.startswith(("transition", "padding-", "clip")) for name in style):
        return False
    return _pixels(style.get("width", "")) <= 1 or _pixels(style.get("height", "")) <= 1


def _is_nameless(element: Element) -> bool:
    """Whether no script or style sheet has a name by which to show the element."""
    return set(element.attrs) <= {"style", "hidden", "href", "rel"} and not element.select_one(
        "[class], [id], [itemprop]"
    )


def _has_honest_use(element: Element) -> bool:
    if element.closest(
        f"{CONCEALED_TAG}, {UNDISPLAYED_TAG}, nav, noscript, form, [aria-live], [aria-hidden=true], [role=menu]"
    ):
        return True
    classes, identifier = element.attr("class"), element.attr("id")
    return bool(
        of_element(element.tag, classes, identifier) & _OPENS_ON_DEMAND
        or _FOR_SCREEN_READERS.search(f"{classes} {identifier}")
        or element.select_one("input, textarea")
    )


def _pixels(length: str) -> float:
    """Roughly how long a CSS length is; not a number, which compares as false, if it cannot be told."""
    found = _LENGTH.fullmatch(length)
    return float(found[1]) * _PIXELS[found[2]] if found and found[2] in _PIXELS else float("nan")


def _colour(value: str) -> tuple[int, ...] | None:
    if found := _HEX_COLOUR.fullmatch(_NAMED_COLOURS.get(value, value)):
        return tuple(bytes.fromhex(found[1] if len(found[1]) == 6 else "".join(digit * 2 for digit in found[1])))
    return tuple(map(int, found.groups())) if (found := _RGB_COLOUR.fullmatch(value)) else None
