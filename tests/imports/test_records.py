import csv
import datetime
import io
import json

import openpyxl
import pytest

from gleanery.errors import UsageError
from gleanery.imports.columns import UNSTATED, Spelling
from tests.imports.reading import archived, documents, skipped

A, B = "https://example.org/a", "https://example.org/b"
RECORDS = [
    {
        "url": A,
        "title": "Café, or “tea”",
        "text": "One\n# two",
        "date": "1830-11-25",
        "artist": "Turner",
        "price": 1234.5,
    },
    {"url": B, "title": "Hay", "text": "", "date": "2091-02-01", "artist": "Constable", "price": -3},
]
STORED = [
    {name: record[name] for name in ("url", "title", "text", "date")}
    | {"lang": "", "facets": {"artist": [record["artist"]], "price": [str(record["price"])]}}
    for record in RECORDS
]


def table(rows, separator=","):
    csv.writer(text := io.StringIO(), delimiter=separator).writerows(rows)
    return text.getvalue()


def rows(dates, prices, header=tuple(RECORDS[0])):
    changed = (
        record | {"date": day, "price": price} for record, day, price in zip(RECORDS, dates, prices, strict=True)
    )
    return [header, *(list(record.values()) for record in changed)]


def workbook(**sheets):
    book = openpyxl.Workbook()
    for name, lines in sheets.items():
        sheet = book.create_sheet(name)
        for line in lines:
            sheet.append(line)
    book.save(file := io.BytesIO())
    return file.getvalue()


@pytest.fixture
def project(new_project):
    return new_project(archive={"file_mib": 1e-6})


@pytest.fixture
def add(project, tmp_path):
    def add(name, content, spelling=UNSTATED):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return project.imports.add(tmp_path / name, spelling=spelling)[0]

    return add


SHOUTED = "\r\n\r\n".join(json.dumps({name.upper(): value for name, value in each.items()}) for each in RECORDS)
AMERICAN = rows(
    ["11/25/1830", "2/1/2091"], ["$1,234.50e+0", "($3.00)"], ["URL", "Title", "Text", "Date ", "Artist", "Price"]
)
GERMAN = [["Katalog, 2024"], [], *rows(["25.11.1830", "01.02.2091"], ["1.234,5 €", "−3"]), ["Total", "", "", "", "", 9]]
TYPED = rows(["25 Nov 1830", datetime.date(2091, 2, 1)], [1234.5, -3])
SAVED = {
    "a.jsonl": "\n".join(map(json.dumps, RECORDS)),
    "windows.JSONL": SHOUTED.encode("utf-16"),
    "array.json": json.dumps(RECORDS, indent=2).encode("utf-8-sig"),
    "american.csv": table(AMERICAN).encode("utf-8-sig"),
    "german.csv": table(GERMAN, ";").encode(),
    "unicode.tsv": table(TYPED, "\t").encode("utf-16"),
    "book.xlsx": workbook(notes=[["Read me"]], works=[[], *([None, *row] for row in TYPED)]),
}


@pytest.mark.parametrize("name", SAVED)
def test_records_read_the_same_however_they_were_saved(project, add, name):
    assert add(name, SAVED[name]).added == 2
    assert documents(project) == STORED


def test_every_field_is_kept(project):
    record = {
        "link": A,
        "name": "Kettle",
        "lang": "en-GB",
        "size": {"width": 1e-7, "tags": [{"id": 1}, {"id": 2}]},
        "inStock": True,
        "zip": "007",
        "missing": float("nan"),
        "facets": {"Level: CEFR": ["A1", None, "A1"]},
    }
    project.imports.add(record)
    [document] = documents(project)
    assert (document["title"], document["lang"]) == ("Kettle", "en")
    assert document["facets"] == {
        "Level  CEFR": ["A1"],
        "inStock": ["True"],
        "name": ["Kettle"],
        "size.tags.id": ["1", "2"],
        "size.width": ["0.0000001"],
        "zip": ["007"],
    }


@pytest.mark.parametrize(
    ("given", "day", "is_kept_as_given"),
    [
        ("2024-03-04T23:30:00-05:00", "2024-03-04", False),
        ("March 3rd, 1821", "1821-03-03", False),
        ("3. März 2021", "2021-03-03", False),
        ("2021年3月4日", "2021-03-04", False),
        (1_700_000_000_000, "2023-11-14", False),
        (1830, "1830-01-01", True),
        ("c.1830–5", "1830-01-01", True),
        ("1999-05", "1999-05-01", True),
        ("2023-02-30", "", True),
        ("undated", "", True),
    ],
)
def test_no_date_is_lost(project, given, day, is_kept_as_given):
    [report] = project.imports.add({"url": A, "title": "A", "date": given})
    [document] = documents(project)
    assert (document["date"], document["facets"]) == (day, {"dated": [str(given)]} if is_kept_as_given else {})
    assert (f"record 1: the date '{given}'" in "".join(report.remarks())) == is_kept_as_given


def test_what_could_be_read_two_ways_is_refused_until_the_owner_says(project, add):
    text = f"url;date;weight\n{A};01/02/2024;1.234\n{B};03/03/2024;5"
    with pytest.raises(UsageError, match=r"line 2: the weight '1.234' could be 1.234 or 1234"):
        add("a.csv", text)
    with pytest.raises(UsageError, match=r"line 2: the date '01/02/2024' could be day first or month first"):
        add("a.csv", text, Spelling(decimal_mark="comma"))
    add("a.csv", text, Spelling("comma", "day-first"))
    assert [(each["date"], *each["facets"]["weight"]) for each in documents(project)] == [
        ("2024-02-01", "1234"),
        ("2024-03-03", "5"),
    ]


