import json
import random

import pytest

from gleanery.records import Page
from gleanery.spam.findings import REMOVAL_SCORE, Finding, spam_score
from gleanery.spam.inspection import inspect


def prose(seed, lines=8):
    rng = random.Random(seed)
    words = ["the", "of", *("".join(rng.choices("abcdefghij", k=6)) for _ in range(400))]
    return "\n".join(" ".join(rng.choices(words, k=50)) + "." for _ in range(lines))


def verdict(text, title="", **fields):
    findings = inspect(Page("https://www.example.org/", title, text, **fields))
    fate = "removed" if spam_score(findings) >= REMOVAL_SCORE else "demoted"
    return (fate, *(finding.rule for finding in findings)) if findings else None


SALAD = " ".join(random.Random(1).choices(["cheap", "watches", "replica", "luxury", "best", "online", "deal"], k=120))

HONEST = {
    "reference": "\n".join(
        f"widget.set_{n}(widget, value) Sets option {n} of the widget to the value." for n in range(80)
    ),
    "changelog": "\n".join(f"Fixed the {word} crash" for word in prose(1).split()),
    "changelog on one line": " ".join(f"Version 1.{number} fixed bugs" for number in range(100)),
    "number table": "\n".join(" ".join(str(row * column % 7) for column in range(200)) for row in range(20)),
    "word table": "\n".join(f"{word} reserved reserved reserved" for word in prose(2).split()),
    "column": ("Not supported\n" * 9 + "Supported\n") * 10,
    "japanese": "明日は図書館で勉強します。駅の近くに新しい店ができたので、帰りに友達と寄ってみるつもりです。" * 12,
    "blank lines": prose(3).replace("\n", "\n" * 30),
    "chorus": ("Row the boat ashore\n" * 4 + "The river is deep and the river is wide\n") * 6,
    "caption": "Rye rye rye rye bread",
    "nothing": "",
    "essay on parking": f"{prose(4)} This domain is for sale, says the banner.",
    "note on parking": "I only got a page that said “this domain is for sale”.",
}


@pytest.mark.parametrize("kind", HONEST)
def test_honest_pages_stay(kind):
    assert verdict(HONEST[kind]) is None


@pytest.mark.parametrize(
    "text",
    [
        SALAD,
        "best casino bonus 2026 " * 50,
        "Buy cheap pills, the best cheap pills. Cheap pills are cheap! " * 20,
        "Cheap flights!\n" * 60,
        "дешёвые часы купить " * 50,
        "便宜手表，名牌手表，" * 60,
        prose(1).replace(" ", " casino ", 250),
    ],
    ids=["salad", "year", "sentences", "slogan", "russian", "chinese", "woven"],
)
def test_a_stuffed_page_is_removed(text):
    assert verdict(text) == ("removed", "keyword-stuffing")


def test_a_stuffed_passage_demotes_a_page():
    assert verdict(f"{prose(1)}\n{SALAD}") == ("demoted", "keyword-stuffing")


def test_hidden_text_counts_when_it_repeats_itself_or_strays_from_the_page():
    text = prose(1)
    assert verdict(text, hidden_text=prose(2)) == ("demoted", "hidden-text")
    assert verdict(text, hidden_text=text[:30] * 20) == ("demoted", "hidden-text")
    assert verdict(text, hidden_text=text[:300]) is None
    assert verdict(text, hidden_text=json.dumps(prose(2).split())) is None
    assert verdict(text, hidden_text="Use the arrow keys to move between the slides") is None


def test_two_tricks_together_remove_a_page():
    assert verdict(f"{prose(1)}\n{SALAD}", hidden_text=SALAD) == ("removed", "keyword-stuffing", "hidden-text")


@pytest.mark.parametrize(
    ("title", "text"),
    [
        ("example.org", "This domain may be for sale. Related searches: loans, hotels"),
        ("Example.org is for sale", "Get a price in a day"),
        ("", "example.org\nThe domain example.org is for sale"),
        ("", "Diese Domain steht zum Verkauf!"),
    ],
)
def test_a_parked_domain_is_removed(title, text):
    assert verdict(text, title) == ("removed", "parked-domain")


def test_scores_combine_as_independent_chances():
    assert spam_score([]) == 0
    assert spam_score([Finding("a", 0.5, ""), Finding("b", 0.6, "")]) == 0.8
