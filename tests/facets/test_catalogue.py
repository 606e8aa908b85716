"""A catalogue of records, as its owner and its visitors see it."""

import re

from click.testing import CliRunner

from gleanery import cli
from tests.projects import make_project
from tests.web.conftest import serving


def test_numbers_are_shown_in_order_or_as_a_range_and_a_catalogue_number_is_no_filter(tmp_path):
    project = make_project(tmp_path)
    decades = ["1940s", "1940s", "990s", "1870s"]
    project.add(
        {
            "url": f"https://art.test/{n}",
            "title": f"Work {n}",
            "acno": f"N{n}",
            "price": n + 0.5,
            "made": decades[n % 4],
        }
        for n in range(1, 41)
    )
    project.build()
    assert "price: 40 numbers from 1.5 to 40.5" in CliRunner().invoke(cli.gleanery, ["facets", str(tmp_path)]).stdout
    with serving(project) as client:
        page = client.get("/", params={"q": "work"}).text
        assert 'title="Made"' in client.get("/browse").text
    sidebar = page.partition("<aside")[2].partition("</aside>")[0]
    assert list(dict.fromkeys(re.findall(r"\d+0s\b", sidebar))) == ["990s", "1870s", "1940s"]
    assert 'title="Made"' in page and 'title="Acno"' not in page


def test_a_field_of_long_notes_and_one_sites_own_filter_come_after_the_plainer_ones(tmp_path):
    def record(n):
        credit = f"Presented by the executors of the estate of a collector in {1900 + n % 4}"
        own = {"shelf": f"Shelf {n % 8}"} if n % 4 == 0 else {}
        return {"url": f"https://s{n % 4}.test/{n}", "title": f"Work {n}", "credit": credit, "kind": "AB"[n % 2]} | own

    project = make_project(tmp_path)
    project.add(map(record, range(40)))
    project.build()
    assert list(project.search("work").facets)[:4] == ["kind", "site", "shelf", "credit"]
