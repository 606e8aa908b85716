"""Chooses a title that says what a page or a file is about."""

import re
from collections.abc import Sequence
from functools import cached_property
from itertools import islice

from turbohtml import Document, Element

from gleanery import urls
from gleanery.extract.metadata import Head, json_text, one_line
from gleanery.extract.opening import Opening

_SEPARATOR = re.compile(r" [-|–—·•»«›‹~:/]{1,2} |\|(?=\w)|[｜_](?=[^\x00-\x7f])|-(?=[\u2e80-\ud7ff])")
_NOT_LETTERS = re.compile(r"[\W_]+")
_PLACEHOLDER = re.compile(
    r"(?i)\W*|(?:(?:untitled|new|blank) ?(?:document|page|presentation|spreadsheet)|untitled|unbenannt|sans titre"
    r"|sin título|no title|react app|(?:word )?document|(?:powerpoint[ -])?pr[eäé]sentation|title|default|unknown"
    r"|undefined|null|loading(?=\W)|\{\{.*\}\}|https?://\S*"
    r"|(?:slide|sheet|book|folie) ?(?=\d))[\W\d]*"
)
_FILE_NAME = re.compile(
    r"(?i)^microsoft \w+ - |^[^\W_]+(?:_[^\W_]+){2,}$|\.(?:docx?|pptx?|xlsx?|od[tps]|rtf|pdf|dvi|tex|indd|qx[dp]|e?ps)$"
)
_SUFFIX = re.compile(r"\.\w{2,8}$")
_JSON_HEADLINE = re.compile(r'"headline"\s*:\s*("(?:[^"\\]|\\.){1,300}")')
_JSON_SITE = re.compile(r'"@type"\s*:\s*"(?:WebSite|\w*Organization)"[^{}]{0,300}?"name"\s*:\s*("[^"\\]{1,100}")')
_HOME_PATH = re.compile(r"/(?:[a-z]{2}(?:-\w\w)?/?)?(?:index\.\w+)?")
_LONGEST_FIRST_LINE = 120
_LONGEST_SITE_NAME = 55  # letters
_OPENING = 20_000  # characters, in which a true title's words should occur
_MOST_HOME_LINKS = 30  # of the first links, among which a logo would be


def page_title(document: Document, head: Head, url: str, opening: Opening, text: str) -> str:
    """The page's `<title>` less the site's name or, if that leaves nothing about the page, its headline."""
    headline = "" if opening.own_headline == head.first("og:site_name") else opening.own_headline
    # The commonest case needs no search for the site's name.
    rest = head.title.removeprefix(headline)
    if headline and (not rest or _SEPARATOR.match(rest)) and not rest.endswith(opening.subtitle or "\n"):
        return headline
    site = _SiteNames(document, head, url)
    shared = head.first("og:title", "twitter:title")
    title = _without_site(head.title, (*opening.headlines[:1], shared), opening.subtitle, site)
    if not _PLACEHOLDER.fullmatch(title):
        if _fold(title) == _fold(headline) or _HOME_PATH.fullmatch(urls.target(url)):
            return title
        if title not in site:
            # It may be a site's name that the page does not mark as one. With both, nothing is lost.
            is_foreign = headline and _is_foreign(title, headline, text, url) and headline not in site
            return f"{headline} – {title}" if is_foreign else title
    declared = json_text(found[1]) if (found := _JSON_HEADLINE.search(head.json_ld)) else ""
    others = (_without_site(other, (), "", site) for other in (shared, declared, *opening.headlines))
    better = next((other for other in others if other and _fold(other) != _fold(title) and other not in site), "")
    return better or title or _shortened(one_line(text.partition("\n")[0]))


def titling(head: Head, url: str, opening: Opening, is_list: bool) -> tuple[str, str]:
    """The page's `<title>` and the headline that could replace it, for `SiteTitles` to compare across a site.

    A home page gives neither, as the site's name is its title. A list's first heading is that of an item.
    """
    if _HOME_PATH.fullmatch(urls.target(url)):
        return "", ""
    written = head.title.casefold()
    headlines = [opening.own_headline] if is_list else [*opening.headlines, head.first("og:title")]
    return head.title, next((each for each in headlines if each.casefold() not in written and _words(each)), "")


