"""Which URLs the crawl may fetch, judged by the URL alone."""

import re
from collections import Counter
from collections.abc import Iterable

from gleanery import urls
from gleanery.crawl.options import CrawlOptions
from gleanery.records import Rejection

OUT_OF_SCOPE = Rejection("out of scope", "not on a seed's host")
_NOT_A_PAGE = re.compile(
    r"\.(jpe?g|png|gif|webp|avif|svg|ico|bmp|tiff?|mp[34]|m4[av]|ogg|flac|wav|webm|mkv|avi|mov|woff2?|ttf"
    r"|zip|[tx]?gz|xz|bz2|zst|7z|rar|exe|msi|dmg|iso|deb|rpm|apk|whl)$",
    re.IGNORECASE,
)
_SIGN_OUT = re.compile(r"[/?&=_.](?:log|sign)[-_]?o(?:ut|ff)(?![\w-])", re.IGNORECASE)


class Scope:
    def __init__(self, options: CrawlOptions, seeds: Iterable[str], signed_in: Iterable[str] = ()) -> None:
        """`signed_in` holds the origins that are sent credentials."""
        self._signed_in = tuple(filter(None, map(urls.normalise, signed_in)))
        self._options = options
        self._hosts = {www + urls.host(seed).removeprefix("www.") for seed in seeds for www in ("", "www.")}
        self.reach = None if options.scope == "web" else sorted(self._hosts)
        """The only hosts that may be crawled, if there is such a limit."""
        self._include = urls.Prefixes(options.include)
        self._exclude = urls.Prefixes(options.exclude)

    def is_seed_site(self, url: str) -> bool:
        return urls.host(url) in self._hosts

    def reaches(self, url: str) -> bool:
        """A quick first test. Links that fail it are a third of all, and are not even recorded."""
        return self.reach is None or urls.host(url) in self._hosts

    def refusal(self, url: str, *, any_path: bool = False) -> Rejection | None:
        """`any_path` is for seeds and sitemaps, which lead into the included part from outside it."""
        if not self.reaches(url):
            return OUT_OF_SCOPE
        if self._exclude.match(url):
            return Rejection("excluded", "by crawl.exclude")
        if any_path:
            return None
        if url.startswith(self._signed_in) and _SIGN_OUT.search(urls.target(url)):
            return Rejection("sign-out link", "it would end the session in network.headers")
        if self._options.include and not self._include.match(url):
            return Rejection(OUT_OF_SCOPE.reason, "not under crawl.include")
        return self._odd_shape(url)

    def _odd_shape(self, url: str) -> Rejection | None:
        options = self._options
        if len(url) > options.max_url_length:
            return Rejection("trap", f"the URL is over {options.max_url_length} characters long")
        path, _, query = urls.target(url).partition("?")
        segments = path.removesuffix("/").split("/")[1:]
        if len(segments) > options.max_segments:
            return Rejection("trap", f"the path has over {options.max_segments} segments")
        if len(segments) > options.max_repeats:
            [(segment, count)] = Counter(segments).most_common(1)
            if count > options.max_repeats:
                return Rejection("trap", f"the path repeats {segment!r} {count} times")
        if not query and (extension := _NOT_A_PAGE.search(path)):
            return Rejection("not a page", f"a {extension[0]} file")
        return None
