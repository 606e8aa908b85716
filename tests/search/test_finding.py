"""What was typed counts most, and a hit leads to the very place."""

from urllib.parse import unquote

import pytest

from gleanery.extract.pages import extract
from gleanery.queries import Query
from gleanery.records import Capture
from gleanery.search.highlighting import find_marks
from gleanery.structure import Section, Structure
from tests.index.catalogs import SITE, names, page

FILLER = "<p>Nothing much happens in this sentence, nor in the one that follows it.</p>" * 30


def parsed(name, title, body):
    html = f"<html lang=en><title>{title}</title><main><h1>{title}</h1>{body}</main>"
    found = extract(Capture(SITE + name, 0, 200, (("content-type", "text/html"),), html.encode()))
    return page(name, found.text, found.title, found.headings, structure=found.structure)


@pytest.fixture
def manual(engine_of):
    return engine_of(
        parsed(
            "reference",
            "Reference",
            f"""{FILLER}<h2 id=paths>4.2. Working with paths</h2>{FILLER}<dl>
            <dt id=kit.path.join>kit.path.join(first, *others)</dt><dd><p>Put some parts together.</p></dd>
            <dt id=Walker>class kit.Walker(root)</dt><dd><p>Visit every folder.</p></dd>
            <dt id=walker>kit.walker(root)</dt><dd><p>Make one.</p></dd>
            <dt id=kit.Walker.join>join(other)</dt><dd><p>Join a join, to join.</p></dd>
            <dt id=join>join(parts)</dt><dd><p>A function.</p></dd>
            <dt id=user>-U name, --user=name</dt><dd><p>Connect as someone else.</p></dd></dl>
            <h2 id=last>Afterword</h2>{FILLER}<p>Only here is the lamp lit, at half-past six & never later.</p>""",
        ),
        parsed("chatter", "Chatter", "<p>Working with paths needs kit.path.join, a kit.Walker or --user.</p>" * 9),
    )


@pytest.mark.parametrize(
    ("typed", "anchor"),
    [
        ("kit.path.join", "kit.path.join"),
        ("kit.path.join()", "kit.path.join"),
        ("kit.Walker.join", "kit.Walker.join"),
        ("join", "join"),
        ("kit.Walker", "Walker"),
        ("kit.walker", "walker"),
        ("--user", "user"),
        ("working with paths", "paths"),
    ],
)
def test_the_place_that_defines_a_name_beats_a_page_that_repeats_it(manual, typed, anchor):
    assert manual.search(Query(typed)).hits[0].link == f"{SITE}reference#{anchor}"


def test_a_hit_says_its_section_and_far_below_an_anchor_links_to_the_words(manual):
    assert manual.search(Query("visit folder")).hits[0].section == (
        "Reference",
        "4.2. Working with paths",
        "class kit.Walker(root)",
    )
    hit = manual.search(Query("lamp")).hits[0]
    anchor, _, words = hit.link.partition(":~:text=")
    assert (anchor, unquote(words)) == (f"{SITE}reference#last", "lamp lit, at half-past six & never later.")
    assert not set(words) & set(",-& ")


@pytest.mark.parametrize("filler", ["", FILLER, FILLER * 3])
def test_a_table_of_contents_never_draws_the_snippet(engine_of, filler):
    titles = {"feed": "Feeding the walrus well", "wash": "Washing a tusk", "bed": "Putting it to bed"}
    contents = "".join(f"<p>{number}. <a href=#{key}>{titles[key]}</a>" for number, key in enumerate(titles, 1))
    sections = "".join(f"{filler}<h2 id={key}>{title}</h2><p>Take your time over it." for key, title in titles.items())
    entry, content = parsed("care", "Care", f"<p>These are the things that a keeper must know.{contents}{sections}")
    assert content.text.count("walrus") == 2
    [hit] = engine_of((entry, content)).search(Query("walrus")).hits
    assert (hit.link, hit.section[-1]) == (SITE + "care#feed", titles["feed"])


def test_a_question_leads_to_the_heading_with_its_words(engine_of):
    body = f"<p>A column can be added to a table, or dropped.{FILLER * 2}<h2 id=add>Table: add column</h2><p>Do so."
    [hit] = engine_of(parsed("alter", "Alter", body)).search(Query("how do I add a column to a table")).hits
    assert hit.link == SITE + "alter#add"


def test_a_title_leads_to_the_top_of_its_page(engine_of):
    [hit] = engine_of(parsed("v", "Vacuum", "<h2 id=s>Syntax</h2><p>Write vacuum.")).search(Query("vacuum")).hits
    assert (hit.link, hit.section) == (SITE + "v", ())


