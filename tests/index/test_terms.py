import random

from gleanery.index.analysis import Analyser, units_of
from gleanery.index.signatures import packed_codes
from gleanery.index.terms import codes_in, stems_in, units_in

PIECES = [
    "a",
    "the",
    "Running",
    "os.path.join()",
    "-xzf",
    "SHA256",
    "Größe",
    "Ёлки",
    "한국어를",
    "ASP.NET",
    "ﷺ",
    "§",
    "...",
]


def test_the_streams_of_a_text_come_apart_again():
    terms = Analyser("en", frozenset()).analyse("The running Node.js.")

    assert units_in(terms).split() == ["the", "running", "node", "js"]
    assert stems_in(terms).split() == ["run", "node", "js", "node.js", "nodej"]


def test_a_page_has_the_units_and_codes_that_a_search_looks_for():
    chance, analyser = random.Random(1), Analyser("de", frozenset())
    for _ in range(200):
        text = " ".join([*chance.choices(PIECES, k=5), str(chance.randrange(10**6))])
        terms = analyser.analyse(text)

        assert units_in(terms).split() == " ".join(units_of(text)).split()
        assert codes_in(terms) == packed_codes(stems_in(terms).encode())
