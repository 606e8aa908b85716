import pytest

from gleanery.errors import UsageError
from gleanery.settings.seeds import check_seeds, read_seeds

SEEDS = ["https://example.org/", "https://example.net/a,b;c?x=1", "https://example.com/caf%C3%A9"]
TYPED = [*SEEDS[:2], "https://example.com/café"]
LINES = "\n".join(TYPED)
QUOTED = [f'"{url}"' for url in TYPED]


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (LINES, "utf-8"),
        (LINES + "\n", "utf-8-sig"),
        (LINES.replace("\n", "\r\n"), "utf-16"),
        (LINES.replace("\n", "\r"), "cp1252"),
        ("# mine\n\n" + LINES.replace("\n", "  \n\n  ") + " # the last\n", "utf-8"),
        ("URL\n" + "\n".join(QUOTED), "utf-8"),
        ("Sites to crawl;;\n;;\nName;URL;Weight\n" + "".join(f"St.Mary;{url};0,5\n" for url in QUOTED), "utf-8"),
        ("".join(f"{url}\tA note, with a comma\n" for url in TYPED), "utf-8"),
        ("".join(f"{url}\n" for url in TYPED * 2), "utf-8"),
    ],
)
def test_a_list_as_people_save_it_gives_the_same_seeds(tmp_path, caplog, text, encoding):
    (path := tmp_path / "seeds.csv").write_bytes(text.encode(encoding))
    assert read_seeds(path) == SEEDS
    assert not caplog.text


def test_bad_lines_are_reported_together_and_the_rest_are_used(tmp_path, caplog):
    (path := tmp_path / "seeds.txt").write_text(
        "example.org/docs\nhtp://example.org\ntwo words\nhttps://example.org/ok"
    )
    assert read_seeds(path) == ["https://example.org/docs", "https://example.org/ok"]
    assert "line 2 ('htp://example.org'), line 3 ('two words')" in caplog.text


def test_several_urls_on_a_line_are_all_taken(tmp_path):
    (path := tmp_path / "seeds.txt").write_text("https://example.org/, https://example.net/ https://example.com/")
    assert read_seeds(path) == ["https://example.org/", "https://example.net/", "https://example.com/"]


@pytest.mark.parametrize(
    ("content", "cause"),
    ids=["heading", "open quote", "binary"],
    argvalues=[
        (b"url\n", "no web address"),
        (b'"' + b"example.org\n" * 20_000, "quote"),
        (b"PK\x03\x04" + bytes(range(256)), "CSV"),
    ],
)
def test_a_file_without_seeds_names_the_cause(tmp_path, content, cause):
    (path := tmp_path / "seeds").write_bytes(content)
    with pytest.raises(UsageError, match=cause):
        read_seeds(path)


def test_a_password_in_a_seed_is_refused_and_not_repeated():
    with pytest.raises(UsageError, match=r"network\.headers") as error:
        check_seeds(["https://me:dummy@example.org/"])
    assert "dummy" not in str(error.value)
