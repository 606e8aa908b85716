import pytest

from gleanery.errors import UsageError
from gleanery.settings.query_log import read_searches


@pytest.mark.parametrize(
    ("text", "searches"),
    [
        ('"past simple"\r\n\r\nverbs, irregular\r\nc#\r\nc#\r\n', {'"past simple"': 1, "verbs, irregular": 1, "c#": 2}),
        ("Query\nverbs\nnouns\n", {"verbs": 1, "nouns": 1}),
        (
            "Last month;;\nDate;Search term;Count\nMay;verbs;1.200\nMay;nouns;3\nTotal;;1203",
            {"verbs": 1200, "nouns": 3},
        ),
    ],
)
def test_lists_and_tables(tmp_path, text, searches):
    (path := tmp_path / "log.csv").write_text(text)
    assert read_searches(path) == searches


@pytest.mark.parametrize(
    ("text", "message"),
    [("\n\n", "no search"), ("verbs\t3\nnouns\t4\n", "heading `query`"), ("query,count\nverbs,many\n", "Line 2")],
)
def test_doubtful_files_are_refused(tmp_path, text, message):
    (path := tmp_path / "log.csv").write_text(text)
    with pytest.raises(UsageError, match=message):
        read_searches(path)