@pytest.mark.parametrize("typed", ["kit cherry-pick", "cherry pick"])
def test_a_manual_page_is_named_by_its_command(engine_of, typed):
    option = "<p>Lists commits.<dl><dt id=o>--cherry-pick<dd>Omit what kit cherry-pick made.</dl>"
    others = [parsed(name, f"kit-{name}(1)", option) for name in ("log", "show")]
    own = parsed("page", "kit-cherry-pick(1)", "<p>Use kit cherry-pick to apply a commit again.")
    assert names(engine_of(own, *others).search(Query(typed)))[0] == "page"


def test_what_links_call_a_page_is_its_name(engine_of):
    called = page("compiling", "A statement is compiled by kit_prepare_v2.", "Compiling")
    linked = page("compiling", called[1].text, "Compiling", anchors="kit_prepare_v2()\nhere")
    chatter = page("chatter", "A statement comes from kit_prepare_v2. " * 3)
    assert names(engine_of(called, chatter).search(Query("kit_prepare_v2")))[0] == "chatter"
    assert names(engine_of(linked, chatter).search(Query("kit_prepare_v2")))[0] == "compiling"


@pytest.mark.parametrize(
    ("typed", "found"),
    [
        ("KIT_BUSY", {"whole", "apart"}),
        ("KIT_BUSY walrus", {"whole", "apart", "numbers"}),
        ("3.35.0", {"whole"}),
        ("kit_walrus", {"whole", "apart", "part", "numbers"}),
    ],
)
def test_an_identifier_needs_all_its_parts_if_any_page_has_them(engine_of, typed, found):
    texts = {"whole": "KIT_BUSY in 3.35.0", "apart": "A busy kit", "part": "A kit", "numbers": "0 walrus 35 and 3"}
    engine = engine_of(*(page(name, text, lang="xx") for name, text in texts.items()))
    results = engine.search(Query(typed))
    assert (set(names(results)), results.total) == (found, len(found))


def test_a_file_opens_at_its_page(engine_of):
    structure = Structure((Section(0, 5, 0, "page=1"), Section(6, 12, 0, "page=2")))
    engine = engine_of(page("orchid-census.pdf", "first\nwalrus", filetype="pdf", structure=structure))
    assert engine.search(Query("walrus")).hits[0].link == f"{SITE}orchid-census.pdf#page=2"
    assert engine.search(Query("orchid census")).hits[0].link == f"{SITE}orchid-census.pdf"


def test_words_in_a_row_win_among_all_matches(engine_of):
    others = [page(str(number), "lamp, old; keeper night harbour " * 3, "Lamp keeper") for number in range(200)]
    engine = engine_of(page("row", "and so on " * 300 + "the old harbour keeper at night lamp"), *others)
    assert names(engine.search(Query("old harbour keeper at night lamp")))[0] == "row"


def test_the_exact_form_beats_its_stem(engine_of):
    engine = engine_of(page("a", "The animation lasts."), page("b", "The animal sleeps. Each animal is fed."))
    assert [names(engine.search(Query(word))) for word in ("animation", "animal")] == [["a", "b"], ["b", "a"]]


@pytest.mark.parametrize(
    ("written", "typed", "marked", "lang"),
    [
        ("fetchInvoiceHistory", "invoice", "Invoice", "en"),
        ("fetchInvoiceHistory", "InvoiceHistory", "InvoiceHistory", "en"),
        ("Node.js", "nodejs", "Node.js", "en"),
        ("wifi", "Wi-Fi", "wifi", "en"),
        ("SHA-256", "sha256", "SHA-256", "en"),
        ("SHA256", "sha 256", "SHA256", "en"),
        ("declaração", "declarações", "declaração", "pt"),
        ("declaração", "declaracao", "declaração", "pt"),
        ("Fahrradversicherung", "Versicherungen", "Fahrradversicherung", "de"),
        ("fietsverzekering", "fiets", "fietsverzekering", "nl"),
        ("Versicherung fürs Fahrrad", "Fahrradversicherung", "Fahrrad", "de"),
        ("도서관은", "도서관에서", "도서관", "ko"),
        ("harpsichord", "harpsi", "harpsichord", "en"),
        ("pg_dump", "pg_du", "pg_dump", "en"),
    ],
)
def test_other_ways_of_writing_a_word_find_it_and_are_marked(engine_of, written, typed, marked, lang):
    engine = engine_of(page("a", f"{'x y z. ' * 90}{written} x", lang=lang), page("b", "x y z", lang=lang))
    [hit] = engine.search(Query(typed)).hits
    assert f"<mark>{marked}</mark>" in hit.snippet


