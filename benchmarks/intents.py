"""Macro F1 of telling intents apart: python -m benchmarks.intents LABELS.tsv [--tuning]

The file has the columns `query`, `clicked_url` and `intent`. The rules were written against its even rows, so the
figures are for the odd ones.
"""

import argparse
import csv
from pathlib import Path
from statistics import fmean
from typing import get_args

from gleanery import urls
from gleanery.index.overview import site_names
from gleanery.queries import Intent
from gleanery.search.intent import intent_of


def report(name: str, guesses: list[str], labels: list[str]) -> None:
    pairs, scores = list(zip(guesses, labels, strict=True)), {}
    for intent in get_args(Intent):
        scores[intent] = 2 * pairs.count((intent, intent)) / (guesses.count(intent) + labels.count(intent))
    print(f"{name:24} {fmean(scores.values()):.3f} ", "  ".join(f"{key} {f1:.2f}" for key, f1 in scores.items()))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("labels", type=Path)
    parser.add_argument("--tuning", action="store_true", help="use the even rows")
    options = parser.parse_args()
    with options.labels.open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))
    addresses = filter(None, (urls.normalise(row["clicked_url"]) for row in rows))
    sites = {name for url in addresses for name in site_names(urls.host(url)) if name}
    rows = rows[0 if options.tuning else 1 :: 2]

    labels = [row["intent"] for row in rows]
    report("always informational", ["informational"] * len(rows), labels)
    report("knowing no sites", [intent_of(row["query"], ()) for row in rows], labels)
    report("knowing clicked sites", [intent_of(row["query"], sites) for row in rows], labels)


if __name__ == "__main__":
    main()
