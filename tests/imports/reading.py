"""Short ways to see what reached the archive without paying for a build."""

import json

from gleanery.records import Capture
from gleanery.store import warc


def archived(project):
    files = sorted(project.folder.archive.glob("*.warc.gz"))
    return [record for file in files for member in warc.members(file.read_bytes()) for record in warc.read(member)]


def bodies(project):
    """The body that is held for each URL."""
    held = {}
    for record in sorted(archived(project), key=lambda record: record.fetched_at):
        held[record.url] = record.body if isinstance(record, Capture) and record.status == 200 else None
    return {url: body for url, body in held.items() if body is not None}


def documents(project):
    return [json.loads(body) for body in bodies(project).values()]


def skipped(report):
    return {reason: each.names for reason, each in report.skipped.items()}
