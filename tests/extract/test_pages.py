import random

import pytest

from gleanery import urls
from gleanery.extract.language import detect
from gleanery.extract.links import Resolver
from gleanery.extract.markup import MAX_TAGS
from gleanery.extract.pages import extract, extract_all
from gleanery.records import Capture, Page, Trait

URL = "https://example.org/docs/v2/"
NOW = 1_750_000_000  # in June 2025
PROSE = "The starter needs flour and water every day, and it will be ready to raise a loaf within the week. "
ARTICLE = f"<article><h1>Rye bread</h1><p>{PROSE * 3}</p><p>Knead it well. {PROSE * 2}</p></article>"


def read(body, content_type="text/html", headers=(), url=URL, **options):
    body = body.encode() if isinstance(body, str) else body
    return extract(Capture(url, NOW, 200, (("Content-Type", content_type), *headers), body), **options)


def links(body, **options):
    return {link.url.removeprefix("https://example.org"): link for link in read(body, **options).links}


# Types and encodings


@pytest.mark.parametrize("content_type", ["", "application/octet-stream", "text/plain", "application/pdf"])
def test_html_is_read_whatever_its_label(content_type):
    page = read(f"<!DOCTYPE html><title>Rye</title>{ARTICLE}", content_type)
    assert (page.filetype, page.title) == ("html", "Rye")


@pytest.mark.parametrize("body", [b"\x89PNG\r\n\x1a\n" + b"a" * 99, random.Random(1).randbytes(5000), bytes(100)])
def test_binary_labelled_as_html_is_refused(body):
    assert read(body).reason == "binary"


def test_one_stray_control_byte_is_not_binary():
    assert "Knead" in read(b"<p>\x00\x08</p>" + ARTICLE.encode()).text


@pytest.mark.parametrize(
    ("body", "content_type"),
    [("{}", "application/json"), ("<svg><text>x</text></svg>", ""), ("<?xml version='1.0'?><rss></rss>", "text/html")],
)
def test_other_formats_are_not_pages(body, content_type):
    assert read(body, content_type).reason == "not a page"


@pytest.mark.parametrize(("encoding", "label"), [("utf-8-sig", ""), ("utf-16", ""), ("cp1252", "; charset=latin1")])
def test_plain_text_keeps_its_angle_brackets(encoding, label):
    page = read("Größe\r\n\r\nif a <b> c &amp;".encode(encoding), f"text/plain{label}")
    assert (page.filetype, page.title, page.text) == ("txt", "Größe", "Größe\nif a <b> c &amp;")


@pytest.mark.parametrize(
    ("body", "charset", "expected"),
    [
        ("<p>Größe".encode("utf-8-sig"), "iso-8859-1", "Größe"),
        ("<p>Größe".encode("utf-16"), "iso-8859-1", "Größe"),
        ("<meta charset=latin1><p>Größe".encode(), '"UTF-8"', "Größe"),
        ("<meta charset=latin1><p>Größe".encode("latin1"), "", "Größe"),
        ("<p>Größe".encode(), "no-such-label", "Größe"),
        (b"<p>\x93q\x94", "iso-8859-1", "“q”"),
        ("<p>朱镕基".encode("gbk"), "gb2312", "朱镕基"),
        (f"<!--{'a' * 30_000}--><p>Größe".encode(), "", "Größe"),
        (b"<p>a\xffb", "utf-8", "a\ufffdb"),
    ],
)
def test_the_encoding_is_chosen_as_a_browser_would(body, charset, expected):
    assert read(body, f"text/html; charset={charset}").text == expected


@pytest.mark.parametrize("content_type", ["text/html", "application/xhtml+xml", "application/xml"])
def test_xhtml_is_read(content_type):
    page = read(
        '<?xml version="1.0"?>\n<html xmlns="http://www.w3.org/1999/xhtml"><head><title/><script src="a.js"/></head>'
        f'<body>{ARTICLE}<a href="next.html">On</a></body></html>',
        content_type,
    )
    assert "Knead" in page.text
    assert [link.url for link in page.links] == [f"{URL}next.html"]


