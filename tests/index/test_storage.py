"""What the index packs comes out as it went in."""

import random

import numpy as np
import pytest

from gleanery.index import arrays, bitmaps
from gleanery.index.blocks import Blocks, pack_blocks
from gleanery.index.chunks import chunks_of
from gleanery.index.signatures import packed_codes, probe, signatures, weigh
from gleanery.index.texts import Texts, TextsWriter
from gleanery.index.vectors import SegmentVectors, cosines, keywords_of
from gleanery.records import Content
from gleanery.structure import BlockKind, InlineLink, Section, Structure
from tests.index.catalogs import WORDS


@pytest.mark.parametrize("train", [False, True])
def test_blocks_give_each_record_in_any_order(train):
    dice = random.Random(1)
    records = [" ".join(dice.choices(WORDS, k=dice.choice([0, 5, 900]))).encode() for _ in range(400)]
    blocks = Blocks(pack_blocks(records, 5000, train=train))
    assert all(blocks[number] == records[number] for number in dice.sample(range(400), 400))


@pytest.mark.parametrize("rows", [1, 63, 64, 65, 1000])
def test_a_bitmap_agrees_with_its_mask(rows, monkeypatch):
    monkeypatch.setattr(bitmaps, "_FEW_ROWS", -600)
    dice = np.random.default_rng(rows)
    mask, edges = dice.random(rows) < 0.4, np.unique([0, rows, *dice.integers(0, rows, 9)])
    bitmap, rebuilt = bitmaps.of(mask.nonzero()[0], rows), bitmaps.empty(rows)
    for some in np.array_split(np.random.default_rng(0).permutation(mask.nonzero()[0]), 50):
        bitmaps.add(rebuilt, bitmaps.compact(some, rows))
    assert (rebuilt == bitmap).all()
    assert [bitmaps.has(bitmap, row) for row in range(rows)] == mask.tolist()
    assert bitmaps.members(bitmap).tolist() == mask.nonzero()[0].tolist()
    assert bitmaps.Runs(edges).count(bitmap).tolist() == [run.sum() for run in np.split(mask, edges[1:-1])]


def test_a_signature_never_misses_a_term_and_seldom_invents_one():
    chunks = [[f"t{chunk}x{number}" for number in range(150)] for chunk in range(5)]
    signed = memoryview(signatures([packed_codes(" ".join(terms).encode()) for terms in chunks]))
    weights = [weigh(signed, [[probe(term, 7)]]) for term in chunks[2]]
    assert {each[2] for each in weights} == {7}
    assert sum(each.count(7) - 1 for each in weights) < 0.15 * 4 * 150


@pytest.mark.parametrize("headings", ["Part\nPart", "Something else"])
def test_a_long_page_is_stored_whole(tmp_path, headings):
    part = "Part\n" + "Déjà vu, again and again.\n" * 200
    sections = [Section(0, 2 * len(part), BlockKind.HEADING, "a"), Section(len(part), 2 * len(part), BlockKind.HEADING)]
    content = Content(2 * part, headings, "About", "Link", Structure(tuple(sections), b"\1", (InlineLink(5, 9, "b"),)))
    writer = TextsWriter()
    writer.add(content, chunks := list(chunks_of(content)), b"")
    writer.save(tmp_path / "texts")
    assert Texts(tmp_path / "texts").content(0) == content
    assert [(each.anchor, each.title) for each in chunks[-1].around(0)] == [("a", "Part"), ("", "Part")]


@pytest.mark.parametrize("dimensions", [256, 383])
def test_four_bits_a_dimension_keep_a_cosine(dimensions):
    vectors = np.random.default_rng(1).normal(size=(50, dimensions)).astype(np.float32)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    rows = SegmentVectors.of([*vectors, 0 * vectors[0]], [keywords_of(b"")] * 51).rows
    assert cosines(rows, vectors[0]) == pytest.approx([*vectors @ vectors[0], 0], abs=0.03)


@pytest.mark.parametrize("count", [0, 1, 50])
def test_isin_agrees_with_numpy(count):
    dice = np.random.default_rng(count)
    values, others = (2**62 + dice.integers(-40, 40, size) for size in (100, count))
    assert arrays.isin(values, others.tolist()).tolist() == np.isin(values, others).tolist()
