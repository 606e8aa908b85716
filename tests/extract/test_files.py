import io
import json
import random
import zipfile

import pytest

from gleanery.extract.formats import MEDIA_TYPES
from gleanery.extract.pages import extract
from gleanery.markdown import to_markdown
from gleanery.records import DOCUMENT_TYPE, Capture, Page, Rejection
from tests.loopback import Reply, Site, html
from tests.projects import harvest, make_project

FULL = "The starter needs flour and water every day, and it will raise a loaf within"
OFFICE = "http://schemas.openxmlformats.org"
RELATION = f"{OFFICE}/officeDocument/2006/relationships"


def read(name, body, content_type=None):
    declared = MEDIA_TYPES["." + name.rpartition(".")[2]] if content_type is None else content_type
    body = body.encode() if isinstance(body, str) else body
    return extract(Capture(f"https://example.org/{name}", 1.75e9, 200, (("content-type", declared),), body))


def markdown(page):
    return to_markdown(page.url, page.text, page.structure)


def pdf(*pages, title="", trailer="", bookmark=""):
    """Each page is a list of lines, which each # at their start sets larger. A bookmark leads to the last page."""
    outline = f"/Outlines<</First<</Title({bookmark})/Dest[{3 + 2 * len(pages)} 0 R/Fit]>>>>" if bookmark else ""
    objects = [
        f"<</Type/Catalog/Pages 2 0 R{outline}>>",
        f"<</Type/Pages/Kids[{' '.join(f'{5 + 2 * at} 0 R' for at in range(len(pages)))}]/Count {len(pages)}>>",
        "<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>",
        f"<</Title({title})/CreationDate(D:20210304120000Z)>>",
    ]
    for lines in pages:
        shown = " ".join(f"/F {10 + 4 * line.count('#')} Tf ({line.lstrip('#')}) Tj T*" for line in lines)
        stream = f"BT 15 TL 20 700 Td {shown} ET"
        objects += [
            f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 600 800]/Contents {len(objects) + 2} 0 R"
            "/Resources<</Font<</F 3 0 R>>>>>>",
            f"<</Length {len(stream)}>>stream\n{stream}\nendstream",
        ]
    numbered = "".join(f"{number} 0 obj\n{body}\nendobj\n" for number, body in enumerate(objects, 1))
    return f"%PDF-1.4\n{numbered}trailer<</Root 1 0 R/Info 4 0 R{trailer}>>\n%%EOF".encode()


def zipped(parts):
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED, compresslevel=1) as package:
        for name, content in parts.items():
            package.writestr(name, content)
    return file.getvalue()


def relations(kind, target):
    relation = f'<Relationship Id="r1" Type="{RELATION}/{kind}" Target="{target}"/>'
    return f'<Relationships xmlns="{OFFICE}/package/2006/relationships">{relation}</Relationships>'


def docx(title=""):
    def paragraph(text, style=""):
        return f"<w:p><w:pPr>{style}</w:pPr><w:r><w:t>{text}</w:t></w:r></w:p>"

    row = "".join(f"<w:tc>{paragraph(cell)}</w:tc>" for cell in ("Flour", "500 &lt;g&gt;"))
    body = paragraph("Rye bread", '<w:outlineLvl w:val="0"/>') + paragraph(FULL) + f"<w:tbl><w:tr>{row}</w:tr></w:tbl>"
    return zipped({
        "_rels/.rels": relations("officeDocument", "word/document.xml"),
        "word/document.xml": f'<w:document xmlns:w="{OFFICE}/wordprocessingml/2006/main"><w:body>{body}</w:body>'
        "</w:document>",
        "docProps/core.xml": f"<c><dc:subject/><dc:title>{title}</dc:title><dcterms:created>2013-12-23"
        "</dcterms:created><dcterms:modified>2021-03-04T10:00:00Z</dcterms:modified></c>",
    })  # fmt: skip