# Main text


def test_words_break_where_a_browser_breaks_them():
    text = read(
        "red<br>fox<table><td>oak</td><td>elm</td></table><p>one</p>two <b>H</b>ello <span>W</span>orld"
        "<p><a href=a>ash</a><a href=b>yew</a><pre>x  = 1\n\ny = 2</pre>"
    ).text
    assert text.split("\n") == ["red", "fox", "oak\telm", "one", "two Hello World", "ash yew", "x  = 1", "", "y = 2"]


@pytest.mark.parametrize("name", ['class="cookie-banner"', 'id="cookieConsent"', ""])
def test_a_long_consent_banner_does_not_beat_a_short_article(name):
    terms = "".join(
        f"<p>Vendor {n} may store and read data on your device, to measure adverts. {PROSE}" for n in range(12)
    )
    page = read(f"<div {name}><p>We use cookies to serve you.{terms}</div><div><h1>Rye</h1><p>Soak the grain.</div>")
    assert page.text == "Rye\nSoak the grain."


def test_a_page_about_biscuits_keeps_its_text():
    assert "Knead" in read(f'<h1>Baking</h1><div class="cookie recipe"><p>Knead. {PROSE * 4}</div>').text


@pytest.mark.parametrize(
    ("wrapper", "item"),
    [
        ("<main>{}</main>", f"<article><b>ann</b><p>marker{{}} {PROSE}</p></article>"),
        ("<ul>{}</ul>", "<li>marker{}"),
        ("<ul>{}</ul>", "<li><a href='/{0}'>About marker{0}</a>"),
        ("<table>{}</table>", "<tr><td>marker{0}<td>{0}.5"),
        ("<dl>{}</dl>", "<dt>marker{}<dd>A word."),
    ],
)
@pytest.mark.parametrize("count", [5, 200])
def test_threads_lists_and_tables_are_kept_whole(wrapper, item, count):
    content = wrapper.format("".join(item.format(number) for number in range(count)))
    words = read(f"<nav><a href=/>Home</a></nav><h1>All</h1>{content}<footer>Imprint</footer>").text.split()
    assert {f"marker{number}" for number in range(count)} <= set(words)
    assert not {"Home", "Imprint"} & set(words)


def test_a_page_of_nothing_but_navigation_keeps_it():
    assert read("<h1>Index</h1><nav><a href=a>Rye</a></nav>").text == "Index\nRye"


def test_a_wrapper_named_for_navigation_is_still_read():
    assert "Knead" in read(f'<p>Skip</p><div class="grid-for-nav">{ARTICLE}</div>').text


def test_menus_and_legal_text_stay_out_of_the_text():
    menu = "".join(f"<li><a href='/{n}'>Department {n}</a>" for n in range(200))
    legal = "".join(
        f"<p>Clause {n} binds the buyer, and the seller is not liable for any loss at all." for n in range(30)
    )
    page = read(f"<div><ul>{menu}</ul></div>{ARTICLE}<div id=footer>{legal}</div>")
    assert "Knead" in page.text
    assert "Department" not in page.text
    assert "Clause" not in page.text
    assert page.headings == "Rye bread"


@pytest.mark.parametrize(
    "opening",
    [
        "<div>",
        "<b>",
        "<a href=x><div>",
        "<table><td>",
        "<script></script><div id=a hidden>",
        "<b><div></b>",
        "<span style='color:#123'>",
    ],
)
def test_endless_nesting_keeps_its_text(opening):
    assert read(opening * (20_000 if opening == "<div>" else 2_000) + "bottom").text == "bottom"


def test_a_page_of_very_many_blocks_keeps_them_all():
    assert read("<p>x" * 30_000).text.count("x") == 30_000


def test_an_empty_body_is_an_empty_page():
    assert read("") == Page(URL, outline=read("").outline)


