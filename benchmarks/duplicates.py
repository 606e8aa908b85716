"""Duplicate detection against exact Jaccard, and its growth: python -m benchmarks.duplicates HTML_FOLDER

The folder in the docs is usr/share/doc/debian-handbook/html of Debian's debian-handbook package.
"""

import argparse
import random
import re
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from scipy.sparse import csr_array

from benchmarks.saved_pages import saved_pages
from gleanery.duplicates.addresses import awkwardness
from gleanery.duplicates.groups import MIN_SIMILARITY, group
from gleanery.duplicates.sketches import sketch
from gleanery.records import Page

# The reference shares no code with the product: its shingles are tuples of strings.
WORD = re.compile(r"[\u3040-\u30ff\u3400-\u9fff]|[^\W_\u3040-\u30ff\u3400-\u9fff]+")


def exact_similarities(pages: list[Page]) -> np.ndarray:
    """The Jaccard similarity of every pair."""
    numbers: dict[tuple[str, ...], int] = {}
    columns, starts = [], [0]
    for page in pages:
        words = WORD.findall(page.text.lower())
        shingles = set(zip(words, words[1:], words[2:], words[3:], strict=False))
        columns += [numbers.setdefault(shingle, len(numbers)) for shingle in shingles]
        starts.append(len(columns))
    matrix = csr_array((np.ones(len(columns), np.int32), columns, starts))
    shared, sizes = (matrix @ matrix.T).toarray(), np.diff(starts)
    return shared / np.maximum(1, np.add.outer(sizes, sizes) - shared)


def find_copies(pages: list[Page]) -> tuple[np.ndarray, str]:
    """The page kept for each page, and what finding it cost."""
    start = time.process_time()
    sketches = [sketch(page) for page in pages]
    sketched = time.process_time()
    kept, _ = group([page.url for page in pages], sketches, [-1] * len(pages), lambda page: pages[page].text)
    sketching, grouping = (
        1000 * seconds / len(pages) for seconds in (sketched - start, time.process_time() - sketched)
    )
    summary = f"{len(pages):,} pages, {len(set(kept.tolist())):,} kept"
    return kept, f"{summary}; a page costs {sketching:.2f} ms to sketch and {grouping:.2f} ms to group"


def accuracy(pages: list[Page]) -> None:
    kept, summary = find_copies(pages)
    similar = exact_similarities(pages) >= MIN_SIMILARITY
    merged = np.flatnonzero(kept != np.arange(len(pages)))
    correct = int(similar[merged, kept[merged]].sum())
    # A miss is a page that was kept although it is a copy of one kept before it.
    survivors = sorted(set(kept.tolist()), key=lambda page: awkwardness(pages[page].url))
    missed = int(np.tril(similar[np.ix_(survivors, survivors)], -1).any(axis=1).sum())
    print(f"{summary}; the mean text has {sum(len(page.text) for page in pages) // len(pages):,} characters")
    print(f"precision {correct / len(merged):.4f}, recall {correct / (correct + missed):.4f}")


def templated(count: int, own_words: int) -> Iterator[Page]:
    """Pages with one title and 400 words in common, so that only their texts can tell them apart."""
    rng = random.Random(0)
    template = " ".join(f"word{number}" for number in range(400))
    for number in range(count):
        own = " ".join(f"own{rng.getrandbits(30)}" for _ in range(own_words))
        yield Page(f"https://shop.example/{number}", "Shop", f"{own}\n{template}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--sizes", type=int, nargs="*", default=[5_000, 50_000])
    options = parser.parse_args()
    accuracy(saved_pages(options.folder))
    for kind, own_words in (("near-identical", 3), ("templated", 40)):
        for size in options.sizes:
            print(f"simulated, {kind}: {find_copies(list(templated(size, own_words)))[1]}")


if __name__ == "__main__":
    main()
