"""These are the failures that a person can put right. Each message names the thing, the problem and the next step."""


class GleaneryError(Exception):
    """The work could not be done."""


class UsageError(GleaneryError):
    """An argument, setting or input file is wrong."""


class QueryError(UsageError):
    """A search goes past a limit."""


class FormatError(GleaneryError):
    """Stored data was written in a format that this release does not read."""


class OriginError(GleaneryError):
    """An edge did not get what it asked of its origin."""


class NoSnapshotError(GleaneryError):
    """Nothing has been built yet."""


class NothingToIndexError(GleaneryError):
    """A build found no page that could be searchable."""
