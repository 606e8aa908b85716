import os
import re
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

from docs import reference
from gleanery.cli import gleanery
from gleanery.settings import file
from tests.services import wait_for

ROOT = Path(__file__).parent.parent
PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), ROOT / "benchmarks/README.md", ROOT / "training/README.md"]


def blocks(language, pages=PAGES):
    return [block for page in pages for block in re.findall(rf"(?s)```{language}\n(.*?)```", page.read_text())]


def command_lines():
    """From fenced blocks, indented blocks and code spans."""
    texts = [re.sub(r"(?s)```.*?```", "", page.read_text()).replace("\\\n", " ") for page in PAGES]
    fenced = [line for block in blocks("(?:sh|console)") for line in block.replace("\\\n", " ").splitlines()]
    indented = [line for text in texts for line in re.findall(r"(?m)^ {4}(\S.*)", text)]
    return fenced + indented + [span for text in texts for span in re.findall(r"`([^`]+)`", text)]


def test_the_references_are_current():
    assert {path: path.read_text() for path in reference.pages()} == reference.pages(), "run `make docs`"


def test_every_link_leads_somewhere_and_the_readme_lists_every_page():
    for page in PAGES:
        for target, heading in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
            path = page.parent / target if target else page
            assert path.exists(), f"{page.name} links to {target}"
            if heading:
                assert re.search(rf"(?im)^#+ {heading.replace('-', '[^a-z0-9]+')}$", path.read_text()), heading
    readme = (ROOT / "README.md").read_text()
    assert [page.name for page in ROOT.glob("docs/*.md") if f"docs/{page.name}" not in readme] == []


def test_every_example_of_settings_is_valid(tmp_path):
    for block in blocks("toml"):
        if not re.search(r"\[project|\[\[components|\[\[devices", block):
            (path := tmp_path / "gleanery.toml").write_text(block)
            assert file.load(path) != file.Settings(), block


def test_every_example_command_uses_real_options():
    calls = [found for line in command_lines() if (found := re.match(r"(?:\$ )?gleanery (\w+) ?([\w-]*)", line))]
    assert len(calls) > 50
    for call in calls:
        command = gleanery.commands[call[1]]
        command = command.commands[call[2]] if hasattr(command, "commands") else command
        known = {option for parameter in command.params for option in parameter.opts + parameter.secondary_opts}
        assert set(re.findall(r"(?<=[ \[])--[\w-]+", re.split(r" [#|] ", call.string)[0])) <= known, call.string


def test_every_script_that_is_named_exists():
    names = {name for line in command_lines() for name in re.findall(r"python -m (\w+\.[a-z_]+)", line)}
    assert len(names) > 15
    assert [name for name in names if not find_spec(name)] == []


def test_the_python_example_runs(tmp_path):
    [example] = blocks("python", [ROOT / "docs/python.md"])
    assert "past simple" in subprocess.check_output([sys.executable, "-c", example], cwd=tmp_path, text=True).lower()


def test_the_tutorial_works_word_for_word(tmp_path):
    tutorial = [ROOT / "docs/tutorial.md"]
    [sites] = blocks("python", tutorial)
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    with subprocess.Popen([sys.executable, "-c", sites], cwd=tmp_path, stdin=subprocess.PIPE) as web:
        wait_for(lambda: any(path.stat().st_size for path in tmp_path.glob("seeds.txt")))
        *_, searches, corrections = [
            subprocess.check_output(["sh", "-ec", step], cwd=tmp_path, env=environment, text=True)
            for step in blocks("sh", tutorial)
        ]
        web.communicate(b"\n")
    assert searches.startswith("The past simple")
    assert "/artworks/" in searches
    assert re.search(r"(?s)off topic.*The offside rule", corrections)
