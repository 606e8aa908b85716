"""Fill a project's archive as a crawl would, with no server and no worker process."""

import time

from gleanery.parse.recorder import Recorder
from gleanery.project.indexer import Indexer
from gleanery.records import Capture, Note
from gleanery.store import warc
from tests.loopback import Reply, html

SITE = "https://example.org"


def pages(count, **options):
    return {f"/p{number}": html(f"Page {number}", **options) for number in range(count)}


def crawled(project, replies, *, site=SITE, at=None, **fields):
    """`replies` maps a request target to markup, a `Reply`, or the event of a note, such as ("unchanged",)."""
    cache = Indexer(project.folder, project.settings).parse_cache()
    records = [_record(site + target, at or time.time(), reply, fields) for target, reply in replies.items()]
    recorder = Recorder(project.folder.archive, cache)
    for record, result in zip(records, cache.parse_config.parser()(records), strict=True):
        recorder.add(warc.encode(record), result)
    recorder.seal()


def as_if_large(monkeypatch):
    """Take the ways of a large build: columns in files, a report in parts, and more partitions than receivers."""
    monkeypatch.setattr("gleanery.store.spill._LARGE_BYTES", 50)
    monkeypatch.setattr("gleanery.indexer.shared._WORTH_A_FILE", 50)
    monkeypatch.setattr("gleanery.indexer.report_files.PART_VERDICTS", 20)
    monkeypatch.setattr("gleanery.indexer.authority.MOST_SHARES", 3)
    monkeypatch.setattr("gleanery.index.arrays._KEYS_AT_ONCE", 7)


def flip(path, share=0.5):
    data = bytearray(path.read_bytes())
    data[int(len(data) * share)] ^= 4
    path.write_bytes(data)


def _record(url, at, reply, fields):
    if isinstance(reply, tuple):
        return Note(url, at, *reply)
    reply = reply if isinstance(reply, Reply) else Reply(reply)
    headers = (("Content-Type", reply.type), *reply.headers.items())
    return Capture(url, at, reply.status, headers, reply.body.encode() if reply.body else b"", **fields)
