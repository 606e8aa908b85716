"""Mean nDCG@10 of the HTTP API on test collections: python -m benchmarks.ranking COLLECTIONS [--model NAME]

Each collection is a folder in BEIR's layout, with `corpus.jsonl.xz`, `queries.jsonl` and `qrels.tsv`.
"""

import argparse
import re
from collections import defaultdict
from math import log2
from pathlib import Path
from statistics import fmean

from benchmarks.harness import Project, read_jsonl


def gain(grades: list[int]) -> float:
    return sum(grade / log2(rank + 1) for rank, grade in enumerate(grades[:10], 1))


def measure(folder: Path, model: str | None, titles_only: bool) -> float:
    grades: dict[str, dict[str, int]] = defaultdict(dict)
    for row in (folder / "qrels.tsv").read_text().splitlines()[1:]:
        query, document, grade = row.split("\t")
        grades[query][f"https://example.org/{document}"] = int(grade)
    project = Project()
    project.load(
        {"url": f"https://example.org/{row['_id']}", "title": row["title"], "text": "" if titles_only else row["text"]}
        for row in read_jsonl(folder / "corpus.jsonl.xz")
    )
    project.run("build", *(["--model", model] if model else []))
    scores = []
    with project.serve() as client:
        for query in read_jsonl(folder / "queries.jsonl"):
            judged = grades[query["_id"]]
            prose = re.sub(r'"|(?<!\w)-', " ", query["text"])
            got = [judged.get(hit["url"], 0) for hit in client.search(prose[:1000])["hits"]]
            scores.append(gain(got) / gain(sorted(judged.values(), reverse=True)))
    print(f"{folder.name:12} {fmean(scores):.3f}", flush=True)
    return fmean(scores)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("collections", type=Path)
    parser.add_argument("--model")
    parser.add_argument("--titles-only", action="store_true")
    options = parser.parse_args()
    scores = [measure(folder, options.model, options.titles_only) for folder in sorted(options.collections.iterdir())]
    print(f"{'mean':12} {fmean(scores):.3f}")


if __name__ == "__main__":
    main()