def test_a_batch_gives_what_each_capture_gives_alone():
    bodies = [ARTICLE, "\x89PNG\0\0", f"<p>{PROSE * 6000}", "plain words", "<a href=a>Rye</a>"]
    captures = [Capture(f"{URL}{at}", NOW, 200, (), body.encode()) for at, body in enumerate(bodies)]
    assert extract_all(captures) == [extract(capture) for capture in captures]


def test_a_page_of_bare_prose_loses_only_the_links_and_notices_at_its_ends():
    page = read(
        f"<a href=/>Up</a><h2>Rye</h2><p>{PROSE * 6}<p><a href=a>Spelt</a><p>Bake.<p>Copyright Ann<p><a href=b>On"
    )
    assert page.text.split("\n") == ["Rye", (PROSE * 6).strip(), "Spelt", "Bake."]


def test_extraction_does_not_drift():
    assert all(read(ARTICLE) == read(ARTICLE) for _ in range(10))


MENU = "<div class=navbar><a href=/>Home</a> <a href=/about>About</a></div>"


def test_a_motto_above_the_menu_is_left_out():
    text = read(f"<title>Rye bread</title><div>Slow food, since 1887.</div>{MENU}<p>{PROSE * 9}").text
    assert text == (PROSE * 9).strip()


@pytest.mark.parametrize("above", ["<div>Rye bread</div>", "<h2>Dark loaves</h2>", f"<p>{PROSE * 2}</p>"])
def test_the_page_s_own_words_above_a_menu_stay(above):
    assert len(read(f"<title>Rye bread</title>{above}{MENU}<p>{PROSE * 9}").text.splitlines()) == 2


@pytest.mark.parametrize(
    ("above", "below"),
    [
        ("<p>Next: <a href=oat rel=next>Oat cakes</a>, Up: <a href=/ rel=up>Baking</a></p>", ""),
        ("<div>Go to chapter: <a href=1>1</a> <a href=2>2</a></div>",) * 2,
    ],
)
def test_an_unmarked_bar_of_links_is_left_out(above, below):
    assert read(f"{above}<h2>Rye</h2><p>{PROSE * 9}</p>{below}").text == f"Rye\n{(PROSE * 9).strip()}"


def test_a_link_that_every_row_of_a_table_repeats_is_no_bar():
    rows = "".join(f"<tr><td>Member {number} of a long family<td><a href=loaf>Loaf</a>" for number in range(40))
    assert read(f"<main><table>{rows}</table></main>").text.count("family\tLoaf") == 40


def test_a_headline_that_begins_with_a_trail_is_no_masthead():
    headline = "<h1><a href=index.html>Oven</a><span class=sep></span>preheat</h1>"
    page = read(f"<title>Oven.preheat</title><header><h3>Method</h3>{headline}</header><p>{PROSE * 9}")
    assert page.title == "Oven.preheat"
    assert page.headings.startswith("Oven preheat")


def test_a_heading_that_leads_home_makes_no_list():
    assert not read(f"<h1><a href=/>The Bread Book</a></h1><p>{PROSE * 9}").is_list


def test_links_to_the_next_pages_are_no_part_of_the_text():
    pager = "<div class=prev-next><a href=oat><p>previous<p>Oat cakes</a><a href=spelt><p>next<p>Spelt rolls</a></div>"
    page = read(f"<main><h1>Rye</h1><p>{PROSE * 9}</p>{pager}</main>")
    assert page.text == f"Rye\n{(PROSE * 9).strip()}"
    assert {link.url for link in page.links} == {f"{URL}oat", f"{URL}spelt"}


# Hidden text