def test_a_later_line_settles_the_order_of_dates(project, add):
    days = ["01/02/2024"] * 300 + ["25/11/2024"]
    lines = (json.dumps({"url": f"{A}/{number % 2}", "title": "A", "date": day}) for number, day in enumerate(days))
    report = add("a.jsonl", "\n".join(lines))
    assert {each["date"] for each in documents(project)} == {"2024-02-01", "2024-11-25"}
    assert report.summary() == "2 added, 299 skipped"
    assert "was read day first" in "".join(report.remarks())


def test_a_word_among_numbers_is_named(project, add):
    report = add("a.csv", f"url,price,size\n{A},12,n/a\n{B},ask,3\n{B}2,5,4")
    remarks = "\n".join(report.remarks())
    assert "line 3: the price 'ask' is not a plain number" in remarks
    assert "line 2: the size 'n/a' stands among numbers" in remarks
    assert [each["facets"] for each in documents(project)[:2]] == [{"price": ["12"]}, {"price": ["ask"], "size": ["3"]}]


def test_the_only_column_of_addresses_is_the_url_whatever_its_name(project, add):
    report = add("a.csv", f"From,{B}\nBook title,Author name,Type,Post URL\nHay,Ann,link,{A}")
    assert [(each["url"], each["title"]) for each in documents(project)] == [(A, "Hay")]
    assert "'post url' was taken for each record's URL" in "".join(report.remarks())
    with pytest.raises(UsageError, match="It could be 'page' or 'picture'"):
        add("a.csv", f"page,picture\n{A},{B}")


@pytest.mark.parametrize("gap", ["#DIV/0!", "#N/A", "n/a"])
def test_an_error_in_a_cell_is_named_and_leaves_its_column_numeric(project, add, gap):
    report = add("a.xlsx", workbook(works=[["url", "title", "price"], [A, "A", 1.125], [B, "B", gap]]))
    assert f"sheet 'works', row 3: the price '{gap}'" in "".join(report.remarks())
    assert [each["facets"] for each in documents(project)] == [{"price": ["1.125"]}, {}]


def test_a_value_with_separate_accents_is_the_same_value(project, add):
    add("a.csv", f"url,title,artist\n{A},Du\u0308rer,Du\u0308rer")
    assert [(each["title"], each["facets"]) for each in documents(project)] == [("Dürer", {"artist": ["Dürer"]})]


def test_rows_that_are_no_records_are_named(add):
    report = add("a.csv", f"url,title\n{A},A\nurl,title\n{B},B\nSource: our stock book,\n,Unlisted")
    [names] = skipped(report).values()
    assert [name.split(", ")[-1] for name in names] == [
        "line 3 (url)",
        "line 5 (Source: our stock book)",
        "line 6 (Unlisted)",
    ]


WRONG = [
    ("a.jsonl", b'{"url": "https://example.org/b", "text": "cut', "truncated|malformed"),
    ("a.jsonl", b'{"url": "https://example.org/b", "price": NaN}', "at 'NaN"),
    ("a.jsonl", b'{"title": "No address"}', "url"),
    ("a.jsonl", b'{"url": "two words", "text": ""}', "not a web address"),
    ("a.jsonl", b'{"url": "https://example.org/b"}', "neither a title nor a text"),
    ("a.jsonl", b'{"url": "https://example.org/b", "text": "caf\xe9"}', "UTF-8"),
    ("a.jsonl", b'{"url": "https://example.org/b", "text": "a", "date": "11/25/23"}', "any century"),
    ("a.jsonl", b'{"url": ' + b"[" * 100_000, "recursion"),
    ("a.jsonl", b'{"url": "https://example.org/b", "a": ' + b"[" * 20 + b"]" * 20 + b"}", "nested"),
    ("a.csv", b'https://example.org/b,"never closed\nhttps://example.org/c,C', "quote"),
    ("a.csv", b"https://example.org/b,Hay,straw", "more cells"),
]


@pytest.mark.parametrize(("name", "line", "cause"), WRONG, ids=range(len(WRONG)))
def test_a_wrong_line_is_named_and_nothing_is_imported(project, add, name, line, cause):
    good = f"url,title\n{A},A\n" if name == "a.csv" else f"\n{json.dumps(RECORDS[0])}\n"
    with pytest.raises(UsageError, match=f"line 3: .*({cause})"):
        add(name, good.encode() + line)
    assert not archived(project)
    assert not list(project.folder.archive.rglob("*.open"))


@pytest.mark.parametrize(
    ("name", "cause"),
    [("a.csv", "needs a header with a column named url"), ("a.xls", "locked, broken"), ("a.png", "not read")],
)
def test_a_file_with_no_records_says_why(add, name, cause):
    with pytest.raises(UsageError, match=cause):
        add(name, "title,artist\nHay,Constable")


def test_a_blank_document_is_noted_and_does_not_refuse_the_others(new_project):
    blank, full = (
        {"url": "https://example.org/a", "title": "", "text": ""},
        {"url": "https://example.org/b", "title": "B"},
    )
    [report] = new_project().imports.add([blank, full])
    assert (report.added, list(report.remarks())) == (2, ["record 1 is blank, so no search will find it."])
