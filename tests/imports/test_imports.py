import json

import pytest

from gleanery.errors import UsageError
from gleanery.imports.sources import captures
from tests.loopback import html
from tests.projects import add_documents, harvest, paths

DOCUMENT = {"url": "https://example.org/a", "title": "Café", "text": "Crème", "facets": {"level": ["A1"]}}


def bodies(path):
    return [capture.body for capture in captures(path, None, 1 << 20)]


def test_every_kind_of_source_becomes_searchable(site, new_project, tmp_path):
    site.pages["/"] = html("Crawled")
    crawled = new_project(site.url)
    harvest(crawled)
    (tmp_path / "docs" / "a b").mkdir(parents=True)
    (tmp_path / "docs" / "a b" / "c#1.HTML").write_text(html("Saved", "../other.html"))
    (tmp_path / "docs" / "style.css").write_text("p {}")
    project = new_project()

    assert project.add([crawled.folder.archive, tmp_path / "docs"], base_url="example.org/manual") == 2
    add_documents(project, [DOCUMENT | {"facets": {"level": "A1", "pages": [12, None]}, "date": "2026/3/1"}])
    project.build()

    assert paths(project) == {"/", "/manual/a%20b/c%231.HTML", "/a"}
    [hit] = project.search("creme", filters=[("level", "A1")]).hits
    assert (hit.title, hit.date, hit.facets) == ("Café", "2026-03-01", {"level": ("A1",), "pages": ("12",)})


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_json_lines_as_windows_saves_them(tmp_path, encoding):
    (clean := tmp_path / "clean.jsonl").write_text(json.dumps(DOCUMENT))
    shouting = json.dumps({name.upper(): value for name, value in DOCUMENT.items()}, ensure_ascii=False)
    (saved := tmp_path / "saved.JSONL").write_bytes(f"\r\n{shouting}\r\n\r\n".encode(encoding))
    assert bodies(saved) == bodies(clean)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (b'{"url": "https://example.org/b", "text": "cut', "truncated|malformed"),
        (b'{"title": "No address"}', "url"),
        (b'{"url": "two words", "text": ""}', "not a web address"),
        (b'{"url": "https://example.org/b", "body": "misnamed"}', "neither a title nor a text"),
        (b'{"url": "https://example.org/b", "text": "caf\xe9"}', "UTF-8"),
        (b'{"url": "https://example.org/b", "text": "", "date": "01/02/2024"}', "YYYY-MM-DD"),
        (b'{"url": ' + b"[" * 100_000, "recursion"),
    ],
    ids=range(7),
)
def test_a_bad_line_is_named_and_nothing_is_imported(new_project, tmp_path, line, cause):
    (path := tmp_path / "documents.jsonl").write_bytes(json.dumps(DOCUMENT).encode() + b"\n" + line)
    project = new_project(archive={"file_mib": 1e-6})
    with pytest.raises(UsageError, match=f"line 2: .*({cause})"):
        project.add([path])
    assert project.status().archive_bytes == 0


def test_the_latest_of_a_repeated_url_is_kept_and_the_repeat_reported(new_project, caplog):
    project = new_project()
    assert add_documents(project, [DOCUMENT, DOCUMENT | {"url": DOCUMENT["url"] + "#2", "text": "Later"}]) == 1
    project.build()
    assert [page.text for page in project.pages()] == ["Later"]
    assert "repeat an earlier URL" in caplog.text
