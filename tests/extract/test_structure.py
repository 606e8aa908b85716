import random

import pytest
import turbohtml
from markdown_it import MarkdownIt

from gleanery.extract.assembly import assemble
from gleanery.extract.layout import lay_out
from gleanery.extract.pages import extract
from gleanery.markdown import markdown_sections, to_markdown
from gleanery.records import Capture
from gleanery.structure import Structure

URL = "https://example.org/docs/rye"
PROSE = "The starter needs flour and water every day, and it will be ready to raise a loaf within the week."


def read(markup, head=""):
    return extract(Capture(URL, 0, 200, (("content-type", "text/html"),), f"{head}<main>{markup}</main>".encode()))


def markdown(markup, head=""):
    page = read(markup, head)
    return to_markdown(URL, page.text, page.structure)


def rendered(source):
    return turbohtml.parse(MarkdownIt().enable(["table", "strikethrough"]).render(source))


def place(page, words):
    offset = page.text.index(words)
    return page.structure.path(page.text, offset), page.structure.anchor(offset)


@pytest.mark.parametrize(
    "listing",
    [
        "<pre>\nif ripe:\n    bake()  \n\nrest()\n</pre>",
        "<pre><code><span>if ripe:<br></span><span>    bake()<br></span><br>rest()</code><button>Copy</button></pre>",
        "<pre><div>if ripe:</div><div>&nbsp;&nbsp;  bake()<br></div><div><br></div><div>rest()</div></pre>",
    ],
)
def test_code_keeps_its_lines_and_indentation(listing):
    assert read(listing).text == "if ripe:\n    bake()\n\nrest()"
    assert markdown(listing) == "```\nif ripe:\n    bake()\n\nrest()\n```"


def test_a_table_keeps_its_rows_and_columns():
    table = (
        "<table><tr><th><th>Flour<th>Water<tr><td rowspan=2>Rye<td><p>500</p><p>grams</p><td>400"
        "<tr><td><td>a|b<tr><td colspan=2>All<td>900</table>"
    )
    assert read(table).text == "\tFlour\tWater\nRye\t500 grams\t400\n\t\ta|b\nAll\t\t900"
    assert rendered(markdown(table)).tables() == [
        [["", "Flour", "Water"], ["Rye", "500 grams", "400"], ["", "", "a|b"], ["All", "", "900"]]
    ]


def test_a_table_that_lays_out_a_page_is_no_table():
    assert markdown("<table><td>Menu<td><h2>Rye</h2><pre>a\n b</pre></table>") == "Menu\n\n## Rye\n\n```\na\n b\n```"


def test_lists_nest_and_hold_other_blocks():
    found = markdown("<ol><li>Mix<ul><li><p>flour</p><pre>x\n y</pre></ul><li>Bake<br>well</ol><blockquote>Good.")
    assert (
        found
        == "1. Mix\n    - flour\n\n        ```\n        x\n         y\n        ```\n\n2. Bake\\\n    well\n\n> Good."
    )
    assert rendered(found).select_one("ol > li > ul > li > pre").text == "x\n y\n"


def test_links_keep_their_own_words_and_fragments():
    found = markdown("<p>A rye is <a href='a#x'>rye</a>, <a href='a#y'>too</a> <a href='javascript:x'>not</a>.")
    assert found == "A rye is [rye](https://example.org/docs/a#x), [too](https://example.org/docs/a#y) not."
    assert markdown("<a href=a#x>rye</a>", "<base href=/lib/>") == "[rye](https://example.org/lib/a#x)"


@pytest.mark.parametrize(
    "heading",
    [
        "<h2 id=here>Soak</h2>",
        "<h2><span id=here>Soak</span></h2>",
        "<h2><a name=here></a>Soak</h2>",
        "<h2>Soak<a id=here href=#here>¶</a></h2>",
        "<a name=here><!-- --></a>\n<div><h2>Soak</h2></div>",
        "<section id=here><span id=old></span><div><div><h2>Soak</h2></div></div>",
        "<div id=here><a href=/source>source</a><h2>Soak</h2></div>",
        "<section id=here><h2 id=taken>Soak</h2>",
    ],
)
def test_an_anchor_is_one_that_a_browser_reaches(heading):
    page = read(f"<h1>Rye</h1><p id=taken>{PROSE}</p>{heading}<p>Overnight.")
    assert place(page, "Overnight") == (["Rye", "Soak"], "here")


