"""Quality and cost of extraction, beside trafilatura's on the same pages.

    python -m benchmarks.extraction FOLDER...

Each folder holds `html.tar.xz` and `truth.jsonl.xz`, with an `id` and a `text` for each page. The shipped trees were
trained on the two public sets, so their F1 there is flattering: `training.main_text` gives the cross-validated figure.
"""

import argparse
import re
import time
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from statistics import fmean

from benchmarks.harness import read_jsonl
from benchmarks.saved_pages import saved_captures
from gleanery.extract import layout, links, visibility
from gleanery.extract.assembly import assemble
from gleanery.extract.main_text import main_blocks
from gleanery.extract.markup import parse
from gleanery.extract.metadata import Head
from gleanery.extract.pages import extract, read_blocks
from gleanery.records import Capture, Page


def words(text: str) -> list[str]:
    return re.findall(r"\w+", text.lower())


def f1(found: str, expected: str) -> float:
    """Bag-of-words F1."""
    ours, theirs = Counter(words(found)), Counter(words(expected))
    return 2 * (ours & theirs).total() / max(ours.total() + theirs.total(), 1)


def labelled(folder: Path) -> list[tuple[Capture, str]]:
    """Each page of a set, with its true main text."""
    captures = {Path(capture.url).stem: capture for capture in saved_captures(folder / "html.tar.xz")}
    return [(captures[truth["id"]], truth["text"]) for truth in read_jsonl(folder / "truth.jsonl.xz")]


def text_only(capture: Capture) -> str:
    """Just the steps that find the main text, which is all that `trafilatura.extract` gives."""
    document = parse(capture.body)
    head = Head(document)
    found, _ = read_blocks(document, head)
    return assemble(found, main_blocks(found, head.claims()).tolist()).text


def _forget_sites() -> None:
    """Empty the caches, so that no run gains from the one before."""
    for cached in (layout._traits_of, links._resolve, links._of_attribute, visibility._rules_of):
        cached.cache_clear()
    links._anchors.clear()


def main() -> None:
    import trafilatura

    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folders", nargs="+", type=Path)
    extractors: dict[str, Callable[[Capture], str]] = {
        "gleanery, text only": text_only,
        "gleanery, every field": lambda capture: page.text if isinstance(page := extract(capture), Page) else "",
        "trafilatura, text only": lambda capture: trafilatura.extract(capture.body) or "",
        "trafilatura with metadata": lambda capture: getattr(
            trafilatura.bare_extraction(capture.body, with_metadata=True), "text", ""
        ),
    }
    for folder in parser.parse_args().folders:
        pages = labelled(folder)
        print(f"{folder.name}: {len(pages)} pages")
        costs = []
        for name, extractor in extractors.items():
            extractor(pages[0][0])  # pays for imports and loading
            _forget_sites()
            started = time.process_time()
            texts = [extractor(capture) for capture, _ in pages]
            costs.append((time.process_time() - started) / len(pages))
            score = fmean(f1(text, truth) for text, (_, truth) in zip(texts, pages, strict=True))
            print(f"  {name:26} F1 {score:.3f}  {costs[-1] * 1000:6.2f} ms of CPU a page  {costs[-1] / costs[0]:4.1f}x")


if __name__ == "__main__":
    main()
