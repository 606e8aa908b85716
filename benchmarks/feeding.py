"""Importing, and feeding a live engine: python -m benchmarks.feeding [--records N] [--pushes N]

The records are simulated: 100 invented words, a date and four attributes each. They are imported as JSON Lines and as
CSV, and then once more, unchanged. `serve` is then sent one record at a time, and asked until a search finds it.
"""

import argparse
import csv
import json
import random
import resource
import time
import urllib.request
from statistics import median

from benchmarks.harness import Project

SYLLABLES = [first + second for first in "bdfgklmnprstvz" for second in "aeiou"]


def record(number: int) -> dict[str, object]:
    dice = random.Random(number)
    words = ["".join(dice.choices(SYLLABLES, k=dice.randint(1, 3))) for _ in range(100)]
    return {
        "url": f"https://example.org/{number}",
        "title": " ".join(words[:4]),
        "text": " ".join(words),
        "date": f"{dice.randint(1700, 2020)}-03-04",
        "maker": dice.choice(SYLLABLES),
        "kind": dice.choice(SYLLABLES[:5]),
        "price": dice.randint(100, 99_999) / 100,
        "copies": dice.randint(1, 500),
    }


def child_cpu() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--records", type=int, default=20_000)
    parser.add_argument("--pushes", type=int, default=10)
    options = parser.parse_args()
    project, records = Project(), [record(number) for number in range(options.records)]
    (lines := project.scratch / "records.jsonl").write_text("\n".join(map(json.dumps, records)))
    with (table := project.scratch / "records.csv").open("w", newline="") as file:
        csv.writer(file).writerows([records[0], *(each.values() for each in records)])

    for name, target, path in [("CSV", Project(), table), ("JSON Lines", project, lines), ("again", project, lines)]:
        before = child_cpu()
        target.run("import", path)
        print(f"{name:11} {options.records / (child_cpu() - before):,.0f} records a CPU second", flush=True)

    project.run("build")
    headers = {"Authorization": f"Bearer {project.run('token', '--write').strip()}"}
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    answered, found = [], []
    with project.serve() as client:
        for number in range(options.records, options.records + options.pushes):
            pushed = record(number) | {"title": f"marker{number}"}
            start = time.perf_counter()
            direct.open(urllib.request.Request(f"{client.url}/api/documents", json.dumps(pushed).encode(), headers))
            answered.append(time.perf_counter() - start)
            while not any(hit["url"] == pushed["url"] for hit in client.search(pushed["title"])["hits"]):
                time.sleep(0.05)
            found.append(time.perf_counter() - start)
    for name, seconds in {"acknowledged": answered, "searchable": found}.items():
        print(f"{name:13} first {seconds[0]:.2f} s, median {median(seconds):.2f} s, most {max(seconds):.2f} s")


if __name__ == "__main__":
    main()