def test_a_section_ends_where_a_reader_would_end_it():
    page = read(
        f"<div id=a><h2>Soak</h2><p>{PROSE}</p><div><h2>Note</h2><p>Aside. {PROSE}</div><p>Onward."
        "<dl><dt id=f>f(x)<dt>f(x, y)<dd>Doubles.<dl><dt>y<dd>Inner.</dl><dt id=g>g<dd>Halves.</dl><p>After.</div>"
        f"<div><div><h2 id=b>Bake</h2><p>{PROSE}</div><div><h2>Cool</h2><p>Last. {PROSE}</div></div>"
    )
    assert place(page, "Aside") == (["Soak", "Note"], "a")
    assert place(page, "Onward") == place(page, "After") == (["Soak"], "a")
    assert place(page, "Inner") == (["Soak", "f(x, y)", "y"], "f")
    assert place(page, "Halves") == (["Soak", "g"], "g")
    assert place(page, "Last") == (["Cool"], "")


def test_a_table_of_contents_defines_nothing():
    assert not read("<dl><dt><a href=a>Soaking</a><dt><a href=#b>Baking</a></dl>").structure.sections
    assert not read("<dl><dt><a href='Year.html#get'>get()</a> - Method in class Year<dd>Gets.</dl>").structure.sections


def test_sections_are_exported_with_their_links():
    page = read("<h1>Rye</h1><h2 id='a b'>Soak</h2><p>One.<h2>Bake</h2><dl><dt>heat<dd>Two.</dl>")
    assert [(part.link, part.path, part.markdown) for part in markdown_sections(URL, page.text, page.structure)] == [
        (f"{URL}#a%20b", ["Rye", "Soak"], "# Rye\n\n## Soak\n\nOne."),
        (URL, ["Rye", "Bake"], "## Bake\n\n**heat**\n\nTwo."),
    ]


def test_text_never_becomes_markdown_syntax():
    signs = [*"#>-+*_`~[]()<>!|\\&=:. ", "1.", "a", "<b>", "&amp;", "```", "---", "\n"]
    chance = random.Random(0)
    for _ in range(500):
        text = "".join(chance.choices(signs, k=chance.randrange(1, 8)))
        shown = rendered(to_markdown(URL, text, Structure()))
        assert shown.text.split() == text.split()
        assert not shown.select("body :not(p)")


def test_tag_soup_gives_a_structure_that_fits_its_text():
    tags = (
        "div /div p a+href=x a+href=y#z /a table tr td th /table pre /pre nav /nav h1 h2+id=a /h2 br svg /svg i+hidden"
        " ul ol li /ul dl dt dd /dl blockquote td+colspan=2 template"
    )
    parts = [f"<{tag.replace('+', ' ')}>" for tag in tags.split()] + ["<b style=font-size:0>", "&nbsp;", "\n", "é"]
    chance = random.Random(0)
    for _ in range(1000):
        page = read("".join(chance.choices([*parts, PROSE, "rye ", "a\n\tb"], k=chance.randrange(60))))
        text, structure = page.text, page.structure
        blocks = {block.start: block for block in structure.blocks(text)}
        assert len(structure.lines) == text.count("\n") + bool(text)
        assert all(link.offset < len(text) for link in page.links)
        assert all(text[link.start : link.end].strip() for link in structure.links)
        for section in structure.sections:
            assert blocks[section.start].kind == section.kind
            assert all(
                section.end <= outer.end for outer in structure.around(section.start) if outer.start < section.start
            )
        exported = " ".join(part.markdown for part in markdown_sections(URL, text, structure))
        assert exported.count("rye") == text.count("rye")


def test_any_choice_of_blocks_gives_lines_that_fit():
    markup = (
        "<h2>a<br>b</h2><table>"
        + "<tr><td><p>c<p>d<td><td>e<td>f<br>g" * 2
        + "</table><ul><li>h<br>i<pre>j\nk</pre></ul>"
    )
    layout = lay_out(turbohtml.parse(markup).root)
    chance = random.Random(0)
    for _ in range(500):
        keep = [chance.random() < 0.6 for _ in layout.blocks]
        main = assemble(layout, keep)
        assert len(main.lines) == main.text.count("\n") + bool(main.text)
        for block, offset, kept in zip(layout.blocks, main.offsets, keep, strict=True):
            assert main.text.startswith(block, offset) if offset >= 0 else not kept
