import json

import pytest
from click.testing import CliRunner

from gleanery import Project, cli
from tests.consoles import Console
from tests.facets.crawling import article
from tests.facets.test_mining import cookbook
from tests.web.conftest import serving


@pytest.fixture
def run(tmp_path):
    """Runs a command on an engine that has been built from a site with one doubtful filter."""

    def run(command, *arguments):
        result = CliRunner().invoke(cli.gleanery, [command, str(tmp_path / "engine"), *arguments])
        assert result.exit_code == 0, result.output
        return result

    files = cookbook("<h2>Sittings</h2>", {"Monday": [1, 2, 3], "Tuesday": [4, 5, 6], "Friday": [7, 8, 9]})
    files |= {f"/p{n}": article(f"Dish {n}", " ".join(f"word{n}x{m}" for m in range(200))) for n in range(1, 10)}
    for path, html in files.items():
        (tmp_path / f"site{path}").mkdir(parents=True, exist_ok=True)
        (tmp_path / f"site{path}" / "index.html").write_text(html)
    run("init")
    run("import", str(tmp_path / "site"), "--base-url", "https://cook.test/")
    run("build")
    return run


def test_a_doubtful_filter_is_listed_and_shown_once_it_is_accepted(run):
    assert "Doubtful: cook.test/sitting" in run("facets").stdout
    [doubt] = json.loads(run("facets", "--json").stdout)["cook.test"]["doubtful"]
    assert doubt["values"] == {"Monday": 3, "Tuesday": 3, "Friday": 3}

    run("facets", "--accept", "cook.test/sitting")
    run("build")
    assert "Doubtful" not in run("facets").stdout
    assert json.loads(run("search", "", "--filter", "sitting:Monday", "--json").stdout)["total"] == 3


def test_the_console_accepts_a_doubtful_filter_and_takes_that_back(run, tmp_path):
    project = Project(tmp_path / "engine")
    with serving(project) as client:
        console = Console(client, project)

        def shown_after(button):
            console.follow(console.press(console.page("filters"), button))
            console.settled()
            return "sitting" in client.get("/api/search").json()["facets"]

        assert "Doubtful" in console.page("filters")
        assert shown_after("Accept")
        assert not shown_after("Undo")
