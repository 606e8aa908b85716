from gleanery.extract.pages import extract
from gleanery.markdown import markdown_sections
from gleanery.records import Capture
from tests.loopback import prose


def test_a_long_list_of_terms_without_anchors_is_exported_term_by_term():
    terms = "".join(f"<dt>--option{number}<dd>{prose(number)}" for number in range(30))
    page = extract(Capture("https://example.org/", 0, 200, (), f"<h2 id=all>Options</h2><dl>{terms}</dl>".encode()))
    parts = [(part.link, part.path) for part in markdown_sections(page.url, page.text, page.structure)]
    assert parts == [("https://example.org/#all", ["Options", f"--option{number}"]) for number in range(30)]
