"""A manual is often kept in several editions, one for each version of its subject. Their addresses tell them apart."""

import re

from xxhash import xxh3_64_intdigest

AGE_BITS = 28
_PREVIEW = (1 << AGE_BITS) - 1
_FIELD_BITS = (12, 8, 8)  # of the major, minor and patch numbers
_DOTTED = r"\d{1,4}(?:[._](?:\d{1,4}|x))+"
_VERSION = re.compile(
    rf"""/(?:latest|stable|current | (?P<preview>dev(?:el)?|nightly|next|beta|unstable|master|main)) (?=/)
    | (?: /v(?:ersion)?[-_]? | /(?={_DOTTED}) | (?<=[a-z])[-@]v?(?={_DOTTED}) | [?&](?:ver|version)=v?
        | (?<=\D)(?P<bare>/)(?=\d\d?(?:/|beta|rc)) )
      (?P<number>{_DOTTED}|\d{{1,4}}) (?P<early>[-.]?(?:a|b|alpha|beta|rc|dev)\d*)? (?=[/&]|\.[a-z]|$)""",
    re.IGNORECASE | re.VERBOSE,
)
# Elsewhere than in a manual, a bare number is that of a lesson, an item or a month.
_OF_MANUAL = re.compile(r"(?i)\b(?:docs?|documentation|manual|guide|api|reference|help)\b")
_NOTHING_MORE = re.compile(r"/?|(?:/index)?\.\w+")
_WORD = re.compile(r"[^\W\d_]+")


def age(url: str) -> int:
    """Zero for an address with no version, or with one such as `stable`. Then come later numbers, and last previews."""
    return _age(version) if (version := _version_in(url)) else 0


def edition(url: str, title: str) -> int:
    """A number whose low `AGE_BITS` are the page's `age`, and whose others are the same for all its editions."""
    address, own_age = unversioned(url)
    first_word = _WORD.search(title)  # the rest of a title may name the version
    family = xxh3_64_intdigest(f"{address} {first_word and first_word[0]}".encode(errors="replace"))
    return family >> (AGE_BITS + 1) << AGE_BITS | own_age


def unversioned(url: str) -> tuple[str, int]:
    """The address that all editions of a page share, and this one's age.

    An address that ends in a version is no edition, but that of a page about the version, such as its release notes.
    """
    if (version := _version_in(url)) and ("=" in version[0] or not _NOTHING_MORE.fullmatch(url, version.end())):
        return url[: version.start()] + url[version.end() :], _age(version)
    return url, 0


def _version_in(url: str) -> re.Match[str] | None:
    found = _VERSION.finditer(url, url.find("/", len("https://")))
    return next((each for each in found if not each["bare"] or _OF_MANUAL.search(url)), None)


def _age(version: re.Match[str]) -> int:
    if version["preview"] or version["early"]:
        return _PREVIEW
    if not version["number"]:
        return 0
    newness = 0
    for part, bits in zip([*re.split("[._]", version["number"]), "0", "0"], _FIELD_BITS, strict=False):
        highest = (1 << bits) - 2  # which keeps the age above zero
        newness = newness << bits | (min(int(part), highest) if part.isdecimal() else highest)
    return _PREVIEW - 1 - newness
