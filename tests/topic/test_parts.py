import pytest

from gleanery.topic.definition import Topic
from gleanery.topic.parts import parts_of


@pytest.mark.parametrize(
    ("description", "main", "others"),
    [
        ("language and literature: novels, plays", ["language", "literature"], ["novels", "plays"]),
        ("bicycle repair and maintenance", ["bicycle repair"], ["maintenance"]),
        ("rock-and-roll", ["rock-and-roll"], []),
        ("história da arte", ["história da arte"], []),
        ("terveys ja urheilu", ["terveys", "urheilu"], []),
        ("υγεία και αθλητισμός", ["υγεία", "αθλητισμός"], []),
        ("siyasa da zabuka", ["siyasa", "zabuka"], []),  # Hausa, which the glossary lacks
    ],
)
def test_a_description_is_cut_into_its_main_parts_and_the_others(description, main, others):
    parts = parts_of(Topic("", description))
    assert [part.text for part in parts if part.is_main] == main
    assert [part.text for part in parts if not part.is_main] == others


@pytest.mark.parametrize(
    ("description", "telling"),
    [
        ("the C programming language", ["c", "programming", "language"]),
        ("vitamin D", ["vitamin", "d"]),
        ("a beginner's e-book", ["beginner", "book"]),
        ("die Datenbanken", ["datenbanken"]),
        ("die casting", ["die", "casting"]),
        ("Tips on theming", ["theming"]),
        ("a guide to bonsai", ["bonsai"]),
        ("guide dogs", ["guide", "dogs"]),
    ],
)
def test_a_part_has_just_the_words_that_say_something(description, telling):
    assert parts_of(Topic("", description))[0].words == telling
