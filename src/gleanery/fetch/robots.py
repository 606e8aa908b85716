"""Read what a site's robots.txt lets us do (RFC 9309)."""

import re
from dataclasses import dataclass

from protego import Protego

TOKEN = "gleanery"
MAX_BYTES = 512 << 10
MAX_REDIRECTS = 5
LIFETIME = 24 * 3600

_LINE_END = re.compile(r"\r\n?|\n")
_AGENT = re.compile(r"\s*user[ -]?agent[\s:]+(\*(?!\S)|[a-z_-]*)", re.IGNORECASE)
_RULE = re.compile(r"\s*(?:dis\w+|allow|crawl-delay)[\s:]", re.IGNORECASE)
_ESCAPED_LETTER = re.compile(r"%(3\d|[46][1-9a-f]|[57][0-9a])", re.IGNORECASE)
_SITEMAP = re.compile(r"\s*sitemap\s*:\s*(\S+)", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class RobotRules:
    """The rules of one origin's robots.txt that bind this crawler."""

    _decoded: Protego
    _literal: Protego | None
    """Crawlers differ on whether `%62` in a rule means `b`. Where that arises, both readings must allow a URL."""
    sitemaps: tuple[str, ...]

    @property
    def delay(self) -> float:
        delay = self._decoded.crawl_delay("*") or 0.0
        return delay if delay > 0 else 0.0  # `nan` is a number to Python

    def allow(self, url: str) -> bool:
        """Rules are about URLs as they are sent, so one that is not yet percent-encoded is refused."""
        if self._literal and not self._literal.can_fetch(_keep_escapes(url), "*"):
            return False
        return url.isascii() and self._decoded.can_fetch(url, "*")


def parse(body: bytes, token: str = TOKEN) -> RobotRules:
    """Protego matches the paths. We choose the group, as it would also apply one named by a prefix of our token."""
    if len(body) >= MAX_BYTES:  # a line that was cut short could allow more than it meant to
        body = body[: max(body.rfind(end, 0, MAX_BYTES) for end in b"\r\n") + 1]
    groups: dict[str, list[str]] = {}
    agents: list[str] = []
    sitemaps = []
    group_has_rules = False
    for line in _LINE_END.split(body.decode("utf-8-sig", errors="replace").lstrip("\ufffd")):
        if agent := _AGENT.match(line):
            if group_has_rules:
                agents, group_has_rules = [], False
            if (name := agent[1].lower()) in (token, "*") and name not in agents:
                agents.append(name)
                groups.setdefault(name, [])
        elif _RULE.match(line):
            group_has_rules = True
            for name in agents:
                groups[name].append(line)
        elif sitemap := _SITEMAP.match(line):
            sitemaps.append(sitemap[1])
    ours = "\n".join(["User-agent: *", *groups.get(token, groups.get("*", []))])
    literal = _keep_escapes(ours)
    return RobotRules(Protego.parse(ours), Protego.parse(literal) if literal != ours else None, tuple(sitemaps))


def _keep_escapes(text: str) -> str:
    return _ESCAPED_LETTER.sub(lambda escape: "%25" + escape[1].upper(), text)
