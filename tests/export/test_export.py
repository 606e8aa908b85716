import csv
import io
import json

import pytest
from pyarrow import parquet

from gleanery.cli.exporting import export
from gleanery.errors import GleaneryError
from gleanery.project.exporter import Export
from gleanery.search.engine import Engine
from tests.loopback import prose
from tests.projects import gleanery, make_project

BASE = "https://example.org/"
GUIDE = f"""<!doctype html><html lang=en><title>Guide</title><main><h1>Guide</h1><p>{prose(1)}</p>
<h2 id=loops>Loops</h2><p>{prose(2)} See <a href="other.html">the other page</a>.</p>
<pre>for word in words:
    print(word)</pre></main>"""


def record(name, **fields):
    return {"url": BASE + name, "title": f"=Record {name}", "text": prose(name), **fields}


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    (folder / "guide.html").write_text(GUIDE)
    project = make_project(tmp_path_factory.mktemp("project"))
    project.add([folder, record("a", price=12.5), record("b"), record("c"), record("empty", text="")], BASE)
    project.build()
    return project


def written(project, format="jsonl", **choice):
    Export(project.searcher, format, **choice).write(output := io.BytesIO())
    return output.getvalue()


def rows(project, **choice):
    return [json.loads(line) for line in written(project, **choice).splitlines()]


def test_markdown_keeps_headings_links_and_code(project):
    [guide] = [row for row in rows(project, markdown=True) if row["title"] == "Guide"]
    assert "\n## Loops\n" in guide["markdown"]
    assert f"[the other page]({BASE}other.html)" in guide["markdown"]
    assert "```\nfor word in words:\n    print(word)\n```" in guide["markdown"]
    assert "\n    print(word)" in guide["text"]
    assert "markdown" not in rows(project)[0]


def test_sections_cover_every_page_and_link_to_their_places(project):
    sections = rows(project, sections=True)
    assert {row["url"] for row in sections} == {page.url for page in project.pages()}
    assert list(sections[-1]) == ["url", "link", "title", "section", "markdown"]
    assert (sections[-1]["link"], sections[-1]["section"]) == (f"{BASE}guide.html#loops", ["Guide", "Loops"])


@pytest.mark.parametrize("choice", [{}, {"markdown": True}, {"sections": True}])
def test_tables_hold_what_the_lines_do(project, choice):
    lines = rows(project, **choice)
    assert (
        parquet.read_table(io.BytesIO(written(project, "parquet", **choice))).to_pylist(maps_as_pydicts="strict")
        == lines
    )
    table = list(csv.DictReader(io.StringIO(written(project, "csv", **choice).decode("utf-8-sig"))))
    assert [(list(row), row["url"]) for row in table] == [(list(row), row["url"]) for row in lines]
    assert table[0]["title"] == "'=Record a"


def test_a_failed_export_leaves_the_file_alone(project, tmp_path):
    (output := tmp_path / "pages.jsonl").write_text("precious")
    result = gleanery("export", project.folder.root, "--since", "yesterday", "--output", output)
    assert (result.returncode, output.read_text()) == (2, "precious")
    assert "no record of the snapshot 'yesterday'" in result.stderr


def test_an_export_that_breaks_off_leaves_the_file_alone(project, tmp_path, monkeypatch):
    def one_then_fail(engine):
        yield next(structured_pages(engine))
        raise GleaneryError("No server answers.")

    (output := tmp_path / "pages.jsonl").write_text("precious")
    output.chmod(0o600)
    structured_pages, words = Engine.structured_pages, [str(project.folder.root), "--output", str(output)]
    with monkeypatch.context() as patch, pytest.raises(GleaneryError):
        patch.setattr(Engine, "structured_pages", one_then_fail)
        export(words, standalone_mode=False)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["precious"]

    export(words, standalone_mode=False)
    assert (output.read_bytes(), output.stat().st_mode & 0o777) == (written(project), 0o600)


def test_an_export_is_written_through_to_a_device(project):
    assert gleanery("export", project.folder.root, "--output", "/dev/stdout").stdout.encode() == written(project)


def test_an_export_of_changes_keeps_another_project_in_step(project, new_project, tmp_path):
    def follow(since=None):
        with (path := tmp_path / "pages.csv").open("wb") as file:
            snapshot = project.export(file, "csv", since=since)
        return snapshot, follower.imports.add(path)[0].summary()

    follower, name = new_project(), "gone"
    project.add(record(name))
    project.build()
    snapshot, _ = follow()
    project.add([{"url": BASE + name, "deleted": True}, record("b", room="Attic"), record("c")])
    project.build()
    assert follow(snapshot)[1] == "1 changed, 1 deleted"
