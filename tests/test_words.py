import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gleanery.words import blank_punctuation, fold, grams, segment_chinese, spans, tokens


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("What’s new, in pg_dump?", "what s new in pg dump"),
        ("C, C++11, C# and .NET; example.net a+b #tag", "c c++ 11 c# and .net example net a b tag"),
        ("Café cafe\u0301 Straße ﬁle ＡＢＣ Łódź hy\u00adphen", "cafe cafe strasse file abc lodz hyphen"),
        ("Ёлка за́мок Ελλάδα", "елка замок ελλαδα"),
        ("研究生命起源", "研究 生命 起源"),
        ("用Python写ｶﾞｽ", "用 python 写 ガス"),
    ],
)
def test_tokens(text, expected):
    assert tokens(text) == expected.split()


@pytest.mark.parametrize(("one", "other"), [("мой", "мои"), ("がき", "かき"), ("कल", "काल"), ("ป่า", "ปา")])
def test_marks_that_make_another_word_are_kept(one, other):
    assert tokens(one) != tokens(other)


def test_the_longest_of_the_operators_words_is_taken_first():
    assert segment_chinese("研究生命起源", frozenset({"研究生", "研究生命"})) == ["研究生命", "起源"]


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.text(st.sampled_from("aCé .+#net'_\n\x01—茶が่ป1") | st.characters(codec="utf-8")))
def test_the_quick_first_cut_changes_no_word(text):
    assert len(blank_punctuation(text.encode())) == len(text.encode())
    slowly = [gram for _, word in spans(text) for gram in grams(fold(word))]
    assert tokens(text) == slowly