def open_document(kind, content, manifest=""):
    names = ("office", "text", "table", "manifest")
    spaces = " ".join(f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"' for name in names)
    return zipped({
        "mimetype": f"application/vnd.oasis.opendocument.{kind}",
        "META-INF/manifest.xml": f"<manifest:manifest {spaces}>{manifest}</manifest:manifest>",
        "content.xml": f"<office:document-content {spaces}><office:body><office:{kind}>{content}</office:{kind}>"
        "</office:body></office:document-content>",
    })  # fmt: skip


def test_a_pdf_is_known_by_its_bytes():
    page = read("a.html", pdf(["Rye needs a sour starter"], title="On rye"))
    assert (page.filetype, page.title, page.date) == ("pdf", "On rye", "2021-03-04")
    assert page.text == "Rye needs a sour starter"


def test_a_pdf_has_headings_paragraphs_and_pages():
    page = read("a.pdf", pdf(["#Soaking", FULL, "a week.", "Then rest."], [FULL, "#Baking", "Heat the oven."]))
    assert markdown(page) == f"# Soaking\n\n{FULL} a week.\n\nThen rest.\n\n{FULL}\n\n# Baking\n\nHeat the oven."
    places = [page.text.index("Then"), page.text.rindex(FULL), page.text.index("Heat")]
    assert [(page.structure.path(page.text, at), page.structure.anchor(at)) for at in places] == [
        (["Soaking"], "page=1"),
        (["Soaking"], "page=2"),
        (["Baking"], "page=2"),
    ]


def test_no_text_of_a_book_stands_under_its_authors_name():
    page = read("a.pdf", pdf(["###Rye", "##Ann Lee"], ["#Soaking", FULL], ["#Baking", "Heat the oven."]))
    assert page.structure.path(page.text, page.text.index("Heat")) == ["Rye", "Baking"]


def test_a_bookmark_makes_a_heading_in_the_bodys_type():
    page = read("a.pdf", pdf([FULL], ["2.1 Baking", FULL], bookmark="Baking"))
    assert markdown(page) == f"{FULL}\n\n# 2.1 Baking\n\n{FULL}"


def test_a_running_title_is_kept_once():
    pages = [
        [f"The Mill, page {at}", *(f"Of {grain} and {other}." for other in "abcd")] for at, grain in enumerate("xyz")
    ]
    text = read("a.pdf", pdf(*pages)).text
    assert (text.count("The Mill"), text.count("Of ")) == (1, 12)


@pytest.mark.parametrize(
    ("elsewhere", "spelling"),
    [("It is frost-resistant.", "frost-resistant"), ("It is frostresistant.", "frostresistant")],
)
def test_a_hyphen_at_the_end_of_a_line_follows_the_documents_spelling(elsewhere, spelling):
    assert read("a.pdf", pdf([f"{FULL} frost-", "resistant pots.", elsewhere])).text.count(spelling) == 2


@pytest.mark.parametrize(("end", "start", "whole"), [("pre-", "and post", "pre- and"), ("1990-", "1995", "1990-1995")])
def test_a_hyphen_that_breaks_no_word_stays(end, start, whole):
    assert whole in read("a.pdf", pdf([f"{FULL} {end}", f"{start} pots."])).text


def test_wrapped_japanese_gains_no_spaces():
    assert read("a.txt", "\n".join(["マシンの再起動" * 7] * 2)).text == "マシンの再起動" * 14


def test_a_doubtful_hyphen_is_found_in_both_spellings():
    page = read("a.pdf", pdf([f"{FULL} frost-", "resistant pots."]))
    assert ("frost-resistant" in page.text, page.description) == (True, "frostresistant")


@pytest.mark.parametrize("declared", ["", "Microsoft Word - draft3.doc", "Untitled document", "Minutes of May"])
def test_a_title_that_says_nothing_of_the_file_gives_way(declared):
    assert read("a.pdf", pdf(["Issue 7", "#Rye bread", FULL], title=declared)).title == "Rye bread"
    assert read("a.docx", docx(declared)).title == "Rye bread"


@pytest.mark.parametrize("content_type", [None, "application/octet-stream", "application/zip"])
def test_a_word_file_keeps_its_structure(content_type):
    page = read("a.docx", docx("The starter"), content_type)
    assert (page.filetype, page.title, page.date, page.lang) == ("docx", "The starter", "2021-03-04", "en")
    assert page.text == f"Rye bread\n{FULL}\nFlour\t500 <g>"
    assert page.structure.path(page.text, 20) == ["Rye bread"]


def test_a_spreadsheet_is_titled_by_its_name():
    cells = "".join(f"<table:table-cell><text:p>{cell}</text:p></table:table-cell>" for cell in ("Rye", "", "4"))
    sheet = f'<table:table table:name="Sheet1"><table:table-row>{cells}</table:table-row></table:table>'
    page = read("grain_prices.ods", open_document("spreadsheet", sheet))
    assert (page.filetype, page.title, page.text) == ("ods", "grain prices", "Rye\t\t4")


def test_a_sheet_that_is_padded_with_empty_cells_is_read():
    padding = '<table:table-cell table:number-columns-repeated="16383"/></table:table-row>'
    rows = f"<table:table-row><table:table-cell><text:p>Rye</text:p></table:table-cell>{padding}" * 30
    rows += f'<table:table-row table:number-rows-repeated="1048000">{padding}'
    assert read("a.ods", open_document("spreadsheet", f"<table:table>{rows}</table:table>")).text.count("Rye") == 30


def test_files_are_crawled_and_found_by_their_words_and_names(tmp_path):
    saved_as = {"Content-Disposition": "attachment; filename*=UTF-8''h%C3%A9ron-count.pdf"}
    files = {
        "/rye.docx": Reply(docx(), type="application/octet-stream"),
        "/get?id=7": Reply(pdf(["#Birds", "Twelve nests."]), headers=saved_as, type="application/pdf"),
        "/get?file=2021%2Fotter-survey.odt": Reply(open_document("text", "<text:p>Nine holts.</text:p>"), type=None),
    }
    with Site({"/": html("Files", *files), **files}) as site:
        project = make_project(tmp_path, [site.url + "/"])
        assert harvest(project) == {"/", *files}
    found = [project.search(words).hits[0] for words in ("starter flour", "héron-count.pdf", "otter survey")]
    assert [(hit.url.removeprefix(site.url), hit.filetype) for hit in found] == [
        *zip(files, ["docx", "pdf", "odt"], strict=True)
    ]


def test_a_book_is_titled_as_it_declares():
    package = (
        '<package xmlns="http://www.idpf.org/2007/opf"><metadata xmlns:dc="http://purl.org/dc/elements/1.1/">'
        '<dc:title>Northern Loaves</dc:title></metadata><manifest><item id="a" href="a.xhtml" '
        'media-type="application/xhtml+xml"/></manifest><spine><itemref idref="a"/></spine></package>'
    )
    book = zipped({
        "mimetype": "application/epub+zip",
        "META-INF/container.xml": '<container><rootfiles><rootfile full-path="b.opf"/></rootfiles></container>',
        "b.opf": package,
        "a.xhtml": '<html><body><h1>Rye</h1><ol><li><a href="https://example.net/">Soak</a></li></ol></body></html>',
    })  # fmt: skip
    page = read("a.epub", book)
    assert page.title == "Northern Loaves"
    assert markdown(page).endswith("# Rye\n\n1. [Soak](https://example.net/)")


@pytest.mark.parametrize(("content_type", "newline"), [(None, "\n"), ("text/plain", "\r\n"), (None, "\r")])
def test_markdown_is_read_with_its_front_matter(content_type, newline):
    body = "## Soak\n\n- See [more](https://example.org/b.md)\n\n```\nif x:\n    y\n```"
    page = read(
        "a.md", f"--- \ntitle: 'Rye: a guide'\ndate: 2021-03-04\n---\n{body}".replace("\n", newline), content_type
    )
    assert (page.filetype, page.title, page.date, markdown(page)) == ("md", "Rye: a guide", "2021-03-04", body)
    assert [link.url for link in page.links] == ["https://example.org/b.md"]


def test_plain_text_has_headings_paragraphs_and_listings():
    page = read("a.txt", f"Rye\r\n===\r\n{FULL}\r\na week.\r\n\r\n\r\nflour\r\nsalt\r\n\r\nif x:\r\n    y")
    assert markdown(page) == f"# Rye\n\n{FULL} a week.\n\nflour\\\nsalt\n\n```\nif x:\n    y\n```"


def test_only_an_import_can_give_a_record():
    body = json.dumps({"url": "https://example.org/1", "text": "a\n\n  b", "date": "0800-12-25"}).encode()
    headers = (("content-type", DOCUMENT_TYPE),)
    page = extract(Capture("https://example.org/1", 0, 200, headers, body, kind="resource"))
    assert (page.text, page.date, page.is_record) == ("a\n\n  b", "0800-12-25", True)
    assert extract(Capture("https://example.org/1", 0, 200, headers, body)).reason == "not a page"


_ENCRYPTED = '<manifest:file-entry manifest:full-path="content.xml"><manifest:encryption-data/></manifest:file-entry>'
_REPEATED = (
    '<table:table><table:table-row table:number-rows-repeated="999999"><table:table-cell '
    'table:number-columns-repeated="999"><text:p>x</text:p></table:table-cell></table:table-row></table:table>'
)
_PASSWORD = f"/ID[(a)(a)]/Encrypt<</Filter/Standard/V 1/R 2/P -1/O({'o' * 32})/U({'u' * 32})>>"


@pytest.mark.parametrize(
    ("name", "body", "reason"),
    [
        ("a.pdf", b"%PDF-1.7 and no more", "unreadable"),
        ("a.pdf", pdf(["Rye"], trailer=_PASSWORD), "locked"),
        ("a.pdf", pdf([]), "no text"),
        ("a.docx", docx()[:300], "unreadable"),
        ("a.docx", b"", "unreadable"),
        ("a.odt", open_document("text", "", _ENCRYPTED), "locked"),
        ("a.ods", open_document("spreadsheet", _REPEATED), "too large"),
        ("a.ods", open_document("spreadsheet", _REPEATED.replace("999999", "301")), "too large"),
        ("a.ods", open_document("spreadsheet", _REPEATED.replace("999999", "3900")), "too large"),
        ("a.pdf", pdf(*[[]] * 5001), "too large"),
        ("a.html", zipped({"photo.jpg": "x"}), "binary"),
        ("a.txt", b" \n", "no text"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_that_cannot_be_read_is_refused_with_the_cause(name, body, reason):
    assert read(name, body).reason == reason


@pytest.mark.parametrize("body", [docx("Rye"), pdf(["#Rye", FULL], [FULL], title="Rye")], ids=["docx", "pdf"])
def test_a_damaged_byte_raises_nothing(body):
    chance = random.Random(0)
    outcomes = set()
    for _ in range(300):
        damaged = bytearray(body)
        damaged[chance.randrange(len(body))] = chance.randrange(256)
        outcomes.add(type(read("a.docx", bytes(damaged))))
    assert outcomes == {Page, Rejection}
