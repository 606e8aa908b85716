"""An engine that has an operator gets the console, monitoring and the API for documents added to its search.

Edges and shards have applications of their own, and so have none of these.
"""

import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from multiprocessing.managers import BaseManager
from typing import cast

from fastapi import FastAPI

from gleanery.project import Project
from gleanery.project.daemon.daemon import Daemon
from gleanery.web import documents, monitor
from gleanery.web.app import OpenApp
from gleanery.web.console import app as console
from gleanery.web.json_log import json_log


@contextmanager
def operated(
    open_search: OpenApp, project: Project, host: str, workers: int, daemon: Daemon | None
) -> Iterator[OpenApp]:
    """With no `daemon`, a paused one waits for the console and for imports."""
    with suppress(OSError):  # the folder may be read-only
        project.token("metrics")
    with ExitStack() as stack:
        stack.enter_context(json_log(project))
        if daemon is None:
            daemon = project.keeper()
            daemon.pause()
            stack.enter_context(daemon.in_background())
        yield partial(_open_app, open_search, daemon if workers == 1 else _shared(daemon), host)


def _open_app(open_search: OpenApp, daemon: Daemon, host: str, loopback_host: str | None) -> FastAPI:
    app = open_search(loopback_host)
    searcher = app.state.searcher
    app.state.project = Project(searcher.folder.root, searcher)
    console.attach(app, daemon, host)
    monitor.attach(app)
    app.include_router(documents.router)
    return app


def _shared(daemon: Daemon) -> Daemon:
    """Give a proxy that can be sent to worker processes. Its calls reach the one daemon, in this process."""

    class Manager(BaseManager):
        pass

    Manager.register("daemon", lambda: daemon, exposed=["state", "pause", "resume", "publish"])
    server = Manager().get_server()
    threading.Thread(target=server.serve_forever, daemon=True).start()
    client = Manager(server.address)
    client.connect()
    return cast(Daemon, client.daemon())  # type: ignore[attr-defined]
