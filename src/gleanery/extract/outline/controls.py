"""Menus that are form controls, as the links that choosing one option would follow."""

import re
from collections.abc import Callable, Iterator
from itertools import islice
from urllib.parse import urlencode

from turbohtml import Document, Element

from gleanery.extract.outline.labels import count_after, label, wording
from gleanery.extract.outline.places import Places
from gleanery.outlines import Anchor, Group

_MOST_OPTIONS = 300
_MOST_FORMS = 10
_CHOICES = "select, [type=checkbox], [type=radio]"
_ADDRESS = re.compile(r"(?:https?:|\.{0,2}/|\?)\S*|\S+(?:/|\.html?|\.php|\.aspx?)(?:\?\S*)?")
_ACTS = re.compile(r"cart|basket|checkout|order\b|log-?(?:in|out)|sign-?(?:in|up)|subscribe|delete|vote", re.IGNORECASE)
_NOT_A_FILTER = re.compile(
    r"sort|order|dir(?:ection)?$|view|layout|limit|page|rows|(?:\b|_)op(?:erator)?(?:\b|_)|column|scope|qty|quantity"
    r"|currency|token|^_size",
    re.IGNORECASE,
)


def control_groups(
    document: Document, url: str, resolve: Callable[[str], str | None], places: Places, has_list: bool
) -> Iterator[Group]:
    """Menus whose options are addresses and, on a page with a list to filter, the menus of GET forms."""
    for menu in document.iter_elements("select"):
        options = menu.select("option")[:_MOST_OPTIONS]
        choices = [(option, option.attr("value") or "") for option in options]
        if anchors := _anchors([choice for choice in choices if _ADDRESS.fullmatch(choice[1])], resolve):
            yield _group(menu, anchors, _select_label(menu, document, places), places)
    if has_list:
        for form in islice(document.iter_elements("form"), _MOST_FORMS):
            if form.select_one(_CHOICES) and _only_asks(form):
                yield from _form_groups(form, document, url, resolve, places)


def _only_asks(form: Element) -> bool:
    return (
        (form.attr("method") or "get").lower() == "get"
        and not _ACTS.search(f"{form.attr('action', '')} {form.attr('id', '')} {form.attr('class', '')}")
        and form.select_one("textarea, [type=password], [type=email], [type=file]") is None
    )


def _form_groups(
    form: Element, document: Document, url: str, resolve: Callable[[str], str | None], places: Places
) -> Iterator[Group]:
    """Each option is submitted alone, since the lists of single filters say all that their combinations do."""
    action = re.split("[?#]", form.attr("action") or url)[0] or url.partition("?")[0]
    hidden = [(field.attr("name") or "", field.attr("value") or "") for field in form.select("[type=hidden][name]")]

    def submitted(name: str, value: str) -> str:
        return f"{action}?{urlencode([*(pair for pair in hidden if pair[0] != name), (name, value)])}"

    for menu in form.select("select[name]"):
        if not _NOT_A_FILTER.search(name := menu.attr("name") or ""):
            values = [(each, each.attr("value", each.text.strip())) for each in menu.select("option")[:_MOST_OPTIONS]]
            plain = [(each, value) for each, value in values if value and not _ADDRESS.fullmatch(value)]
            choices = [(each, submitted(name, value)) for each, value in plain]
            if anchors := _anchors(choices, resolve):
                yield _group(menu, anchors, _select_label(menu, document, places), places)

    boxes: dict[str, list[Element]] = {}
    for box in form.select("input[name][value]:is([type=checkbox], [type=radio])")[:_MOST_OPTIONS]:
        boxes.setdefault(box.attr("name") or "", []).append(box)
    for name, fields in boxes.items():
        if len(fields) > 1 and not _NOT_A_FILTER.search(name):
            choices = [(box, submitted(name, value)) for box in fields if (value := box.attr("value"))]
            if anchors := _anchors(choices, resolve):
                yield _group(fields[0], anchors, label(places.of(fields[0]), None, places.of(fields[1])) or "", places)


def _anchors(choices: list[tuple[Element, str]], resolve: Callable[[str], str | None]) -> tuple[Anchor, ...]:
    return tuple(
        Anchor(target, _choice_text(choice), "selected" in choice.attrs or "checked" in choice.attrs)
        for choice, address in choices
        if "disabled" not in choice.attrs and (target := resolve(address))
    )


def _choice_text(choice: Element) -> str:
    if choice.tag == "option":
        return wording(choice)
    following = (node for node in choice.next_siblings if node.text.strip())
    caption = choice.closest("label") or next(following, None)
    if isinstance(caption, Element):
        return wording(caption) + count_after(caption)
    return " ".join(caption.text.split()) if caption else ""


def _select_label(menu: Element, document: Document, places: Places) -> str:
    identifier = menu.attr("id")
    if identifier and (caption := document.find("label", attrs={"for": identifier})) is not None:
        return wording(caption)
    if stated := menu.attr("aria-label") or menu.attr("title"):
        return stated
    first = menu.select_one("option")
    if first is not None and ("disabled" in first.attrs or first.attr("value") in ("", "#", "-1", "0")):
        prompt = wording(first)
        if len(prompt.split()) > 1 or "disabled" in first.attrs:
            return prompt
    return label(places.of(menu), None, None) or ""


def _group(control: Element, anchors: tuple[Anchor, ...], caption: str, places: Places) -> Group:
    place = places.of(control)
    return Group(place.shape, anchors, caption, place.hint, furniture=True, control=True)
