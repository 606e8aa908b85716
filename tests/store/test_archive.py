import gzip
import io
import random
from datetime import datetime

import pytest
from fastwarc.warc import ArchiveIterator as FastIterator
from hypothesis import given, settings
from hypothesis import strategies as st
from warcio.archiveiterator import ArchiveIterator

from gleanery.errors import FormatError
from gleanery.records import Capture, Note
from gleanery.store import archive, warc
from gleanery.store.files import LocalStore
from tests.loopback import html

HEADERS = (("Content-Type", "text/html"),)


def capture(name, body=None, **fields):
    body = html(name).encode() if body is None else body
    return Capture(f"http://example.org/{name}", 1.7e9, 200, HEADERS, body, **fields)


def written(folder, records):
    file = archive.ArchiveFile(folder / "archive", LocalStore(folder))
    ends = []
    for record in records:
        file.append(warc.encode(record))
        ends.append(file.size)
    file.seal()
    return folder / file.source.name, ends


def read(path):
    return [record for member in warc.members(path.read_bytes()) for record in warc.read(member)]


def test_records_come_back_as_they_went_in(tmp_path):
    records = [
        capture("caf%C3%A9", via="http://example.org/", private=True),
        capture("empty", b""),
        capture("file", kind="resource"),
        capture("rendered", kind="conversion"),
        Capture("http://example.org/old", 1.7e9, 301, (("Location", "/größe"),), b""),
        Note("http://example.org/a", 1.7e9 + 0.25, "failed", "timed out\r\nafter 100% of 5 s"),
        Note("http://example.org/a", 1.7e9 + 1, "unchanged", repr(1.7e9)),
    ]
    assert read(written(tmp_path, records)[0]) == records


def test_other_tools_read_the_archive(tmp_path):
    path, ends = written(tmp_path, [capture("a", b"same"), capture("b", b"same")])
    with path.open("rb") as file:
        found = []
        for record in ArchiveIterator(file, check_digests="raise"):
            found.append((record.rec_headers, record.http_headers, record.content_stream().read()))
    assert [fields["WARC-Type"] for fields, _, _ in found] == ["warcinfo", "response", "response"]
    assert {fields.protocol for fields, _, _ in found} == {"WARC/1.1"}
    assert found[1][0]["WARC-Payload-Digest"] == found[2][0]["WARC-Payload-Digest"] is not None
    assert (found[1][1]["Content-Length"], found[1][2]) == ("4", b"same")
    assert gzip.decompress(path.read_bytes()[ends[0] : ends[1]]).startswith(b"WARC/1.1")
    assert sum(1 for _ in FastIterator(io.BytesIO(path.read_bytes()), verify_digests=True)) == 3


def test_cookies_are_never_stored(tmp_path):
    headers = (*HEADERS, ("Set-Cookie", "id=dummy"), ("X-Echo", "dummy"))
    public = gzip.decompress(warc.encode(Capture("http://example.org/", 1, 200, headers[:2], b"")))
    private = gzip.decompress(warc.encode(Capture("http://example.org/", 1, 200, headers, b"", private=True)))
    assert b"dummy" not in public + private


def test_a_flipped_bit_anywhere_costs_at_most_its_own_record(tmp_path):
    records = [capture(name) for name in "abc"]
    path, ends = written(tmp_path, records)
    data = path.read_bytes()
    for place in range(ends[0], ends[1]):
        members = list(warc.members(data[:place] + bytes([data[place] ^ 1 << place % 8]) + data[place + 1 :]))
        found = [record for member in members for record in warc.read(member)]
        damage = [(member.start, member.end) for member in members if not member.content]
        assert (found, damage) in ((records, []), (records[::2], [(ends[0], ends[1])]))


def test_replay_tools_are_sent_from_an_unchanged_page_to_its_capture(tmp_path):
    notes = [Note("http://example.org/a", 1.8e9, *event) for event in [("unchanged", repr(1.7e9)), ("failed", "why")]]
    with written(tmp_path, [capture("a"), *notes])[0].open("rb") as file:
        _, page, revisit, failure = (record.rec_headers for record in ArchiveIterator(file))
    assert (revisit["WARC-Type"], revisit["WARC-Refers-To-Target-URI"]) == ("revisit", page["WARC-Target-URI"])
    assert datetime.fromisoformat(revisit["WARC-Refers-To-Date"]) == datetime.fromisoformat(page["WARC-Date"])
    assert failure["Content-Type"] == "application/warc-fields"


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.lists(st.integers(0, 90_000), max_size=4), st.floats(0, 1), st.sampled_from([b"", b"\0" * 4096]))
def test_recovery_keeps_exactly_the_whole_records(tmp_path_factory, sizes, share, padding):
    folder = tmp_path_factory.mktemp("archive")
    records = [capture(str(n), random.Random(n).randbytes(size)) for n, size in enumerate(sizes)]
    path, ends = written(folder, records)
    data = path.read_bytes()
    torn = data[: round(len(data) * share)] + padding
    path.unlink()
    path.with_name(path.name + ".open").write_bytes(torn)

    archive.recover(path.parent, LocalStore(folder))

    found = [record for file in path.parent.iterdir() for record in read(file)]
    assert found == [record for record, end in zip(records, ends, strict=True) if torn[:end] == data[:end]]
    assert not list(folder.rglob("*.open"))


def test_a_later_format_is_refused(tmp_path):
    later = gzip.decompress(warc.file_header()).replace(b"Gleanery-Format: 1", b"Gleanery-Format: 2")
    (tmp_path / "later.warc").write_bytes(gzip.compress(later))
    with pytest.raises(FormatError, match="Upgrade"):
        read(tmp_path / "later.warc")
