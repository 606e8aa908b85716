"""A name is a title, a heading or a defined term, filed whole so that a search for it finds the very place.

A name is filed as a hash of its letters, and then how it names the place. So one look-up by prefix finds all the ways.
"""

import re
from binascii import b2a_base64
from enum import IntEnum
from functools import lru_cache

from xxhash import xxh3_64_digest

from gleanery.structure import BlockKind, Section
from gleanery.words import fold, section_number

KEY_LENGTH = 7
"""Of six bits each."""
_LONGEST = 160
_NOT_SPOKEN = re.compile(r"[^\w+#]+|[_#+](?<![a-z]#)(?<![a-z+]\+)")
_SEPARATOR = re.compile(r"\s[-–—|·»]\s")
_ARGUMENTS = re.compile(r"\s?[(\[<]|\s?=|:\s")
_LAST_NAME = re.compile(r"(?<![\w.:-])[\w.:-]*\w$")
_CODE = re.compile(r".[._:A-Z]|^[_-]")
_MANUAL_PAGE = re.compile(r"([\w.]+(?:-([\w-]+))?) ?\(\d[a-z]*\)")
_QUALIFIER = re.compile(r"\.|::")


class Naming(IntEnum):
    """These are the ways in which a text can name a place."""

    PRINTED = 0
    """With the same case and punctuation."""
    TITLE = 1
    SECTION = 2
    UNQUALIFIED = 3
    """As `join` names `os.path.join`."""
    VALUE = 4
    """Of one of the page's attributes."""
    ANCHOR = 5
    """A term's id is its full name, which tells the function `print` from the methods that are called so."""
    LINK = 6
    """The words of other pages' links to it."""


def sought(text: str) -> list[str]:
    """The name that a search asks for, in each `Naming`. They share their first `KEY_LENGTH` characters."""
    printed = _printed(_hash(_spoken(text)), " ".join(text.split()))
    return [printed, *(f"{printed[:KEY_LENGTH]}{naming}" for naming in range(1, len(Naming)))]


def title_names(title: str) -> set[str]:
    """A title often ends with its site's name, and starts with a number. `git-add(1)` is `git add`, and `add`."""
    forms = _forms(title)
    if command := _MANUAL_PAGE.match(title):
        forms.update(filter(None, command.groups()))
    return {name for form in forms for name in _names(form, Naming.TITLE)}


def value_names(values: tuple[str, ...]) -> set[str]:
    """The names that an attribute gives a page, as an artist's does a painting."""
    return {_name(_spoken(value), Naming.VALUE) for value in values if len(value) <= _LONGEST}


def link_names(anchors: str, others: set[str]) -> set[str]:
    """The names that links give a page, one a line, unless they only repeat some of its `others`."""
    known = {name[:KEY_LENGTH] for name in others}
    names = (_name(spoken, Naming.LINK) for line in anchors.splitlines() if (spoken := _spoken(line[:_LONGEST])))
    return {name for name in names if name[:KEY_LENGTH] not in known}


def section_names(section: Section, title: str) -> frozenset[str]:
    names, anchor = _names_by_kind(section.kind, title), section.anchor
    if section.kind == BlockKind.TERM and anchor and anchor.rpartition(".")[2] in title:
        return names | {_name(_spoken(anchor), Naming.ANCHOR)}
    return names


def heading_names(heading: str) -> frozenset[str]:
    return _names_by_kind(BlockKind.HEADING, heading)


@lru_cache(maxsize=16384)
def _names_by_kind(kind: int, title: str) -> frozenset[str]:
    """A manual has the same few titles on every page."""
    return frozenset(_term_names(title) if kind == BlockKind.TERM else _heading_names(title) if kind else ())


def _heading_names(heading: str) -> set[str]:
    """A heading may be a function's signature."""
    names = {name for form in _forms(heading) for name in _names(form, Naming.SECTION)}
    return names | _term_names(heading) if "(" in heading else names


def _term_names(term: str) -> set[str]:
    """A term is a name, a list of them as `-U user, --username=user`, or a declaration as `class os.PathLike(path)`."""
    names = set(_names(term, Naming.SECTION)) if len(term) <= _LONGEST else set()
    term = term[:_LONGEST]
    for each in [term] if "(" in term else term.split(", "):
        head = each.split(" ")[0].split("=")[0] if each.startswith("-") else _ARGUMENTS.split(each, 1)[0]
        if last := _LAST_NAME.search(head):
            name = last[0]
            if name == head or _CODE.search(name) or each.startswith("(", len(head)):
                names.update(_names(name, Naming.SECTION))
            names.add(_name(_spoken(_QUALIFIER.split(name)[-1]), Naming.UNQUALIFIED))
    return names


def _forms(title: str) -> set[str]:
    title = " ".join(title[:_LONGEST].split())
    first = _SEPARATOR.split(title, 1)[0]
    return {title, first, *(form.removeprefix(section_number(form)) for form in (title, first))}


def _names(text: str, naming: Naming) -> tuple[str, ...]:
    if not (spoken := _spoken(text)):
        return ()
    name = _name(spoken, naming)
    return _printed(name, text), name


def _spoken(text: str) -> str:
    if text.isascii() and (plain := text.replace(" ", "")).isalnum():
        return plain.lower()
    return _NOT_SPOKEN.sub("", fold(text))


def _printed(name: str, text: str) -> str:
    """The `PRINTED` name of a text that has some other name."""
    return f"{name[:KEY_LENGTH]}{Naming.PRINTED:d}{_hash(text.removesuffix('()'))[:2]}"


def _name(spoken: str, naming: Naming) -> str:
    return f"{_hash(spoken)[:KEY_LENGTH]}{naming:d}"


def _hash(text: str) -> str:
    return b2a_base64(xxh3_64_digest(text.encode(errors="replace"))).decode()
