"""The structured log has one JSON object a line, for each event, warning and error."""

import logging
import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import UTC, datetime
from logging.handlers import WatchedFileHandler

from msgspec import json

from gleanery import events
from gleanery.errors import UsageError
from gleanery.project import Project

_NAME = "json log"


@contextmanager
def json_log(project: Project) -> Iterator[None]:
    """Write it for as long as the block runs, if the settings ask for it and this process is not doing so already."""
    target = project.settings.serve.log_file
    if not target or any(handler.name == _NAME for handler in events.LOGGER.handlers):
        yield
        return
    try:
        handler = (
            logging.StreamHandler(sys.stdout)
            if target == "-"
            else WatchedFileHandler(project.folder.root / target, encoding="utf-8")
        )
    except OSError as error:
        raise UsageError(f"Cannot write the log {error.filename}: {error.strerror}. Correct serve.log_file.") from error
    handler.name, handler.formatter = _NAME, _AsJson()
    loggers = events.LOGGER, logging.getLogger("gleanery"), logging.getLogger("uvicorn.error")
    events.LOGGER.setLevel(logging.INFO)
    with closing(handler):
        for logger in loggers:
            logger.addHandler(handler)
        try:
            yield
        finally:
            for logger in loggers:
                logger.removeHandler(handler)


class _AsJson(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        line = {
            "time": datetime.fromtimestamp(record.created, UTC),
            "level": record.levelname.lower(),
            "event": record.getMessage(),
            **getattr(record, "values", {}),
        }
        if record.exc_info:
            line["traceback"] = self.formatException(record.exc_info)
        return json.encode(line).decode()
