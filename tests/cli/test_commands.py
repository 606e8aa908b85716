import csv
import io
import json
import re
import signal
import subprocess
import sys
from contextlib import contextmanager, suppress
from urllib.error import HTTPError
from urllib.request import urlopen

import pyarrow.parquet
import pytest
from click.testing import CliRunner

from gleanery import cli
from tests.loopback import Site, html
from tests.projects import COMMAND, gleanery, make_project
from tests.services import wait_for


def call(*words):
    return CliRunner().invoke(cli.gleanery, [*map(str, words)], catch_exceptions=False)


@pytest.fixture(scope="module")
def engine(tmp_path_factory):
    pages = {
        "/": html("Home", "/sum", "/owl", "/gone"),
        "/sum": html("=SUM(A1)", text="A draft, with \x1b[2J a control code and <b>&lt;b&gt;</b> in it."),
        "/owl": html("Owls", text="Owls hunt at night. Größe: 中文"),
    }
    folder = tmp_path_factory.mktemp("engine")
    with Site(pages) as site:
        make_project(folder)
        for words in (["init", folder, "--seed", site.url], ["crawl", folder], ["build", folder]):
            done = call(*words)
            assert (done.exit_code, done.stdout) == (0, "")
    return folder, site.url


def test_search_prints_text_or_the_apis_reply(engine):
    folder, url = engine
    shown = call("search", folder, "draft").stdout
    assert f"{url}/sum" in shown and "<b>" in shown and "\x1b" not in shown
    reply = json.loads(call("search", folder, "owls", "--filter", "filetype:html", "--json").stdout)
    assert (reply["total"], reply["sponsored"]) == (1, [])
    assert "<mark>Owls</mark>" in reply["hits"][0]["snippet"]
    assert json.loads(call("search", folder, "-draft", "--json").stdout)["total"] == 2


def test_status_why_and_browse(engine):
    folder, url = engine
    status = json.loads(call("status", folder, "--json").stdout)
    assert (status["fetched"], status["searchable"], status["skipped"]) == (3, 3, {"HTTP 404": 1})
    assert "3 fetched, 1 HTTP 404" in call("status", folder).stdout
    assert call("why", folder, url + "/owl").stdout == f"{url}/owl\nSearchable.\n\nFound by way of\n  {url}/\n"
    assert "Not searchable: HTTP 404" in call("why", folder, url + "/gone").stdout
    assert json.loads(call("browse", folder, "--min", 1, "--json").stdout)["total"] == 3
    assert call("browse", folder, "--max", 0.5).stdout == ""


def test_the_three_exports_hold_the_same_pages(engine, tmp_path):
    folder, _ = engine
    lines = [json.loads(line) for line in call("export", folder).stdout.splitlines()]
    assert lines[0].keys() >= {"url", "title", "text", "site", "lang", "date", "relevance", "facets"}
    table = list(
        csv.DictReader(io.StringIO(call("export", folder, "--format", "csv").stdout_bytes.decode("utf-8-sig")))
    )
    assert [row["title"] for row in table] == ["Home", "Owls", "'=SUM(A1)"]
    call("export", folder, "--output", tmp_path / "pages.parquet")
    assert pyarrow.parquet.read_table(tmp_path / "pages.parquet")["text"].to_pylist() == [row["text"] for row in lines]


@pytest.mark.parametrize(
    ("words", "code", "cause"),
    [
        ("search {missing} owls", 2, "gleanery init"),
        ("init {missing} --seed htp://example.org", 2, "not a web address"),
        ("init {missing} --seeds {missing}.txt", 2, "Cannot read"),
        ("init {missing} --ontology {missing}.ttl", 2, "missing.ttl"),
        ("init {empty}/gleanery.toml", 2, "is a file"),
        ("run {missing}", 2, "--seed"),
        ("crawl {empty}", 2, "--seed"),
        ("crawl {engine} --delay nan", 2, "delay"),
        ("import {empty} {missing}", 2, "no file or folder"),
        ("import {empty} {empty}", 2, "Found no pages"),
        ("build {empty}", 1, "gleanery crawl"),
        ("search {empty} owls", 1, "gleanery build"),
        ("search {engine} owls --filter level", 2, "NAME:VALUE"),
        ("search {engine} owls --limit 5000", 2, "limit"),
        ("search {engine} owls --jsno", 2, "--jsno"),
        ("browse {engine} --topic art", 2, "no topic named"),
        ("export {engine} --output {missing}/pages.csv", 1, "missing"),
        ("rollback {engine}", 1, "no earlier snapshot"),
    ],
)
def test_bad_input_gets_one_message(engine, new_project, tmp_path, words, code, cause):
    places = {"missing": tmp_path / "missing", "empty": new_project().folder.root, "engine": engine[0]}
    done = call(*words.format(**places).split())
    assert (done.exit_code, done.stdout) == (code, "")
    assert cause in done.stderr
    assert not places["missing"].exists()


def test_help_loads_nothing_heavy():
    loaded = subprocess.check_output([sys.executable, "-c", "import sys, gleanery.cli; print(*sys.modules)"], text=True)
    assert not {"numpy", "aiohttp", "fastapi", "msgspec", "tqdm"} & set(loaded.split())


@contextmanager
def running(*words):
    """Gives a function that searches the command's server."""
    with subprocess.Popen([*COMMAND, *map(str, words), "--port", "0"], stderr=subprocess.PIPE, text=True) as process:
        url = next(found[1] for line in process.stderr if (found := re.match(r"Search at (\S+)", line)))

        def search(query):
            assert process.poll() is None
            with suppress(HTTPError), urlopen(f"{url}api/search?q={query}") as reply:
                return json.load(reply)
            return {"total": 0, "facets": {}}

        try:
            yield search
        finally:
            process.send_signal(signal.SIGINT)
            assert "Traceback" not in process.communicate(timeout=30)[1]


def test_run_serves_while_the_crawl_goes_on(site, tmp_path):
    site.pages = {"/": html("Home", "/late"), "/late": lambda request: request.server.closing.wait(50) or None}
    with running("run", tmp_path / "engine", "--seed", site.url, "--delay", 0) as search:
        wait_for(lambda: search("home")["total"])
    site.pages["/late"] = html("Late")
    with running("run", tmp_path / "engine", "--seed", site.url, "--delay", 0) as search:
        wait_for(lambda: search("late")["total"])
    assert site.asked.count("/") == 1


def test_run_says_why_and_fails_when_there_is_nothing_to_serve(site, tmp_path):
    site.pages["/taxes"] = html("Income tax", text="Taxpayers file a tax return with the revenue office.")
    for path, cause in (("/gone", "HTTP 404"), ("/taxes", "Nothing is on topic")):
        done = gleanery(
            "run", tmp_path / path[1:], "--topic", "birds", "--seed", site.url + path, "--delay", 0, "--port", 0
        )
        assert (done.returncode, cause in done.stderr, "Traceback" in done.stderr) == (1, True, False)


def test_the_demo_learns_its_filters():
    with running("demo") as search:
        wait_for(lambda: {"level", "medium", "topic"} <= search("")["facets"].keys())
        assert "past simple" in search("past+simple")["hits"][0]["title"].lower()
