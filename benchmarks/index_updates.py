"""The cost of changing 1% of the pages, again and again: python -m benchmarks.index_updates SAVED_SITE"""

import argparse
import random
import shutil
import tempfile
from pathlib import Path
from statistics import fmean, median

from benchmarks import search_data
from gleanery.queries import Query


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("site", type=Path)
    parser.add_argument("--megabytes", type=int, default=30)
    parser.add_argument("--updates", type=int, default=200)
    options = parser.parse_args()
    pages, dice = search_data.documents(options.site, options.megabytes), random.Random(7)
    vectors, texts = search_data.vectors_of(pages), search_data.short_queries(pages)

    times, written, sizes, latencies = [], [], [], []
    with tempfile.TemporaryDirectory() as scratch:
        previous = Path(scratch, "first")
        full_time = search_data.write(previous, pages, vectors)
        full_size = search_data.megabytes_in(previous.rglob("*"))
        for update in range(options.updates):
            for number in dice.sample(range(len(pages)), len(pages) // 100):
                pages[number] = pages[number]._replace(text=f"{pages[number].text} {update}")
            folder = Path(scratch, str(update))
            times.append(search_data.write(folder, pages, vectors, previous) / full_time)
            unlinked = (file for file in folder.rglob("*") if file.stat().st_nlink == 1)
            written.append(search_data.megabytes_in(unlinked) / full_size)
            sizes.append(search_data.megabytes_in(folder.rglob("*")) / full_size)
            if update % 50 == 20:
                search = search_data.engine(folder).search
                latencies.append(search_data.latency(lambda text, search=search: search(Query(text)), texts)[0])
            shutil.rmtree(previous)
            previous = folder

    print(f"a full build: {full_time:.1f} s, {full_size:.0f} MB; as shares of that,")
    for name, shares in {"time": times, "bytes written": written, "size": sizes}.items():
        print(f"{name:14} first {shares[0]:.1%}  median {median(shares):.1%}", end="  ")
        print(f"mean {fmean(shares):.1%}  most {max(shares):.1%}")
    print("p50 along the way:", ", ".join(f"{each:.2f} ms" for each in latencies))


if __name__ == "__main__":
    main()