@pytest.mark.parametrize(
    "markup",
    [
        "<div style='color:#FFF'>{}</div>",
        "<div style='background:#123456'><p style='color:rgb(18, 52, 87)'>{}</p></div>",
        "<body bgcolor=black><font color=#000000>{}</font>",
        "<div style='position:absolute; left:-9999px'>{}</div>",
        "<span style='font-size:0'>{}</span>",
        "<div style='height:0;overflow:hidden'>{}</div>",
        "<script></script><div style='display:none'>{}</div>",
        "<style>.k {{ text-indent: -999em }}</style><link rel=stylesheet href=s><p class=k>{}</p>",
        "<style>body {{ background: #000 }} #k {{ color: black }}</style><p id=k>{}</p>",
    ],
)
def test_concealed_text_is_reported_and_left_out(markup):
    page = read(ARTICLE + markup.format("cheap casino bonus pills loans <a href=/win>poker jackpot</a>"))
    assert "casino" in page.hidden_text
    assert "casino" not in page.text
    assert page.links[0].traits & Trait.HIDDEN


@pytest.mark.parametrize(
    "markup",
    [
        "<div style='background:#000'><p style='color:#fff'>{}</p></div>",
        "<link rel=stylesheet href=s><div class=hero><p style='color:#fff'>{}</p></div>",
        "<ul class=dropdown-menu style='position:absolute;left:-9999px'><li>{}</ul>",
        "<script></script><div id=answer style='display:none'>{}</div>",
        "<span class=sr-only style='position:absolute;left:-9999px'>{}</span>",
        "<div style='font-size:0'><div class=column>{}</div></div>",
        "<style>@media print {{ p {{ font-size: 0 }} }}</style><p>{}</p>",
    ],
)
def test_ordinary_styling_is_not_concealment(markup):
    assert not read(ARTICLE + markup.format(PROSE)).hidden_text


# Links


def test_links_resolve_against_the_page_or_its_base():
    body = "<a href=intro>a</a><a href=../faq>b</a><a href=?p=2>c</a><a href=//example.org/d#e>d</a>"
    assert list(links(body)) == ["/docs/v2/intro", "/docs/faq", "/docs/v2/?p=2", "/d"]
    assert list(links(body, url=f"{URL}list?a=/b/"))[::2] == ["/docs/v2/intro", "/docs/v2/list?p=2"]
    assert list(links("<base target=_top><base href=/lib/><base href=/no/><a href=x>x</a>")) == ["/lib/x"]


def test_broken_links_are_counted_and_cost_nothing():
    bad = [
        "http://[host",
        "http://example.org:99999/",
        f"http://{'a' * 70}.org/",
        "mailto:a@example.org",
        "javascript:x",
    ]
    page = read("".join(f"<a href='{href}'>x</a>" for href in [*bad, " /good\n ", "#top", "./"]))
    assert [link.url for link in page.links] == ["https://example.org/good"]
    assert page.broken_links == 5


def test_one_link_stands_for_a_target_with_its_best_anchor():
    page = read(f"<nav><a href=/r rel=next>More</a></nav><p>{PROSE * 4} Try <a href=/r#a>dark rye</a> today.</p>")
    [link] = page.links
    assert (link.anchor, link.traits) == ("dark rye", Trait.NEXT)
    assert page.text[link.offset :] == "dark rye today."


def test_links_carry_what_the_markup_says_of_them():
    found = links(
        "<link rel=alternate type=application/rss+xml href=/feed><link rel=next href=/2><link rel=stylesheet href=/css>"
        f"<div class='page ad-free'>{ARTICLE}<a href=/plain>p</a><a href=/ugc rel='UGC'>u</a>"
        "<a href=/paid rel='sponsored nofollow'>s</a><div class=ad><a href=/ad>a</a></div>"
        "<a class=advert href=/ad2>b</a>"
        "<a href=/banner><img alt='Big sale' width=728 height=90></a><a href=/pixel><img width=1 height=1></a>"
        "<map><area href=/area alt=North></map><iframe src=/frame></iframe><footer><a href=/legal>l</a></footer></div>"
    )
    assert {path: link.traits for path, link in found.items()} == {
        "/feed": Trait.FEED,
        "/2": Trait.NEXT,
        "/plain": 0,
        "/ugc": Trait.NOFOLLOW,
        "/paid": Trait.SPONSORED | Trait.NOFOLLOW,
        "/ad": Trait.ADVERT,
        "/ad2": Trait.ADVERT,
        "/banner": Trait.IMAGE | Trait.BANNER,
        "/pixel": Trait.IMAGE | Trait.PIXEL,
        "/area": Trait.IMAGE,
        "/frame": Trait.FRAME,
        "/legal": Trait.FURNITURE,
    }
    assert (found["/banner"].anchor, found["/area"].anchor) == ("Big sale", "North")


