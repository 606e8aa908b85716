import gzip
import io
import random
import shutil
import subprocess
import sys
import time
import zipfile
import zlib

import brotli
import pytest
from warcio import StatusAndHeaders, WARCWriter

from gleanery.errors import UsageError
from gleanery.records import Capture
from gleanery.store import warc
from tests.imports.reading import archived, bodies, skipped
from tests.loopback import Reply, html, prose, redirect
from tests.projects import harvest, paths

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

SITE = "https://example.org"
PAGE = html("Kept", text=prose("kept", 3000)).encode()


def record(path, body=PAGE, http=(), kind="response", status="200 OK", date="2020-01-01T00:00:00Z", **fields):
    """One uncompressed record, as warcio writes it."""
    writer = WARCWriter(output := io.BytesIO(), gzip=False)
    headers = StatusAndHeaders(status, list({"Content-Type": "text/html", **dict(http)}.items()), protocol="HTTP/1.1")
    fields = {"WARC-Date": date, **{name.replace("_", "-"): value for name, value in fields.items()}}
    writer.write_record(
        writer.create_warc_record(
            SITE + path, kind, io.BytesIO(body), len(body), warc_headers_dict=fields, http_headers=headers
        )
    )
    return output.getvalue()


def revisit(path, digest, date="2021-01-01T00:00:00Z"):
    return record(path, b"", kind="revisit", date=date, WARC_Payload_Digest=digest)


def chunked(body):
    pieces = [body[at : at + 1000] for at in range(0, len(body), 1000)]
    return b"".join(b"%x;note\r\n%s\r\n" % (len(piece), piece) for piece in [*pieces, b""])


@pytest.fixture
def project(new_project):
    return new_project()


@pytest.fixture
def add(project, tmp_path):
    def add(*records, name="crawl.warc"):
        (tmp_path / name).write_bytes(b"".join(records))
        return project.imports.add(tmp_path / name)[0]

    return add


def test_a_body_is_read_whether_or_not_its_coding_headers_are_true(project, add):
    coded = {"gzip": gzip.compress, "x-gzip": gzip.compress, "br": brotli.compress, "zstd": zstd.compress}
    coded |= {"deflate": zlib.compress, "Deflate": lambda body: zlib.compress(body, wbits=-15)}
    coded |= {"none": bytes, "utf-8": bytes, "gzip, br": lambda body: brotli.compress(gzip.compress(body))}
    cases = [
        (body, {"Content-Encoding": coding, **transfer})
        for coding, encode in coded.items()
        for transfer in ({}, {"Transfer-Encoding": "chunked"})
        for body in (PAGE, encode(PAGE), *[chunked(encode(PAGE))] * bool(transfer))
    ]
    report = add(*(record(f"/{number}", body, http) for number, (body, http) in enumerate(cases)))
    assert (report.added, report.skipped) == (len(cases), {})
    assert set(bodies(project).values()) == {PAGE}


def test_a_truncated_page_is_read_but_replaces_no_whole_one(project, add):
    half = gzip.compress(PAGE)[:5000]
    cut = {"http": {"Content-Encoding": "gzip"}, "WARC_Truncated": "length", "date": "2022-01-01T00:00:00Z"}
    report = add(record("/whole"), record("/whole", half, **cut), record("/cut", half, **cut))
    held = bodies(project)
    assert held[f"{SITE}/whole"] == PAGE
    assert 5000 < len(held[f"{SITE}/cut"]) < len(PAGE) and PAGE.startswith(held[f"{SITE}/cut"])
    assert [remark for remark in report.remarks() if "/cut was cut short" in remark]


def test_a_revisit_gets_the_body_of_its_original_from_any_file_or_import(project, add):
    first, second = html("First").encode(), html("Second").encode()
    add(
        revisit("/early", "sha1:ONE"),
        record("/a", first, WARC_Payload_Digest="sha1:ONE"),
        record("/a", second, date="2020-06-01T00:00:00Z"),
    )
    report = add(revisit("/a", "sha1:ONE"), revisit("/lost", "sha1:TWO"), name="later.warc")
    assert bodies(project) == {f"{SITE}/a": first, f"{SITE}/early": first}
    assert list(skipped(report).values()) == [[f"{SITE}/lost"]]


def test_what_is_no_page_is_counted_with_its_reason(new_project, tmp_path):
    project = new_project(network={"max_page_mib": 1})
    bomb = gzip.compress(b"<html>" + b" " * (50 << 20), 1)
    records = [
        record("/", date="2999-01-01T00:00:00Z"),
        record("/robots.txt", b"User-agent: *", {"Content-Type": "text/plain"}),
        record("/style.css", b"p {}", {"Content-Type": "text/css"}),
        record("/gone", status="404 Not Found"),
        record("/bomb", bomb, {"Content-Encoding": "gzip"}),
        record("/large", PAGE * 100),
        record("/part", WARC_Segment_Number="1"),
    ]
    (tmp_path / "a.warc").write_bytes(b"".join(records))
    [report] = project.imports.add(tmp_path / "a.warc")
    assert {reason: each.count for reason, each in report.skipped.items()} == {
        "robots.txt is no page": 1,
        "not a page": 1,
        "HTTP 404": 1,
        "larger than network.max_page_mib": 2,
        "split over several records": 1,
    }
    assert list(bodies(project)) == [f"{SITE}/"]
    assert archived(project)[0].fetched_at <= time.time()


