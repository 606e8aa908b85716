"""Decide which URLs the crawl may request, by the URL and the markup of the link to it."""

import re
from collections import Counter

from gleanery import urls
from gleanery.crawl.config import CrawlConfig
from gleanery.fetch.failure import Reason
from gleanery.frontier.actions import is_action, is_sign_out
from gleanery.frontier.scope import OTHER_HOST
from gleanery.frontier.url_record import UrlRecord
from gleanery.records import Link, Rejection, Trait

_NOT_A_PAGE = re.compile(
    r"\.(jpe?g|png|gif|webp|avif|svg|ico|bmp|tiff?|mp[34]|m4[av]|ogg|flac|wav|webm|mkv|avi|mov|woff2?|ttf"
    r"|zip|[tx]?gz|xz|bz2|zst|7z|rar|exe|msi|dmg|iso|deb|rpm|apk|whl)$",
    re.IGNORECASE,
)
_ACTION, _NOFOLLOW = int(Trait.ACTION), int(Trait.NOFOLLOW)
_MARKED_AS_ACTION = Reason.ACTION.because("the link to it is marked as a command")


class UrlRules:
    """These are the project's scope, and the further rules that keep a crawl from harm and from waste."""

    def __init__(self, config: CrawlConfig) -> None:
        self.scope = config.scope
        self._options = config.options
        self._erased = frozenset(map(urls.key, config.erased))
        self._signed_in = tuple(filter(None, map(urls.normalise, config.network.headers)))

    def refusal(self, record: UrlRecord) -> Rejection | None:
        url = record.url
        if record.key in self._erased:
            return Reason.ERASED.because("by build.erase")
        if record.is_listing:
            # A site may keep its sitemap anywhere, and on any path. The entries are judged for themselves.
            is_ours = self.scope.reaches(url) or (record.via and self.scope.reaches(record.via))
            return self.scope.excludes(url) if is_ours else OTHER_HOST
        if record.depth and url.startswith(self._signed_in) and is_sign_out(urls.target(url)):
            return Reason.SIGN_OUT.because("it would end the session in network.headers")
        if (rejection := self.scope.rejection(url, is_seed=record.depth == 0)) or record.depth == 0 or record.is_held:
            return rejection
        return self._odd_shape(url)

    def link_refusal(self, link: Link, target: UrlRecord) -> Rejection | None:
        if refusal := self.refusal(target):
            return refusal
        if link.traits & _ACTION or (link.traits & _NOFOLLOW and is_action(urls.target(link.url), nofollow=True)):
            return _MARKED_AS_ACTION
        return None

    def _odd_shape(self, url: str) -> Rejection | None:
        options = self._options
        if len(url) > options.max_url_length:
            return Reason.TRAP.because(f"the URL is over {options.max_url_length} characters long")
        path, _, query = urls.target(url).partition("?")
        segments = path.removesuffix("/").split("/")[1:]
        if len(segments) > options.max_segments:
            return Reason.TRAP.because(f"the path has over {options.max_segments} segments")
        if len(segments) > options.max_repeats:
            [(segment, count)] = Counter(segments).most_common(1)
            if count > options.max_repeats:
                return Reason.TRAP.because(f"the path repeats {segment!r} {count} times")
        if not query and (extension := _NOT_A_PAGE.search(path)):
            return Reason.NOT_A_PAGE.because(f"a {extension[0]} file")
        return None
