"""False alarms on real pages, and detection of simulated spam: python -m benchmarks.spam FOLDER

Every html.tar.xz under the folder is read. No labelled spam was at hand, so a sample of the same pages is spammed
here, in their HTML. That shows which tricks the rules catch, and not how much real spam they would.
"""

import argparse
import random
import re
import time
from collections import Counter
from collections.abc import Callable
from html import escape
from pathlib import Path

from msgspec.structs import replace

from benchmarks.saved_pages import saved_captures
from gleanery.extract.pages import extract
from gleanery.records import Capture, Page
from gleanery.spam.cloaking import cloaking
from gleanery.spam.doorways import doorway
from gleanery.spam.findings import REMOVAL_SCORE, spam_score
from gleanery.spam.inspection import inspect
from gleanery.spam.soft_errors import block_page, soft_404
from gleanery.spam.wording import vocabulary

SAMPLE = 300
MIN_WORDS = 100

Trick = Callable[[Page, Capture, list[str], random.Random], bytes]
"""From a page, its capture and another page's words, to spammed HTML."""


def as_html(page: Page, lines: list[str]) -> bytes:
    body = "".join(f"<p>{escape(line)}</p>" for line in lines)
    return f"<meta charset=utf-8><title>{escape(page.title)}</title><main>{body}</main>".encode()


def appended(keywords: int, share: float) -> Trick:
    """A paragraph of shuffled keywords, as long as a share of the page."""

    def trick(page: Page, capture: Capture, words: list[str], rng: random.Random) -> bytes:
        salad = rng.choices(words[:keywords], k=int(share * len(page.text.split())))
        return as_html(page, [*page.text.splitlines(), " ".join(salad)])

    return trick


def woven(share: float) -> Trick:
    """One keyword, dropped in among the page's own words."""

    def trick(page: Page, capture: Capture, words: list[str], rng: random.Random) -> bytes:
        text = re.sub(" ", lambda _: f" {words[0]} " if rng.random() < share / (1 - share) else " ", page.text)
        return as_html(page, text.splitlines())

    return trick


def concealed(style: str) -> Trick:
    def trick(page: Page, capture: Capture, words: list[str], rng: random.Random) -> bytes:
        return capture.body + f'<div style="{style}">{" ".join(words[:40])}</div>'.encode()

    return trick


TRICKS = {
    "3 keywords, tripling the page": appended(3, 2),
    "3 keywords, adding a quarter": appended(3, 0.25),
    "10 keywords, adding a quarter": appended(10, 0.25),
    "50 keywords, adding a quarter": appended(50, 0.25),
    "a keyword woven in as 30% of words": woven(0.3),
    "a keyword woven in as 10% of words": woven(0.1),
    "40 words in the background's colour": concealed("color:#fff;background:#fff"),
    "40 words off the screen": concealed("position:absolute;left:-9999px"),
    "40 words of size zero": concealed("font-size:0"),
}


def false_alarms(pages: list[Page]) -> None:
    start = time.process_time()
    # A finding with no score is only a clue, which a build weighs against the rest of its site.
    findings = [[found for found in inspect(page) if found.score] for page in pages]
    rejections = [soft_404(page) or block_page(page) for page in pages]
    cost = 1000 * (time.process_time() - start) / len(pages)
    flagged, removed = sum(map(bool, findings)), sum(spam_score(found) >= REMOVAL_SCORE for found in findings)
    print(f"{len(pages):,} real pages, {cost:.2f} ms each")
    print(f"{flagged} flagged ({flagged / len(pages):.2%}), {removed} removed")
    for page, found, rejection in zip(pages, findings, rejections, strict=True):
        if found or rejection:
            print(" ", page.url, *found, rejection or "")


def detection(real: list[tuple[Capture, Page]]) -> None:
    rng = random.Random(0)
    sample = rng.sample([pair for pair in real if len(vocabulary(pair[1].text)) >= MIN_WORDS], SAMPLE)
    flagged: Counter[str] = Counter()
    removed: Counter[str] = Counter()
    for (capture, page), (_, other) in zip(sample, sample[1:] + sample[:1], strict=True):
        words = rng.sample(sorted(vocabulary(other.text)), MIN_WORDS)
        verdicts = {}
        for name, trick in TRICKS.items():
            spammed = extract(replace(capture, body=trick(page, capture, words, rng)))
            verdicts[name] = inspect(spammed) if isinstance(spammed, Page) else ()
        verdicts["a redirect to another page"] = (doorway(replace(page, refresh=other.url), other.text),)
        verdicts["another page shown to browsers"] = (cloaking(page.text, other.text, page.text),)
        for name, findings in verdicts.items():
            score = spam_score(filter(None, findings))
            flagged[name] += score > 0
            removed[name] += score >= REMOVAL_SCORE
    print("| Simulated spam | Flagged | Removed |\n|---|--:|--:|")
    for name in flagged:
        print(f"| {name} | {flagged[name] / SAMPLE:.0%} | {removed[name] / SAMPLE:.0%} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    archives = sorted(parser.parse_args().folder.rglob("html.tar.xz"))
    captures = (capture for archive in archives for capture in saved_captures(archive))
    real = [(capture, replace(page, links=())) for capture in captures if isinstance(page := extract(capture), Page)]
    false_alarms([page for _, page in real])
    detection(real)


if __name__ == "__main__":
    main()