def test_a_link_that_changes_something_says_so_unless_it_is_also_plain():
    found = links(
        "<a href=/a data-method=DELETE>x</a><a href=/b data-method=get>x</a><a href=/c class=add_to_cart_button>x</a>"
        "<a href=/d data-turbo-method=delete>Remove it</a><a href=/d>Show</a>"
    )
    assert [path for path, link in found.items() if link.traits & Trait.ACTION] == ["/a", "/c"]


def test_translations_are_named_and_linked():
    tags = {"en": URL, "pt_BR": "/pt", "x-default": "/choose"}
    page = read("".join(f"<link rel=alternate hreflang={tag} href={href}>" for tag, href in tags.items()))
    assert page.translations == (("en", URL), ("pt-br", "https://example.org/pt"))
    assert [(link.url, link.traits) for link in page.links] == [("https://example.org/pt", Trait.TRANSLATION)]


def test_translations_may_be_named_by_a_header_or_a_language_switcher():
    german = (("de", "https://example.org/de"),)
    assert read(ARTICLE, headers=[("Link", '</a.css>; rel=preload, </de>; hreflang="DE"')]).translations == german
    assert read("<nav><a rel=alternate hreflang=de href=/de>Deutsch</a></nav>").translations == german
    assert not read("<p>See <a hreflang=de href=/de>this German book</a>.").translations


def test_a_frameset_links_to_its_frames():
    assert list(links("<frameset><frame src=/menu><frame src=/body></frameset>")) == ["/menu", "/body"]


def test_the_link_limit_counts_targets():
    assert list(links("".join(f"<a href=/{n // 2}>x</a>" for n in range(20)), max_links=3)) == ["/0", "/1", "/2"]


# What the page says of itself


@pytest.mark.parametrize(
    ("meta", "header", "noindex", "followed"),
    [
        ('<META NAME="ROBOTS" CONTENT="NOINDEX, FOLLOW">', "", True, True),
        ("<meta name=robots content=none>", "", True, False),
        ("<meta name=robots content=all><meta name=Gleanery content=nofollow>", "", False, False),
        ("<meta name=otherbot content=none>", "", False, True),
        ("<meta name=robots content='max-image-preview: none'>", "", False, True),
        ("", "noindex", True, True),
        ("", "otherbot: noindex, nofollow", False, True),
        ("", "otherbot: nofollow, Gleanery: noindex", True, True),
        ("", "max-snippet: 20, noindex", True, True),
        ("", "unavailable_after: Wed, 03 Dec 2031 15:00:00 GMT, nofollow", False, False),
    ],
)
def test_robots_directives(meta, header, noindex, followed):
    page = read(f"{meta}<a href=/a>a</a>", headers=[("X-Robots-Tag", "noarchive"), ("x-robots-tag", header)])
    assert (page.noindex, bool(page.links)) == (noindex, followed)


