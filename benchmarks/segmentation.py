"""Chinese segmentation against sentences that people split: python -m benchmarks.segmentation SENTENCES.jsonl

Each line is {"text", "words"}. Punctuation is not scored.
"""

import argparse
from pathlib import Path

from benchmarks.harness import read_jsonl
from gleanery.words import spans


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sentences", type=Path)
    ours, theirs = set(), set()
    for number, row in enumerate(read_jsonl(parser.parse_args().sentences)):
        ours.update((number, *word) for word in spans(row["text"]))
        end = 0
        for word in row["words"]:
            start = row["text"].index(word, end)
            end = start + len(word)
            if any(map(str.isalnum, word)):
                theirs.add((number, start, word))
    shared = len(ours & theirs)
    print(f"precision {shared / len(ours):.3f}  recall {shared / len(theirs):.3f}", end="  ")
    print(f"F1 {2 * shared / (len(ours) + len(theirs)):.3f}")


if __name__ == "__main__":
    main()