def test_a_version_is_found_whole(engine_of):
    engine = engine_of(*(page(number, f"Release {number} mends 3 faults") for number in ("2.3.5", "5.3.2", "5.3.2.1")))
    assert [names(engine.search(Query(number)))[0] for number in ("2.3.5", "5.3.2")] == ["2.3.5", "5.3.2"]


def test_a_dash_excludes_and_says_so_unless_it_is_a_flag(engine_of):
    engine = engine_of(
        page("small", "Run psql -u now"),
        page("capital", "Run psql -U now"),
        page("road", "Tar on the road"),
        page("list", "A tense is one of these here: -future"),
        page("prose", "The future. Tar"),
        page("more", "The future again"),
    )
    results = engine.search(Query("psql -U"))
    assert (names(results)[0], results.excluded) == ("capital", [])
    results = engine.search(Query('tar -roads -"the future"', within=("-psql",)))
    assert (results.total, results.excluded) == (0, ["psql", "roads", "the future"])
    assert engine.search(Query("tense -future")).excluded == ["future"]


def test_a_match_outside_the_text_is_shown(engine_of):
    engine = engine_of(page("a", "Forty letters.", description="A harpsichord", facets={"artist": ("Turner",)}))
    shown = [engine.search(Query(word)).hits[0].snippet for word in ("harpsichord", "turner")]
    assert shown == ["A <mark>harpsichord</mark>", "artist: <mark>Turner</mark>"]


def test_suggestions_invent_nothing(engine_of):
    engine = engine_of(page("a", "import os, pathlib. See os.path and pg_dump; pg was dumped. Une déclaration"))
    assert [engine.suggest(typed) for typed in ("os.pa", "os.", "pg_du", "decl")] == [
        ["os.path"],
        ["os.path"],
        ["pg_dump"],
        ["déclaration"],
    ]


def test_while_typing_a_whole_word_may_still_go_on(engine_of):
    engine = engine_of(page("car", "A car"), page("carpet", "A carpet"))
    assert names(engine.search(Query("car")))[:2] != ["car", "carpet"]
    assert names(engine.search(Query("car", typing=True))) == ["car", "carpet"]


def test_as_typed_only_offers_a_correction(engine_of):
    results = engine_of(page("a", "A quizzical look")).search(Query("wuizzical", as_typed=True))
    assert (results.correction, results.corrected) == ("quizzical", False)


def test_one_translation_is_shown_in_the_searchers_language(engine_of):
    family = [page(lang, f"Debian 12 {lang}", lang=lang, translation_of=SITE + "de") for lang in ("de", "en", "fr")]
    engine = engine_of(*family, page("other", "Debian"))
    for languages, shown in [(("fr-CA", "en"), "fr"), (("ja", "en"), "en")]:
        results = engine.search(Query("debian 12", languages=languages))
        assert (names(results), results.total, results.facets["site"][0].count) == ([shown, "other"], 2, 2)
    assert names(engine.search(Query("debian", (("lang", "de"),), languages=("fr",)))) == ["de"]


def test_the_operator_can_raise_a_folder_and_pin_a_search_with_operators(engine_of):
    pages = page("old/a", "walrus walrus"), page("old/kept/b", "a walrus"), page("c", "walrus"), page("d", "other")
    weights = {"example.org/old/": 0.3, "https://www.example.org/old/kept": 2}
    engine = engine_of(*pages, weights=weights, pinned={"site:example.org walrus": (SITE + "d",)})
    assert names(engine.search(Query("walrus"))) == ["old/kept/b", "c", "old/a"]
    assert names(engine.search(Query("Walrus site:example.org")))[0] == "d"


def test_a_whole_text_can_be_marked_without_an_index():
    assert find_marks("Cats, and a cat.\nCategory", "the cat -dog", "en") == [(0, 4), (12, 15)]


@pytest.mark.parametrize(("typed", "written"), [("E119", "E-119"), ("RS232", "RS-232"), ("x509", "X.509")])
def test_a_code_typed_without_its_punctuation_leads_to_its_place(engine_of, typed, written):
    engine = engine_of(parsed("faults", "Faults", f"{FILLER}<h2 id=codes>Codes</h2><p>Look for {written} here.</p>"))
    [hit] = engine.search(Query(typed)).hits
    assert hit.link == f"{SITE}faults#codes" and f"<mark>{written}</mark>" in hit.snippet