@pytest.mark.parametrize(
    ("markup", "title"),
    [
        ("<title>Rye  bread - Bakery</title><h1>Rye bread</h1>", "Rye bread"),
        ("<title>Bakery | Rye</title><meta property=og:site_name content=Bakery>", "Rye"),
        ("<title>Rye - a history</title><p>Text", "Rye - a history"),
        ("<title>Bakery - Rye</title><h1>Bakery</h1><h2>Rye</h2>", "Bakery - Rye"),
        ("<svg><title>Icon</title></svg><h1>Rye</h1>", "Rye"),
        ("<title>Rye Bread | Bakery</title><h1>Rye bread</h1>", "Rye Bread"),
        ("<title>Mill - Rye</title><meta property=og:site_name content=Mill><h1>Mill</h1><p>Text", "Rye"),
        ("<title>Mill</title><h1><a href=/>Mill</a></h1><h2>Rye</h2><p>Text", "Rye"),
        ("<title>Rye - Example</title><p>Text", "Rye"),
        ("<title>Untitled Document</title><h2>Rye bread</h2>", "Rye bread"),
        (f"<title>The Mill</title><header><a href=/>The Mill</a></header>{ARTICLE}", "Rye bread"),
        (f"<title>The Mill</title><header><a href=/a><h1>The Mill</h1></a></header>{ARTICLE}", "Rye bread"),
        (f"<title>Larkfield Gazette</title>{ARTICLE}", "Rye bread – Larkfield Gazette"),
        (f"<title>A starter</title>{ARTICLE}", "A starter"),
    ],
)
def test_display_title(markup, title):
    assert read(markup).title == title


@pytest.mark.parametrize(
    ("markup", "day"),
    [
        (
            "<meta property=article:published_time content=2020-03-04T23:00:00-08:00><time>2021-01-01</time>",
            "2020-03-04",
        ),
        ('<script type=application/ld+json>{"datePublished": "March 4, 2020"}</script>', "2020-03-04"),
        ("<aside><time datetime=2024-01-01></time></aside><time datetime=2020-03-04></time>", "2020-03-04"),
        ("<h1>Rye</h1><p>Posted on 4 March 2020 by Ann</p>", "2020-03-04"),
        ("<h1>Rye</h1><p>2020年3月4日</p>", "2020-03-04"),
        ("<h1>Rye</h1><p>Sept. 3rd, 2020</p>", "2020-09-03"),
        ("<p>4 de marzo de 2020</p><h1>Rye</h1>", "2020-03-04"),
        ("<h1>Rye</h1><p>4 марта 2020 г.</p>", "2020-03-04"),
        ("<h1>Rye</h1><p>Updated 1 May 2021<p>4.3.2020", "2020-03-04"),
        ("<time class=updated datetime=2021-05-01></time><time datetime=2020-03-04></time>", "2020-03-04"),
        ("<html lang=en-US><h1>Rye</h1><p>Posted 03/04/2020", "2020-03-04"),
        ("<html lang=en-GB><h1>Rye</h1><p>Posted 04/03/2020", "2020-03-04"),
        ("<html lang=en><h1>Rye</h1><p>Posted 06/25/2020", "2020-06-25"),
        ("<html lang=en><h1>Rye</h1><p>Posted 03/04/2020", ""),
        ("<h1>Rye</h1><pre>INSERT INTO bakes VALUES ('1994-11-27')</pre>", ""),
        ("<h1>Rye</h1><p>The mill burnt down on 4 March 1994.", ""),
        ("<h1>Rye</h1>" + "<p>Text" * 9 + "<p class=post-date>4 Mar 2020", "2020-03-04"),
        (f"<title>Dark rye</title><h1><a href=/t/1>Dark rye</a></h1><time>2020-03-04</time><p>{PROSE}", "2020-03-04"),
        ("<h1>Rye</h1><p>12 markets 2020", ""),
        ("<h1>Rye</h1>" + f"<h2><a href=/a>Dark rye</a></h2><time>2020-03-04</time><p>{PROSE}" * 3, ""),
        ("<h1>Rye</h1>" + f"<h4><a href=/ann>ann</a></h4><time>2020-03-04</time><p>{PROSE}" * 3, "2020-03-04"),
        ("<meta name=date content=0001-01-01>", ""),
        ("<meta name=date content=9999-12-31>", ""),
        ("<meta name=date content=2024-13-45>", ""),
        ("<meta name=date content=2026-01-01>", ""),
        ("<h1>Rye</h1><p>Text</p><footer>© 2024 <time datetime=2024-05-06>today</time></footer>", ""),
    ],
)
def test_date(markup, day):
    assert read(markup).date == day