def file_title(declared: str, heading: str, first_line: str, text: str, name: str) -> str:
    """The title in a file's properties, its first heading, its first line or its name: the first that says something.

    Programs fill the properties with stock words, and a file made from another keeps that one's title.
    """
    declared = "" if _FILE_NAME.search(declared := one_line(declared)) else declared
    name = one_line(_SUFFIX.sub("", name).replace("_", " "))
    candidates = [heading, declared] if _share_found(declared, text) < 0.5 else [declared, heading]
    if "\t" not in first_line and (len(first_line) <= _LONGEST_FIRST_LINE or len(_words(name)) < 2):
        candidates.append(_shortened(one_line(first_line)))
    return next((one_line(title) for title in candidates if _words(title) and not _PLACEHOLDER.fullmatch(title)), name)


class _SiteNames:
    """Tells whether some words are the site's name, by the page's declarations, its host and its masthead."""

    def __init__(self, document: Document, head: Head, url: str) -> None:
        self._document, self._head, self._url = document, head, url

    def __contains__(self, words: str) -> bool:
        return 0 < len(folded := _fold(words)) <= _LONGEST_SITE_NAME and folded in self._folded

    @cached_property
    def _folded(self) -> set[str]:
        labels = urls.host(self._url).partition(":")[0].removeprefix("www.").split(".")
        names = [self._head.first("og:site_name"), self._head.first("application-name")]
        names += ["".join(labels), "".join(labels[:-1]), "".join(labels[-2:-1])]
        names += map(json_text, _JSON_SITE.findall(self._head.json_ld))
        home = urls.origin(self._url)
        for link in islice(self._document.iter_elements("a"), _MOST_HOME_LINKS):
            href = link.attr("href")
            if href in ("/", home, f"{home}/"):
                names += [link.text, *(image.attr("alt") or "" for image in link.iter_elements("img"))]
        names += (top.text for top in islice(self._document.iter_elements("h1"), 1) if self._is_masthead(top))
        return set(map(_fold, names))

    def _is_masthead(self, heading: Element) -> bool:
        """Whether a heading stands in the page's banner and leads to another page."""
        link = heading.closest("a[href]") or heading.select_one("a[href]")
        if not link or not heading.closest("header, #header") or heading.closest("article, main"):
            return False
        if _fold(heading.text) not in _fold(link.text):  # a trail that ends in the page's own name
            return False
        return urls.resolve(self._url, link.attr("href") or "") != self._url


def _without_site(title: str, headlines: Sequence[str], subtitle: str, site: _SiteNames) -> str:
    """The title up to the site's name, or the part of it with which a headline begins."""
    cuts = list(_SEPARATOR.finditer(title))
    if not cuts:
        return title
    folded = [_fold(headline) for headline in headlines]
    for cut in reversed(cuts):
        before, after = title[: cut.start()], title[cut.end() :]
        first, rest = _fold(before), _fold(after)
        # If the page shows one part above the other, one is the site's name and we cannot tell which.
        is_headline = rest != _fold(subtitle) and any(
            line == first or (line.startswith(first) and _words(after).isdisjoint(_words(headline)))
            for line, headline in zip(folded, headlines, strict=True)
        )
        if first and (is_headline or after in site) and before not in site:
            return before
    before, after = title[: cuts[0].start()], title[cuts[0].end() :]
    return after if before in site and after not in site else title


def _is_foreign(title: str, headline: str, text: str, url: str) -> bool:
    """Whether the title is in one part, whose words the headline lacks, and the text and the address mostly lack."""
    if not (words := _words(title)) or _SEPARATOR.search(title) or not words.isdisjoint(_words(headline)):
        return False
    return " " in headline and _share_found(title, f"{urls.target(url)} {text[:_OPENING]}") <= 0.5


def _share_found(title: str, text: str) -> float:
    words, opening = _words(title), text[:_OPENING].lower()
    return sum(word in opening for word in words) / len(words) if words else 0


def _words(text: str) -> set[str]:
    return {word for word in _NOT_LETTERS.split(text.lower()) if len(word) > 2 or not word.isascii()}


def _fold(text: str) -> str:
    return _NOT_LETTERS.sub("", text[:1000].casefold())


def _shortened(line: str) -> str:
    return line if len(line) <= _LONGEST_FIRST_LINE else line[:_LONGEST_FIRST_LINE].rsplit(" ", 1)[0] + "…"
