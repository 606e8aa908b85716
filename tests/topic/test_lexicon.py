import pytest

from gleanery.topic.lexicon import TermMatcher, units
from gleanery.topic.options import Term


def weight_of_uses(matcher, text):
    return sum(matcher.weights[term] * count for term, count in matcher.count(units(text)).items())


def test_a_matcher_counts_a_synonym_as_its_term():
    lexicon = TermMatcher([Term("grammar", 1, ("syntax",)), Term("tense", 0.5)])
    assert weight_of_uses(lexicon, "grammar syntax tense tense tense") == 3.5


def test_the_longest_phrase_wins():
    lexicon = TermMatcher([Term("past", 0.1), Term("past simple", 1), Term("simple", 0.3)])
    assert weight_of_uses(lexicon, "The Past Simple is in the past.") == pytest.approx(1.1)


def test_case_accents_and_plurals_make_no_difference():
    assert weight_of_uses(TermMatcher([Term("café"), Term("galaxy"), Term("classes")]), "CAFES, galaxies, a class") == 3


def test_chinese_terms_match_however_the_text_is_segmented():
    assert weight_of_uses(TermMatcher([Term("生命起源"), Term("茶", 0.5)]), "研究生命起源，喝绿茶") == 1.5


def test_similarity_is_bounded_and_repetition_cannot_raise_it_far():
    lexicon = TermMatcher([Term("grammar"), Term("tense")])
    assert lexicon.similarity(units("grammar and tense")) == pytest.approx(1)
    assert lexicon.similarity(units("grammar " * 1000)) == pytest.approx(0.5**0.5)
    assert lexicon.similarity(units("cooking")) == TermMatcher([]).similarity(units("grammar")) == 0