GERMAN = "Der Sauerteig braucht jeden Tag Mehl und Wasser, und nach einer Woche kann man damit ein gutes Brot backen. "


@pytest.mark.parametrize(
    ("declared", "text", "language"),
    [
        ("PT-br", "Pão", "pt"),
        ("", GERMAN, "de"),
        ("en", GERMAN * 3, "de"),
        ("de", PROSE * 3, "en"),
        ("und", PROSE, "en"),
    ],
)
def test_language(declared, text, language):
    assert read(f"<html lang='{declared}'><p>{text}").lang == language


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("明日は図書館で勉強します", "ja"),
        ("我喜欢喝茶", "zh"),
        ("用 systemctl enable 启动这个服务", "zh"),
        ("Self-Portrait\nOil paint on canvas. Presented by Robert Vernon 1847", "en"),
        ("Le pain de seigle est dans le four", "fr"),
        ("Michaelmas Daisies", ""),
        ("12 34", ""),
        ("", ""),
    ],
)
def test_detection(text, language):
    assert detect(text) == language


def test_description_gathers_meta_and_alt_text():
    page = read("<meta name=Description content='On  rye'><meta name=keywords content=bread><img alt='A loaf'>")
    assert page.description == "On rye\nbread\nA loaf"


def test_a_canonical_counts_only_if_there_is_one():
    assert read("<link rel=canonical href=../a>").canonical == "https://example.org/docs/a"
    assert not read("<link rel=canonical href=/a><link rel=canonical href=/b>").canonical


def test_only_an_immediate_refresh_is_a_redirect():
    assert read("<meta http-equiv=Refresh content='0; URL=/t'>").refresh == "https://example.org/t"
    assert read("", headers=[("Refresh", "0;url=/t")]).refresh == "https://example.org/t"
    later = read("<meta http-equiv=refresh content='30; url=/t'>")
    assert (later.refresh, [link.url for link in later.links]) == ("", ["https://example.org/t"])
    assert not read("<meta http-equiv=refresh content=0>").refresh
    assert not read("<noscript><meta http-equiv=refresh content='0; url=/t'></noscript>").refresh


def test_an_empty_shell_needs_its_scripts():
    shell = (
        "<noscript>You need to enable JavaScript in your browser to run this application.</noscript><div id=app></div>"
    )
    assert read(f"{shell}<script src=app.js></script>").needs_script
    assert not read(f"{ARTICLE}<script src=app.js></script>").needs_script
    assert not read("<div></div>").needs_script


def test_a_page_of_too_many_tags_is_refused():
    assert read("<p>" * (MAX_TAGS + 1)).reason == "too large"


def test_the_shortcut_for_plain_hrefs_agrees_with_the_url_standard():
    parts = ["../", "./", "/", "//", "a", "B.x", ".", "..", "%2e", "?q", "#f", ";", ":", " ", "\n", "é", "(", "@", "~"]
    starts = ["", "", "", "https://Example.net", "http://example.net:80/", "https://a..b:x/", "http:"]
    chance = random.Random(0)
    for base in (URL, f"{URL}list?a=/b/", "https://example.org/"):
        resolve = Resolver(base)
        for _ in range(3000):
            href = chance.choice(starts) + "".join(chance.choices(parts, k=chance.randrange(5)))
            assert resolve(href) == urls.resolve(base, href.partition("#")[0]), href


def test_trees_refuse_features_that_they_were_not_trained_on(monkeypatch):
    monkeypatch.setattr("gleanery.extract.features._PAGE_NAMES", ["page colour"])
    with pytest.raises(ValueError, match="page colour"):
        read(f"<div class=share>{PROSE}</div>{ARTICLE}")
