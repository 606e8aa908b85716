import pytest

from gleanery.queries import Query
from tests.index.catalogs import SITE, open_engine, write
from tests.search.test_finding import FILLER, parsed


@pytest.mark.parametrize(
    ("typed", "anchor"),
    [
        ("refusing to merge unrelated histories", "unrelated"),
        ("TypeError [ERR_BAD_ARG]: the path argument must be a string", "code"),
    ],
)
def test_a_question_leads_past_a_neighbour_to_its_own_section(tmp_path, typed, anchor):
    body = f"""<h2 id=stash>Stashing</h2><p>A TypeError in the path argument, ERR_BAD_ARG, may follow a merge.</p>
        <h2 id=unrelated>Unrelated histories</h2><p>They are refused.</p>{FILLER}
        <h2 id=code>ERR_BAD_ARG</h2><p>A wrong type.</p>"""
    write(tmp_path / "a", [parsed("guide", "Guide", body), parsed("other", "Other", "<p>Refusing to merge.</p>")])
    assert open_engine(tmp_path / "a").search(Query(typed)).hits[0].link == f"{SITE}guide#{anchor}"
