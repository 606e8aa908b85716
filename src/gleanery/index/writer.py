"""Write a snapshot's catalog, using again as much of the last one as is still true."""

import os
import shutil
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path

import msgspec
import numpy as np
from xxhash import xxh3_64_intdigest

from gleanery.index import arrays
from gleanery.index.analysis import ANALYSER
from gleanery.index.arrays import Floats, Integers
from gleanery.index.catalog import (
    FORMAT,
    HEADER_FILE,
    LABELS_FILE,
    SEGMENTS_FOLDER,
    TABLE_FILE,
    THESAURUS_FILE,
    Header,
    Recipe,
)
from gleanery.index.inversion import MAX_POSITIONS, Draft, write_segments
from gleanery.index.lexicon import Lexicon, Thesaurus, own_words
from gleanery.index.options import IndexOptions
from gleanery.index.segment import Segment
from gleanery.index.table import tabulate
from gleanery.records import Content, Entry

_LEAST_LIVE_SHARE = 0.7
_GROWTH = 2
_OPENING = 2000
_NOWHERE = -1


def write_catalog(
    folder: Path,
    entries: Sequence[Entry],
    content: Callable[[int], Content],
    vectors: Floats,
    options: IndexOptions = IndexOptions(),  # noqa: B008
    model: str | None = None,
    lexicon: Lexicon = Lexicon(),  # noqa: B008
    previous: Path | None = None,
) -> None:
    """Fill an empty folder with the catalog of some entries, which are sorted by URL.

    `content` is called once for each entry that must be written, in order. `vectors` are the entries' default
    embeddings, which a sentence `model` replaces. No file of the `previous` catalog is ever changed.
    """
    if model and Path(model).is_dir():
        model = str(Path(model).resolve())
    recipe = Recipe(FORMAT, ANALYSER, own_words(options.words, lexicon.words), model)
    keys = np.array([_key(entry) for entry in entries], np.int64)
    earlier = _reusable_segments(previous, recipe)

    segments = _worth_keeping(earlier, keys)
    for segment in segments:
        shutil.copytree(segment.folder, folder / SEGMENTS_FOLDER / segment.folder.name, copy_function=_link)
    pending = (_locate(segments, keys)[0] == _NOWHERE).nonzero()[0].tolist()
    drafts: Iterable[Draft] = (Draft(keys.item(page), entries[page], content(page), vectors[page]) for page in pending)
    if model:
        drafts = _embedded_by(model, drafts, earlier, keys[pending])
    segments += write_segments(folder / SEGMENTS_FOLDER, drafts, frozenset(recipe.own_words))

    table, labels = tabulate(entries, *_locate(segments, keys))
    arrays.save(folder / TABLE_FILE, table)
    (folder / LABELS_FILE).write_bytes(msgspec.msgpack.encode(labels))
    (folder / THESAURUS_FILE).write_bytes(msgspec.msgpack.encode(Thesaurus.of(lexicon)))
    (folder / HEADER_FILE).write_bytes(msgspec.json.encode(Header(recipe, [each.folder.name for each in segments])))


def _key(entry: Entry) -> int:
    return xxh3_64_intdigest(msgspec.msgpack.encode((entry.url, entry.title, entry.lang, entry.digest))) >> 1


def _reusable_segments(previous: Path | None, recipe: Recipe) -> list[Segment]:
    if previous is None or (header := Header.read(previous)).recipe != recipe:
        return []
    return [Segment(previous / SEGMENTS_FOLDER / name) for name in header.segments]


def _worth_keeping(segments: list[Segment], keys: Integers) -> list[Segment]:
    """The segments to link. The live pages of the others are written anew, which is all the merging that we do.

    One goes when too much of it is dead, or when it is small beside what must be written anyway. Sizes then grow
    geometrically, so segments stay few and a page is rewritten only a logarithmic number of times.
    """
    homes, _ = _locate(segments, keys)
    live = dict(zip(segments, np.bincount(homes[homes != _NOWHERE], minlength=len(segments)).tolist(), strict=True))
    kept = [segment for segment in segments if live[segment] >= _LEAST_LIVE_SHARE * len(segment.rows.keys)]
    pending = len(keys) - sum(live[segment] for segment in kept)
    for segment in sorted(kept, key=live.__getitem__):
        if live[segment] <= _GROWTH * pending and segment.rows.slot_bounds[-1] < MAX_POSITIONS / _GROWTH:
            kept.remove(segment)
            pending += live[segment]
    return kept


def _locate(segments: list[Segment], keys: Integers) -> tuple[Integers, Integers]:
    """The segment and row of each key. Where a page has gone back to an old text, the later row wins."""
    homes, rows = np.full(len(keys), _NOWHERE), np.zeros(len(keys), np.int64)
    order = keys.argsort()
    ordered = keys[order]
    for number, segment in enumerate(segments if len(keys) else []):
        places = np.minimum(ordered.searchsorted(segment.rows.keys), len(keys) - 1)
        wanted = (ordered[places] == segment.rows.keys).nonzero()[0]
        homes[order[places[wanted]]], rows[order[places[wanted]]] = number, wanted
    return homes, rows


def _embedded_by(model: str, drafts: Iterable[Draft], earlier: list[Segment], keys: Integers) -> Iterator[Draft]:
    """The drafts with a sentence model's vectors. It is slow, so it sees no page twice."""
    from gleanery.embedding.sentence import SentenceModel

    embedding = SentenceModel(model)
    for draft, home, row in zip(drafts, *_locate(earlier, keys), strict=True):
        if home == _NOWHERE:
            [vector] = embedding.embed([f"{draft.entry.title}\n{draft.content.text[:_OPENING]}"])
        else:
            vector = earlier[home].rows.vectors[row]
        yield draft._replace(vector=vector)


def _link(source: str, target: str) -> None:
    try:
        os.link(source, target)
    except OSError:
        # FAT and some network file systems have no hard links.
        shutil.copyfile(source, target)
