from collections import Counter

import numpy as np
import pytest

from gleanery.records import Link, Trait
from gleanery.strategies import expansion, shark
from gleanery.strategies.prejudgement import prejudge
from gleanery.topic.lexicon import TermMatcher
from gleanery.topic.options import Term
from tests.strategies.visits import link, priorities, ranked, start, url, visit

HALF_ON_TOPIC = "grammar red green blue"


def test_potential_mixes_inheritance_and_neighbourhood():
    focus = start("shark")
    visit(focus, "seed", HALF_ON_TOPIC, link("a", HALF_ON_TOPIC))
    assert priorities(focus, "a") == pytest.approx([0.5 * 0.25 + 0.5 * (0.8 * 0.5 + 0.2)])


def test_relevance_decays_through_irrelevant_pages_and_rediscovery_keeps_the_best():
    focus = start("shark")
    visit(focus, "seed", "grammar", "a", "b")
    visit(focus, "a", "football", "b", "c")
    assert priorities(focus, "b", "c") == pytest.approx([0.25, 0.125])


def test_context_reaches_only_as_far_as_the_block():
    focus = start("shark")
    visit(focus, "seed", "grammar here\nhere", Link(url("near"), "here", 0, 8), Link(url("far"), "here", 0, 13))
    assert ranked(focus, "near", "far")


def test_one_fetch_in_twenty_explores():
    focus = start("shark")
    for number in range(40):
        visit(focus, f"page{number}", "football", str(number))
    assert np.count_nonzero(priorities(focus, *map(str, range(40)))) == 2


def test_the_least_promising_urls_are_forgotten_first(monkeypatch):
    monkeypatch.setattr(shark, "CAPACITY", 20)
    focus = start("shark")
    visit(focus, "seed", "grammar", link("best", "grammar"))
    for number in range(15):
        visit(focus, f"page{number}", "football", *(f"{number}-{n}" for n in range(5)))
    assert priorities(focus, "best") == [0.75]
    assert np.isnan(priorities(focus, "7-0"))


def test_ess_ranks_identical_links_as_article_footer_advert():
    focus = start("ess")
    traits = {"article": 0, "footer": Trait.FURNITURE, "advert": Trait.ADVERT, "hidden": Trait.HIDDEN}
    visit(focus, "seed", "grammar", *(link(name, "grammar", trait) for name, trait in traits.items()))
    assert ranked(focus, *traits)


def test_ess_distrusts_a_link_that_is_on_every_kind_of_page():
    focus = start("ess")
    visit(focus, "seed", "grammar", "particular", "everywhere")
    visit(focus, "other", "football", "everywhere")
    assert ranked(focus, "particular", "everywhere")


@pytest.mark.parametrize(
    ("anchor", "traits", "factor"),
    [
        ("Log in", 0, 0.1),
        ("Privacy in the age of data", 0, 1),
        ("", 0, 0.5),
        ("", Trait.IMAGE, 0.3),
        ("offer", Trait.IMAGE | Trait.BANNER, 0.2),
        ("offer", Trait.IMAGE | Trait.PIXEL, 0),
        ("2", Trait.FURNITURE, 1),
        ("older", Trait.FURNITURE | Trait.NEXT, 1),
    ],
)
def test_prejudgement(anchor, traits, factor):
    assert prejudge(link("a", anchor, traits)) == pytest.approx(factor)


def test_expansion_adds_only_telling_words_beside_the_topics_own():
    own = [Term("grammar")]
    texts = [f"grammar tense verb everywhere on{n}\napart" for n in range(10)] + [
        f"everywhere off{n}" for n in range(40)
    ]
    pages = [expansion.sample(text, TermMatcher(own)) for text in texts]
    holders = Counter(word for page in pages for word in page.words)
    assert expansion.expand(own, pages, holders, len(pages), veto={"verb"}) == [Term("tense", 0.5)]


def test_ess_follows_a_word_that_it_has_learned():
    focus = start("ess")
    for number in range(60):
        visit(focus, f"page{number}", f"football match{number}" if number % 3 else f"grammar tense lesson{number}")
    visit(focus, "last", "football", link("learned", "tense"), link("plain", "goal"))
    assert ranked(focus, "learned", "plain")
