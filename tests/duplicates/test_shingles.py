import random

import pytest

from gleanery.duplicates.shingles import distinct, jaccard, shingles
from gleanery.duplicates.sketches import SIGNATURE_SIZE, sketch
from gleanery.records import Page


def similarity(first, second):
    return jaccard(distinct(shingles(first)), distinct(shingles(second)))


def test_a_rose_has_three_distinct_shingles():
    assert len(distinct(shingles("a rose is a rose is a rose"))) == 3


def test_case_and_punctuation_make_no_difference_but_order_does():
    assert similarity("“Größe” — isn’t\nALL, 東京。", "größe isn't all 東 京") == 1
    assert similarity("one two three four", "two one three four") == 0


@pytest.mark.parametrize("text", ["", " \n", "...", "one two three", "\ud800", "🙂" * 1000])
def test_too_few_words_give_no_shingles(text):
    assert len(shingles(text)) == 0
    assert sketch(Page("https://example.org/", text=text)).signature == b""


def test_hashed_shingles_agree_with_shingles_of_strings():
    rng = random.Random(1)
    for _ in range(100):
        texts = [rng.choices(["ab", "ba", "é", "茶"], k=rng.randrange(4, 200)) for _ in range(2)]
        first, second = ({tuple(words[at : at + 4]) for at in range(len(words) - 3)} for words in texts)
        assert similarity(*map(" ".join, texts)) == len(first & second) / len(first | second)


@pytest.mark.parametrize("length", [100, 10_000])
def test_signatures_agree_about_as_often_as_texts_do(length):
    rng, errors = random.Random(2), []
    for _ in range(20):
        words = [str(rng.getrandbits(30)) for _ in range(length)]
        texts = " ".join(words), " ".join(words[: length * 4 // 5])
        first, second = (sketch(Page("https://example.org/", text=text)).signature for text in texts)
        errors.append(sum(a == b for a, b in zip(first, second, strict=True)) / SIGNATURE_SIZE - similarity(*texts))
    assert abs(sum(errors) / len(errors)) < 0.025
    assert max(map(abs, errors)) < 0.12
