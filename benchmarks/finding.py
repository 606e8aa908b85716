"""Does a look-up lead to the right place in a manual? python -m benchmarks.finding FOLDER_OF_HTML...

The questions come from the manuals' own markup: a term that one page defines, a heading that one page has, and six
words in a row that one page has. The page is right if it is the first hit. The place is right if that hit's link also
lands on the words, or at most 1,500 characters above them.
"""

import argparse
import random
import re
from collections import defaultdict
from html.parser import HTMLParser
from pathlib import Path
from urllib.parse import quote, unquote, urldefrag

from benchmarks.harness import Project

QUESTIONS, REACH = 200, 1500
PATTERNS = {
    "dt": re.compile(r"^\s*(?:\w+ )?([A-Za-z_][\w.]{3,})\s*[(¶=]"),
    "h2": re.compile(r"^[\s\d.]*(\w+(?: \w+){1,6})[\s¶#]*$"),
    "p": re.compile(r" ([a-z]+(?: [a-z]+){5}) "),
}
KINDS = {"dt": "names", "h2": "headings", "p": "passages"}


class SavedPage(HTMLParser):
    """A page's text as a browser has it, with the offsets of its ids and of what could be asked of it."""

    def __init__(self, html: str) -> None:
        super().__init__()
        self.text = ""
        self.ids: dict[str, int] = {}
        self.questions: list[tuple[str, str, int]] = []
        self._open: dict[str, int] = {}
        self.feed(re.sub(r"(?s)<(head|script|style)\b.*?</\1>", "", html))

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        for name, value in attrs:
            if value and name in ("id", "name"):
                self.ids.setdefault(value, len(self.text))
        self._open[tag] = len(self.text)

    def handle_endtag(self, tag: str) -> None:
        start, kind = self._open.pop(tag, None), "h2" if tag in ("h3", "h4") else tag
        if start is not None and kind in PATTERNS and (found := PATTERNS[kind].search(self.text[start:])):
            self.questions.append((kind, found[1], start + found.start(1)))

    def handle_data(self, data: str) -> None:
        text, self.text = self.text, ""  # so that Python can grow the string in place
        text += re.sub(r"\s+", " ", data)
        self.text = text

    def landing(self, link: str) -> int:
        element, _, words = urldefrag(link).fragment.partition(":~:text=")
        found = words and re.search(r"\s*".join(map(re.escape, unquote(words).split())), self.text, re.IGNORECASE)
        return found.start() if found else self.ids.get(unquote(element), 0)


def questions(pages: dict[str, SavedPage], kind: str) -> list[tuple[str, str, int]]:
    """Some searches of one kind that have a single answer, each with its URL and offset."""
    answers = defaultdict(list)
    for url, page in pages.items():
        for own, text, offset in page.questions:
            answers[text.lower()].append((own, text, url, offset))
    single = [found[0][1:] for found in answers.values() if len(found) == 1 and found[0][0] == kind]
    drawn = random.Random(3).sample(single, min(len(single), 2 * QUESTIONS))
    if kind == "p":
        drawn = [each for each in drawn if sum(each[0] in page.text for page in pages.values()) == 1]
    return drawn[:QUESTIONS]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", type=Path, nargs="+")
    project, pages = Project(), {}
    for number, folder in enumerate(parser.parse_args().folders):
        base = f"https://manual{number}.example/"
        project.run("import", folder, "--base-url", base)
        for path in sorted(folder.rglob("*.html")):
            url = base + quote(path.relative_to(folder).as_posix()).removesuffix("index.html")
            pages[url] = SavedPage(path.read_text(errors="replace"))
    project.run("build")
    with project.serve() as client:
        for kind, name in KINDS.items():
            asked, right_page, right_place = questions(pages, kind), 0, 0
            for text, url, offset in asked:
                for hit in client.search(text)["hits"][:1]:
                    if hit["url"].removesuffix("index.html") == url:
                        right_page += 1
                        right_place += -200 <= offset - pages[url].landing(hit["link"]) <= REACH
            count = len(asked) or 1
            print(f"{name:9} {len(asked):3} searches  page {right_page / count:.2f}  place {right_place / count:.2f}")


if __name__ == "__main__":
    main()
