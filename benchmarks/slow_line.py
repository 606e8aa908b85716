"""A TCP proxy on loopback that acts as a slow line, and counts what crosses it."""

import asyncio
import threading
from contextlib import suppress
from typing import Self
from urllib.parse import urlsplit

_PACKET_BYTES = 16_384


class SlowLine:
    """Each direction takes half the round trip, and all connections share its rate. Connecting is free."""

    def __init__(self, target: str, round_trip: float, bits_per_second: float) -> None:
        self.bytes = 0
        self._port, self._delay, self._rate = urlsplit(target).port, round_trip / 2, bits_per_second / 8
        self._busy_until = {"up": 0.0, "down": 0.0}
        self._ready = threading.Event()
        self._thread = threading.Thread(target=lambda: asyncio.run(self._serve()), daemon=True)

    def __enter__(self) -> Self:
        self._thread.start()
        self._ready.wait()
        return self

    def __exit__(self, *_: object) -> None:
        self._loop.call_soon_threadsafe(self._closing.set)
        self._thread.join()

    async def _serve(self) -> None:
        self._loop, self._closing = asyncio.get_running_loop(), asyncio.Event()
        server = await asyncio.start_server(self._connect, "127.0.0.1", 0)
        self.port = server.sockets[0].getsockname()[1]
        self.url = f"http://127.0.0.1:{self.port}"
        self._ready.set()
        await self._closing.wait()
        server.close()

    async def _connect(self, near_reader: asyncio.StreamReader, near_writer: asyncio.StreamWriter) -> None:
        with suppress(OSError, asyncio.CancelledError):
            far_reader, far_writer = await asyncio.open_connection("127.0.0.1", self._port)
            await asyncio.gather(
                self._carry("up", near_reader, far_writer), self._carry("down", far_reader, near_writer)
            )

    async def _carry(self, direction: str, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        def deliver(packet: bytes) -> None:
            if not writer.is_closing():
                writer.write(packet)

        with suppress(OSError):
            while packet := await reader.read(_PACKET_BYTES):
                self.bytes += len(packet)
                sent = max(self._busy_until[direction], self._loop.time()) + len(packet) / self._rate
                self._busy_until[direction] = sent
                self._loop.call_at(sent + self._delay, deliver, packet)
        self._loop.call_at(max(self._busy_until[direction], self._loop.time()) + 2 * self._delay, writer.close)
