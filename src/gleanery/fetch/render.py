"""Run a page's scripts in Chromium. The browser has no network of its own: each request is handed back to us."""

import asyncio
import logging
import os
import shutil
import time
from collections.abc import Awaitable, Callable
from contextlib import AsyncExitStack, suppress
from weakref import WeakValueDictionary

from msgspec.structs import replace
from playwright.async_api import Browser, Error, Route, async_playwright

from gleanery import urls
from gleanery.records import Capture

log = logging.getLogger(__name__)

Load = Callable[[str], Awaitable[Capture | None]]
"""Fetches a script or its data under the crawl's rules; None refuses it."""

MAX_REQUESTS = 50
_PAGES_AT_ONCE = 4
"""A page mostly waits, for its hosts' turns and then for half a second of quiet."""
_SCRIPT_BYTES = 64 << 20
_SCRIPT_SECONDS = 600
_NEEDED = frozenset({"script", "xhr", "fetch"})
_NO_NETWORK = [
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-quic",
]


class _Scripts:
    """A site's pages share their scripts, and each request costs the site a turn. So scripts are kept for a while."""

    def __init__(self) -> None:
        self._kept: dict[tuple[str, str], Capture] = {}
        self._fetching = WeakValueDictionary[tuple[str, str], asyncio.Lock]()
        self._size = 0

    async def get(self, page_url: str, url: str, load: Load) -> Capture | None:
        """Each origin has its own copies, as it may be allowed what another is not."""
        key = urls.origin(page_url), url
        async with self._fetching.setdefault(key, asyncio.Lock()):
            self._drop_oldest()
            if (script := self._kept.get(key)) is None and (script := await load(url)) and script.status == 200:
                self._kept[key] = script
                self._size += len(script.body)
            return script

    def _drop_oldest(self) -> None:
        while key := next(iter(self._kept), None):
            if self._size <= _SCRIPT_BYTES and time.time() - self._kept[key].fetched_at < _SCRIPT_SECONDS:
                return
            self._size -= len(self._kept.pop(key).body)


class Renderer:
    """Starts the browser at the first page that needs it."""

    def __init__(self, user_agent: str, timeout: float) -> None:
        self._user_agent = user_agent
        self._timeout = timeout
        self._browser: Browser | None = None
        self._cannot_start = False
        self._cleanup = AsyncExitStack()
        self._launching, self._tabs = asyncio.Lock(), asyncio.Semaphore(_PAGES_AT_ONCE)
        self._scripts = _Scripts()

    async def render(self, capture: Capture, load: Load) -> Capture | None:
        """The page once its scripts have settled, or None if they never do."""
        async with self._tabs:
            async with self._launching:
                if not (self._cannot_start or (self._browser and self._browser.is_connected())):
                    self._browser = await self._launch()
            if self._browser is None:
                return None
            with suppress(Error, TimeoutError):
                html = await self._run_scripts(self._browser, capture, load)
                others = tuple(header for header in capture.headers if header[0].lower() != "content-type")
                headers = (("Content-Type", "text/html; charset=utf-8"), *others)
                body = html.encode(errors="replace")
                return replace(capture, kind="conversion", fetched_at=time.time(), headers=headers, body=body)
        return None

    async def close(self) -> None:
        await self._cleanup.aclose()

    async def _run_scripts(self, browser: Browser, capture: Capture, load: Load) -> str:
        requests = 0

        async def answer(route: Route) -> None:
            nonlocal requests
            requests += 1
            request, reply = route.request, None
            if requests == 1:
                reply = capture
            elif requests <= MAX_REQUESTS and request.method == "GET" and request.resource_type in _NEEDED:
                is_script = request.resource_type == "script"
                reply = await (self._scripts.get(capture.url, request.url, load) if is_script else load(request.url))
            with suppress(Error):  # the page may have closed meanwhile
                if reply is None:
                    await route.abort()
                else:
                    await route.fulfill(status=reply.status, headers=dict(reply.headers), body=reply.body)

        async with await browser.new_context(user_agent=self._user_agent, service_workers="block") as context:
            await context.route("**/*", answer)
            await context.route_web_socket("**/*", lambda socket: socket.close())
            async with asyncio.timeout(self._timeout):
                page = await context.new_page()
                await page.goto(capture.url, wait_until="networkidle", timeout=0)
                return await page.content()

    async def _launch(self) -> Browser | None:
        playwright = await self._cleanup.enter_async_context(async_playwright())
        is_root = hasattr(os, "geteuid") and os.geteuid() == 0  # Chromium's sandbox does not start as root
        try:
            browser = await playwright.chromium.launch(
                executable_path=shutil.which("chromium"), chromium_sandbox=not is_root, args=_NO_NETWORK
            )
        except Error as error:
            self._cannot_start = True
            log.warning(
                "Chromium did not start (%s), so pages that need scripts stay empty. "
                "Put chromium on the PATH, or set crawl.render = false.",
                error.message.splitlines()[0],
            )
            return None
        return await self._cleanup.enter_async_context(browser)
