"""The words on and around a link: its own, and the label of its group."""

import re
from itertools import islice

from turbohtml import Element, Node, Text

from gleanery.extract.outline.places import Place

LONGEST = 80
"""Characters kept of a link or label. No name or value is longer."""
_MOST_READ = 500
_LONGEST_PLAIN_LABEL = 40
_MOST_LEVELS = 7
_MOST_SIBLINGS = 14

_HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
_LABEL_TAGS = frozenset({*_HEADINGS, "dt", "th", "legend", "summary", "caption"})
_LISTS = frozenset({"ul", "ol", "dl", "select"})
_SILENT_TAGS = frozenset({"script", "style", "svg", "select", "option", "time"})
_COUNT = re.compile(r"[\s·:–—-]*[(\[（【]?\s*(\d[\d,.]*)\s*(?:items?|posts?|results?|products?)?[)\]）】]?[\s,;|·]*")
_LEAD_IN = re.compile(
    r"(?:^|[|·•—–.,/]\s*|\d\s+)([^\d|·•—–.,/]{1,40}[:：])$"
    r"|(?:^|[|·•—–/]\s*)(tags|categor(?:y|ies))$|\b(tagged(?: with| as)?|(?:posted|filed) (?:in|under))$",
    re.IGNORECASE,
)
_LEAD_IN_ENDINGS = (":", "：", "tags", "tagged", " with", " as", "category", "categories", " in", " under")


def squeezed(text: str) -> str:
    """The start of a text, with single spaces."""
    return " ".join(text.lstrip()[:_MOST_READ].split())


def wording(element: Element) -> str:
    """What a link or label says, with a count that is set apart by markup in brackets."""
    text = squeezed(element.text)
    if (len(element) != 1 or type(element[0]) is not Text) and next(element.iter_elements(), None) is not None:
        if (heading := next(element.iter_elements(_HEADINGS), None)) is not None:
            text = squeezed(heading.text)
        elif not text and (image := next(element.iter_elements("img"), None)) is not None:
            text = squeezed(image.attr("alt") or image.attr("title") or "")
        elif text and text[-1] in "0123456789)]":
            *_, last = element.stripped_strings
            if (count := _COUNT.fullmatch(last)) and (name := text.removesuffix(squeezed(last)).rstrip()):
                text = f"{name} ({count[1]})"
    return (text or squeezed(element.attr("aria-label") or element.attr("title") or ""))[:LONGEST]


def count_after(link: Element) -> str:
    """The number that follows a link and ends its line, as a suffix in brackets."""
    following = link.next_sibling
    if following is None or (type(following) is Text and following.next_sibling is None and following.data.isspace()):
        return ""
    words = ""
    for node in islice(link.next_siblings, 4):
        if isinstance(node, Element) and node.tag in ("a", "br", "ul"):
            break
        if isinstance(node, Element) and next(node.iter_elements("a"), None) is not None:
            break
        words += node.text
    return f" ({count[1]})" if len(words) < LONGEST and (count := _COUNT.fullmatch(words)) else ""


def label(place: Place, before: Place | None, after: Place | None) -> str | None:
    """The label that starts a new group at this link, or None if the link continues the group of the one before.

    `before` and `after` are its neighbours of the same shape. The search runs backward and upward through the tree.
    """
    if before is not None and _is_next_entry(place, before):
        return None
    first = before is None
    for _ in range(_MOST_LEVELS):
        if place.parent is None:
            break
        # Plain words are a label only in front of the whole group: inside a record they are a date or a price.
        opens_group = place.element.tag in _LISTS or (after is not None and after.parent is place.parent)
        holds_group = place.element.tag in _LISTS or after is place
        plain = ""
        for sibling in islice(place.element.previous_siblings, _MOST_SIBLINGS):
            if before is not None and sibling == before.element:
                return plain if plain and holds_group else None
            if isinstance(sibling, Element) and sibling.tag in _SILENT_TAGS:
                continue
            words = sibling.text
            if not words or words.isspace():
                continue
            if stated := _stated(sibling, words):
                return stated
            if len(words) > 4 * LONGEST or (holds_group and is_linked(sibling)):
                return plain or ("" if first or holds_group else None)
            if opens_group and (holds_group or not _is_peer(sibling, place.element)):
                plain = _plain(sibling) or plain
        if before is not None and before.parent is place.parent:
            return None
        if plain:
            return plain
        place, before, after = place.parent, before and before.parent, after and after.parent
    return "" if first else None


def _is_next_entry(place: Place, before: Place) -> bool:
    """A shortcut for the commonest case: the link opens the list item that follows that of the link before."""
    if place.parent is None or before.parent is None or place.parent.element.tag != "li":
        return False
    return _previous(place.element) is None and _previous(place.parent.element) == before.parent.element


def _previous(node: Node) -> Node | None:
    sibling = node.previous_sibling
    return sibling.previous_sibling if type(sibling) is Text and sibling.data.isspace() else sibling


def _stated(node: Node, words: str) -> str:
    """The node's words, if its tag or its phrasing marks them as a label."""
    if isinstance(node, Element):
        if node.tag in _LABEL_TAGS:
            return wording(node)
        if len(words) < 2 * LONGEST and (heading := next(node.iter_elements(_HEADINGS), None)) is not None:
            return wording(heading)
        if node.tag == "a":
            return ""
    ending = squeezed(words[-LONGEST:])
    lead_in = _LEAD_IN.search(ending) if ending.lower().endswith(_LEAD_IN_ENDINGS) else None
    return (lead_in[1] or lead_in[2] or lead_in[3]).strip() if lead_in else ""


def _plain(node: Node) -> str:
    words = wording(node) if isinstance(node, Element) else squeezed(node.text)
    is_label = len(words) <= _LONGEST_PLAIN_LABEL and words[:1].isalpha() and not is_linked(node)
    return words if is_label else ""


def is_linked(node: Node) -> bool:
    """Whether most of the node's text is in links that leave the page."""
    if not isinstance(node, Element):
        return False
    links = islice(node.iter_elements("a", include_self=True), _MOST_SIBLINGS)
    linked = sum(len(link.text.strip()) for link in links if not (link.attr("href") or "#").startswith("#"))
    return linked > 0 and 2 * linked > len(squeezed(node.text))


def _is_peer(node: Node, element: Element) -> bool:
    """Another entry of the same menu, such as the one in force, which is often not a link."""
    return isinstance(node, Element) and node.tag == element.tag and node.tag in ("li", "a", "dd", "td", "tr")
