import socket
from contextlib import ExitStack, suppress

import pytest

from gleanery.web import connections


@pytest.fixture
def connect(stocked, serve):
    client = serve(stocked)
    with ExitStack() as stack:
        yield lambda: stack.enter_context(socket.create_connection((client.base_url.host, client.base_url.port), 60))


def rest_of(connection):
    """What the server sends before it hangs up."""
    received = b""
    with suppress(ConnectionError):
        while chunk := connection.recv(65536):
            received += chunk
    return received


@pytest.mark.parametrize("sent", [b"", b"GET / HTTP/1.1\r\nHost: loc", b"GET /healthz HTTP/1.1\r\n\r\nGET /"])
def test_a_request_that_never_comes_is_not_waited_for(connect, monkeypatch, sent):
    monkeypatch.setattr(connections, "HEADER_SECONDS", 0.3)
    (silent := connect()).sendall(sent)

    assert rest_of(silent).count(b"HTTP/1.1") <= sent.count(b"\r\n\r\n")


def test_a_full_server_drops_the_longest_silent_to_answer_a_visitor(connect, monkeypatch):
    monkeypatch.setattr(connections, "HEADER_SECONDS", 600)
    monkeypatch.setattr(connections, "connection_limit", lambda: 5)
    first, *_, visitor = [connect() for _ in range(12)]
    visitor.sendall(b"GET /api/search?q=zebra HTTP/1.1\r\nConnection: close\r\n\r\n")

    assert b'"total":1' in rest_of(visitor)
    assert rest_of(first) == b""


def test_endless_headers_are_cut_off(connect, monkeypatch):
    monkeypatch.setattr(connections, "HEADER_SECONDS", 600)
    (talker := connect()).sendall(b"GET / HTTP/1.1\r\nCookie: " + b"x" * connections.MAX_HEADER_BYTES)

    assert b"headers are at most" in rest_of(talker)