@pytest.mark.parametrize("name", ["a.warc.gz", "whole.warc.gz", "a.warc.zst", "dictionary.warc.zst", "A.WACZ"])
def test_every_packaging_gives_the_same_pages(project, add, name):
    records = [record(f"/{number}", html(f"Page {number}").encode()) for number in range(40)]
    members = b"".join(map(gzip.compress, records))
    with zipfile.ZipFile(package := io.BytesIO(), "w") as zipped:
        zipped.writestr("archive/data.warc.gz", members)
        zipped.writestr("datapackage.json", "{}")
    shared = zstd.train_dict(records, 1000)
    frame = b"\x5d\x2a\x4d\x18" + len(shared.dict_content).to_bytes(4, "little") + shared.dict_content
    content = {
        "a.warc.gz": members,
        "whole.warc.gz": gzip.compress(b"".join(records)),
        "a.warc.zst": b"".join(map(zstd.compress, records)),
        "dictionary.warc.zst": frame + b"".join(zstd.compress(each, zstd_dict=shared) for each in records),
        "A.WACZ": package.getvalue(),
    }[name]
    assert add(content, name=name).summary() == "40 added"
    assert bodies(project)[f"{SITE}/39"] == html("Page 39").encode()
    assert add(content, name=name).summary() == "40 unchanged"
    assert len(archived(project)) == 40


def test_damage_costs_only_its_own_record_and_is_reported(new_project, tmp_path):
    pages = {f"{SITE}/{n}": html(f"Page {n}", text=prose(n, 20 + 30_000 * (n == 2))).encode() for n in range(5)}
    whole = b"".join(gzip.compress(record(url.removeprefix(SITE), body)) for url, body in pages.items())
    dice = random.Random(0)
    for place in [0, 1, len(whole) - 6, *dice.sample(range(len(whole)), 6), *dice.sample(range(900), 6)]:
        damaged = bytearray(whole)
        damaged[place] ^= 0x10
        (tmp_path / "a.warc.gz").write_bytes(damaged)
        [report] = (project := new_project()).imports.add(tmp_path / "a.warc.gz")
        assert bodies(project).items() <= pages.items()
        assert (report.added, list(report.skipped)) in ((4, ["damaged"]), (5, [])), place


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_a_file_that_was_cut_short_says_so(project, add, pack):
    for length in (70, 2000):
        report = add(pack(record("/a")), pack(record("/b"))[:length])
        assert (list(bodies(project)), list(report.skipped)) == ([f"{SITE}/a"], ["damaged"])


def test_a_file_that_is_no_warc_is_refused(add):
    for name in ("a.warc", "a.wacz"):
        with pytest.raises(UsageError, match=r"Found no pages[\s\S]*damaged"):
            add(b"hello", name=name)


def test_a_private_page_stays_private(project, add):
    add(warc.file_header(), warc.encode(Capture(f"{SITE}/a", 1, 200, (), PAGE, private=True)), name="ours.warc.gz")
    assert archived(project)[0].private
    assert not any(
        path.stat().st_mode & 0o077 for path in (project.folder.archive, *project.folder.archive.glob("*.gz"))
    )


def test_an_older_crawl_replaces_no_newer_one(project, add):
    add(record("/a", date="2022-01-01T00:00:00Z"))
    report = add(record("/a", html("Old").encode()), record("/b"))
    assert bodies(project)[f"{SITE}/a"] == PAGE
    assert report.summary() == "1 added, 1 skipped"


@pytest.mark.skipif(not shutil.which("wget"), reason="needs wget")
def test_the_crawls_of_wget_and_of_another_project_become_searchable(site, new_project, tmp_path):
    def wget(name, *options):
        command = ["wget", "-qr", "--no-proxy", "--no-config", f"--warc-file={name}", *options, site.url]
        subprocess.run(command, cwd=tmp_path, timeout=60, check=False)

    site.pages["/"] = html("Home", "/packed", "/old", "/missing")
    site.pages["/packed"] = Reply(gzip.compress(html("Packed").encode()), headers={"Content-Encoding": "gzip"})
    site.pages |= {"/old": redirect("/new"), "/new": html("New"), "/robots.txt": Reply("# hello", type="text/plain")}
    wget("first", "--warc-cdx")
    wget("second", "--warc-dedup=first.cdx")
    assert b"WARC-Type: revisit" in gzip.decompress((tmp_path / "second.warc.gz").read_bytes())
    project = new_project()
    assert project.imports.add(tmp_path / "first.warc.gz")[0].added == 3
    assert project.imports.add(tmp_path / "second.warc.gz")[0].unchanged == 3

    site.pages = {"/crawled": html("Crawled")}
    harvest(crawled := new_project(f"{site.url}/crawled"))
    project.imports.add(crawled.folder.archive)
    project.build()
    assert paths(project) == {"/", "/packed", "/new", "/crawled"}
