import json

from click.testing import CliRunner

from gleanery import cli
from tests.facets.crawling import article
from tests.facets.test_mining import cookbook


def test_a_doubtful_filter_is_listed_and_shown_once_it_is_accepted(tmp_path):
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
    assert "Doubtful: cook.test/sitting" in run("facets").stdout
    [doubt] = json.loads(run("facets", "--json").stdout)["cook.test"]["doubtful"]
    assert doubt["values"] == {"Monday": 3, "Tuesday": 3, "Friday": 3}

    run("facets", "--accept", "cook.test/sitting")
    run("build")
    assert "Doubtful" not in run("facets").stdout
    assert json.loads(run("search", "", "--filter", "sitting:Monday", "--json").stdout)["total"] == 3
