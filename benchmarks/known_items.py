"""Do a sentence's key words find its page, and how fast? python -m benchmarks.known_items SAVED_SITE [MEGABYTES...]

Past the size of the site, the rest is simulated: pages made of the words of two real ones, in random order.
"""

import argparse
import random
import tempfile
from pathlib import Path
from statistics import fmean

from benchmarks import search_data
from benchmarks.search_data import Document
from gleanery.queries import Query


def padded(pages: list[Document], megabytes: int) -> list[Document]:
    dice, found = random.Random(7), list(pages)
    size = sum(len(page.text.encode()) for page in pages)
    while size < megabytes * 1e6:
        words = [word for page in dice.sample(pages, 2) for word in page.text.split()]
        words = dice.choices(words, k=len(words) // 2)
        found.append(search_data.numbered(len(found), " ".join(words[:2]), " ".join(words)))
        size += len(found[-1].text.encode())
    return found


def measure(site: Path, megabytes: int) -> None:
    real = search_data.documents(site, megabytes)
    pages = padded(real, megabytes)
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch, "catalog")
        seconds = search_data.write(folder, pages, search_data.vectors_of(pages))
        search = search_data.engine(folder).search
        p50, p95 = search_data.latency(lambda text: search(Query(text)), search_data.short_queries(real))
        print(f"{megabytes} MB, {len(pages)} pages ({len(real)} real), indexed in {seconds:.1f} s", end="; ")
        print(f"p50 {p50:.2f} ms, p95 {p95:.2f} ms; in the top 10", end="")
        for length in (3, 5):
            queries = search_data.key_word_queries(real, length)
            share = fmean(any(hit.url == url for hit in search(Query(text)).hits) for text, url in queries)
            print(f", with {length} words {share:.1%}", end="")
        print(flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("site", type=Path)
    parser.add_argument("megabytes", type=int, nargs="*", default=[15, 30, 55, 550])
    options = parser.parse_args()
    for megabytes in options.megabytes:
        measure(options.site, megabytes)


if __name__ == "__main__":
    main()
