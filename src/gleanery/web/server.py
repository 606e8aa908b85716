"""The web application is run on a port here, by uvicorn."""

import errno
import socket
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import partial
from ipaddress import ip_address
from pathlib import Path
from threading import Thread

import uvicorn
from fastapi import FastAPI
from uvicorn.supervisors import Multiprocess

from gleanery.errors import GleaneryError, UsageError
from gleanery.index.layout import Share
from gleanery.project import Project
from gleanery.project.daemon.daemon import Daemon
from gleanery.project.searcher import Searcher
from gleanery.store.folder import Folder
from gleanery.web.app import OpenApp, create_app
from gleanery.web.connections import LimitedConnection
from gleanery.web.operated import operated
from gleanery.web.shards import create_shard_app

_GRACE_SECONDS = 3
_WORKER_PATIENCE_SECONDS = 60  # on a busy machine, one that is still starting would be killed again and again


def serve(
    folder: Path,
    host: str = "127.0.0.1",
    port: int = 8000,
    workers: int = 1,
    on_ready: Callable[[str], object] | None = None,
    share: Share | None = None,
) -> None:
    """Serve the project in `folder` until interrupted, in `workers` processes that share one port.

    `on_ready` gets the page's URL as soon as the port is ours. Port 0 picks a free one.
    Given a `share`, it serves only that shard, to a front server.
    """
    with (
        _opener(folder, host, workers, share=share) as open_app,
        _bound(open_app, host, port, workers) as (config, listener, url),
    ):
        if on_ready:
            on_ready(url)
        if workers == 1:
            uvicorn.Server(config).run([listener])
        else:
            Multiprocess(config, [listener]).run()


@contextmanager
def in_background(
    folder: Path, host: str = "127.0.0.1", port: int = 8000, daemon: Daemon | None = None
) -> Iterator[str]:
    """The console steers `daemon`, which the caller runs, or else a paused one of its own."""
    with _opener(folder, host, daemon=daemon) as open_app, running(open_app, host, port) as url:
        yield url


@contextmanager
def running(open_app: OpenApp, host: str = "127.0.0.1", port: int = 8000) -> Iterator[str]:
    """Serve from a thread for as long as the block runs. Gives the page's URL."""
    with _bound(open_app, host, port, workers=1) as (config, listener, url):
        server = uvicorn.Server(config)
        thread = Thread(target=server.run, args=[[listener]], daemon=True)
        thread.start()
        try:
            yield url
        finally:
            server.should_exit = True
            thread.join()


@contextmanager
def _bound(
    open_app: OpenApp, host: str, port: int, workers: int
) -> Iterator[tuple[uvicorn.Config, socket.socket, str]]:
    with _listen(host, port) as listener:
        address, port = listener.getsockname()[:2]
        config = uvicorn.Config(
            partial(open_app, host if _is_loopback(address) else None),
            factory=True,
            workers=workers,
            http=LimitedConnection,
            ws="none",
            proxy_headers=False,  # the gate reads them, from the proxies that the settings trust
            log_level="warning",
            access_log=False,
            server_header=False,
            timeout_graceful_shutdown=_GRACE_SECONDS,
            timeout_worker_healthcheck=_WORKER_PATIENCE_SECONDS,
        )
        yield config, listener, f"http://[{host}]:{port}/" if ":" in host else f"http://{host}:{port}/"


def _opener(
    folder: Path, host: str, workers: int = 1, daemon: Daemon | None = None, share: Share | None = None
) -> AbstractContextManager[OpenApp]:
    # A wrong folder or setting should stop us here, with its message, and not each worker with a traceback.
    project = Project(folder)
    if share:
        return nullcontext(partial(create_shard_app, folder, share))
    if project.settings.edge.origin:
        return nullcontext(partial(_open_app, folder))
    return operated(partial(_open_app, folder), project, host, workers, daemon)


def _open_app(folder: Path, loopback_host: str | None) -> FastAPI:
    return create_app(Searcher(Folder(folder), is_front=True), loopback_host)


def _is_loopback(address: str) -> bool:
    return ip_address(address).is_loopback


def _listen(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OverflowError:
        raise UsageError(f"{port} is not a port. Give --port a number up to 65535.") from None
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise GleaneryError(
                f"Port {port} on {host} is taken. Stop the program that uses it, or choose another with --port."
            ) from None
        raise GleaneryError(f"Cannot listen on {host}:{port}: {error.strerror}. Check --host and --port.") from None
