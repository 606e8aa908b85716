"""Train the trees that choose a page's main text, and measure them on sites that they have not seen.

    python -m training.main_text --labelled FOLDER... --site PAGES KEEP DROP ... [--write]

A labelled folder is laid out as for `benchmarks.extraction`. A site is a folder or archive of pages from one template,
whose main text is whatever the selector KEEP matches, less what DROP matches. It needs `pip install catboost`.
training/README.md has the command that made the shipped trees, and the credit for their labels.
"""

import argparse
import json
import random
import tempfile
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import compress
from pathlib import Path
from statistics import fmean

import numpy as np
from catboost import CatBoost

from benchmarks.extraction import f1, labelled, words
from benchmarks.saved_pages import saved_captures
from gleanery import urls
from gleanery.extract import main_text
from gleanery.extract.features import Features, Floats
from gleanery.extract.forest import Forest
from gleanery.extract.layout import Layout
from gleanery.extract.markup import parse
from gleanery.extract.metadata import Claims, Head
from gleanery.extract.pages import read_blocks

FOLDS = 5
DEPTH = 5
BOOSTING = {
    "iterations": 200,
    "depth": DEPTH,
    "learning_rate": 0.13,
    "l2_leaf_reg": 50,
    "rsm": 0.25,
    "border_count": 32,
}
BLOCKS_PER_PAGE = 150
PAGES_PER_SITE = 40
MINOR_WEIGHT = 0.25  # for altered pages, and for the many pages of one template


@dataclass(frozen=True)
class Example:
    collection: str
    site: str
    weight: float
    truth: str
    layout: Layout
    claims: Claims
    names: tuple[str, ...]
    features: Floats
    labels: Floats


def example(collection: str, body: bytes, truth: str, site: str = "", nameless: bool = False) -> Example:
    """A page made ready for training. Unless a site is given, the page's own address names it.

    A nameless page has lost its classes, ids and landmarks, as if it were old or written in another language.
    """
    document = parse(body)
    head = Head(document)
    if nameless:
        for element in document.select("[class], [id], [role], nav, footer, aside, header"):
            element.tag = "div" if element.tag in ("nav", "footer", "aside", "header") else element.tag
            # Templates can still be told apart, but no longer by what they are called.
            element.attrs.update(
                {"class": str(zlib.crc32((element.attr("class") or "").encode())), "id": "", "role": ""}
            )
    layout, _ = read_blocks(document, head)
    claims = head.claims()
    names, features = Features(layout, claims).table() if layout.blocks else ((), np.zeros((0, 0), np.float32))
    weight = MINOR_WEIGHT if site or nameless else 1
    collection += ", nameless" * nameless
    return Example(
        collection, site or _site(head), weight, truth, layout, claims, names, features, label(layout.blocks, truth)
    )


def _site(head: Head) -> str:
    named = [href for relations, _, href in head.links if "canonical" in relations] + [head.first("og:url")]
    url = next(filter(None, map(urls.normalise, named)), None)
    return urls.owner(urls.host(url)) if url else head.first("og:site_name") or head.title.rpartition(" ")[2]


def site_examples(source: Path, keep: str, drop: str) -> Iterator[Example]:
    captures = list(saved_captures(source))
    name = "/".join(source.parts[-2:])
    for capture in random.Random(0).sample(captures, min(PAGES_PER_SITE, len(captures))):
        document = parse(capture.body).remove(f"script, style, {drop}")
        if truth := "\n".join(element.to_text() for element in document.select(keep)).strip():
            yield example(name, capture.body, truth, site=name)


def label(blocks: list[str], truth: str) -> Floats:
    """For each block, the share of its words that the true text accounts for.

    A word of the truth is spent once. Blocks that match beyond doubt spend first and then those nearest to them, so
    that a heading gets its words before a menu item with the same text can.
    """
    expected, found = words(truth), [words(block) for block in blocks]
    joined, trigrams, unspent = f" {' '.join(expected)} ", set(_trigrams(expected)), Counter(expected)
    fits = [
        fmean(trigram in trigrams for trigram in _trigrams(block))
        if len(block) > 3
        else f" {' '.join(block)} " in joined
        for block in found
    ]
    copies = Counter(blocks)
    sure = [at for at, fit in enumerate(fits) if fit > 0.6 and len(found[at]) > 5 and copies[blocks[at]] == 1]
    anchors = np.array(sure or [len(blocks) // 2])
    distances = [np.abs(anchors - at).min() for at in range(len(blocks))]
    labels = np.zeros(len(blocks), np.float32)
    for at in sorted(range(len(blocks)), key=lambda at: (len(found[at]) <= 5, fits[at] <= 0.6, distances[at])):
        spent = Counter(found[at]) & unspent
        if fits[at] >= 0.3 and found[at] and (share := spent.total() / len(found[at])) >= 0.5:
            labels[at] = share
            unspent.subtract(spent)
    return labels


def _trigrams(tokens: list[str]) -> Iterator[tuple[str, str, str]]:
    return zip(tokens, tokens[1:], tokens[2:], strict=False)


def train(examples: list[Example]) -> dict[str, np.ndarray]:
    """The arrays of a `Forest`. Pages count equally, as in the score; within a page, long blocks count for more."""
    chance = np.random.default_rng(0)
    rows, labels, weights = [], [], []
    for page in examples:
        if page.layout.blocks:
            weight = np.array([len(words(block)) + 0.5 for block in page.layout.blocks]) ** 0.75
            weight *= page.weight / (weight @ page.labels + 0.15 * weight.sum())
            odds = np.minimum(1, weight / weight.sum() * BLOCKS_PER_PAGE * page.weight**0.5)
            drawn = chance.random(len(odds)) < odds
            rows.append(page.features.T[drawn])
            labels.append(page.labels[drawn])
            weights.append((weight / odds)[drawn])
    weight = np.concatenate(weights)
    model = CatBoost({**BOOSTING, "loss_function": "CrossEntropy", "thread_count": 1, "allow_writing_files": False})
    model.fit(np.concatenate(rows), np.concatenate(labels), sample_weight=weight / weight.mean(), verbose=False)
    return {"names": np.array(next(page.names for page in examples if page.names)), **_arrays(model)}


def _arrays(model: CatBoost) -> dict[str, np.ndarray]:
    with tempfile.TemporaryDirectory() as folder:
        model.save_model(f"{folder}/model.json", format="json")
        trees = json.loads(Path(folder, "model.json").read_text())["oblivious_trees"]
    # A tree that stopped short is padded with questions that are always answered no.
    features = np.zeros((DEPTH, len(trees)), np.int16)
    thresholds = np.full((DEPTH, len(trees)), np.inf, np.float32)
    leaves = np.zeros((len(trees), 1 << DEPTH), np.float32)
    for number, tree in enumerate(trees):
        leaves[number, : len(tree["leaf_values"])] = tree["leaf_values"]
        for level, split in enumerate(tree["splits"]):
            features[level, number], thresholds[level, number] = split["float_feature_index"], split["border"]
    return {"features": features, "thresholds": thresholds, "leaves": leaves}


def cross_validate(examples: list[Example]) -> dict[str, float]:
    """The mean F1 of each collection, with every page judged by trees that saw nothing of its site."""
    scores = defaultdict(list)
    for fold in range(FOLDS):
        held_out = [zlib.crc32(page.site.encode()) % FOLDS == fold for page in examples]
        forest = Forest(**train([page for page, held in zip(examples, held_out, strict=True) if not held]))
        for page in compress(examples, held_out):
            keep = main_text.main_blocks(page.layout, page.claims, forest)
            scores[page.collection].append(f1("\n".join(compress(page.layout.blocks, keep)), page.truth))
    return {collection: fmean(values) for collection, values in sorted(scores.items())}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--labelled", nargs="+", type=Path, required=True, metavar="FOLDER")
    parser.add_argument("--site", nargs=3, action="append", default=[], metavar=("PAGES", "KEEP", "DROP"))
    parser.add_argument("--write", action="store_true", help="replace the shipped trees")
    args = parser.parse_args()
    examples = [
        example(folder.name, page.body, truth, nameless=nameless)
        for folder in args.labelled
        for page, truth in labelled(folder)
        for nameless in (False, True)
    ]
    examples += [page for source, keep, drop in args.site for page in site_examples(Path(source), keep, drop)]
    for collection, score in cross_validate(examples).items():
        print(f"{collection:32} F1 {score:.3f}")
    if args.write:
        np.savez_compressed(Path(main_text.__file__).with_name(main_text.WEIGHTS), **train(examples))


if __name__ == "__main__":
    main()
