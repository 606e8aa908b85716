"""Detect posts that an intruder or a link seller has planted on an honest site.

Their prose is fluent, so they are known by their setting: the subject is one of the usual `trades` and is foreign to
the site, and a link leads to a seller's domain. One such post proves little. A site with several is being used.
"""

import re
from collections import defaultdict
from collections.abc import Sequence
from itertools import islice

from gleanery import urls
from gleanery.records import Page, Trait
from gleanery.spam.findings import BLATANT, SUSPECT, Finding
from gleanery.spam.trades import TRADES, Trade, word_starts
from gleanery.spam.wording import vocabulary

_RULE = "planted-post"

_ANY_TRADE = word_starts(" ".join(trade.words for trade in TRADES))
_ANY_SELLER = re.compile("|".join(trade.in_domain.pattern for trade in TRADES))
_OPENING = 3000
_MIN_MENTIONS = 3
_MIN_SHARE_OF_TITLE = 1 / 3
_MENU_LINKS, _LONGEST_MENU_ITEM = 12, 30
_MIN_MENU_SIGNS = 2
"""A post's own category often stands among the first links, so one sign is not enough."""
_MAX_OUTSIDE_LINKS = 8
"""A directory or a well-sourced article has more."""
_PASSES_NO_RANK = Trait.NOFOLLOW.value | Trait.SPONSORED.value | Trait.ADVERT.value
_MIN_SELLERS = 3
_MIN_SHARE_PROMOTING = 0.25


def foreign_trade(page: Page) -> Finding | None:
    """Note a page on a trade that is foreign to its site. Unless it links to a seller, that alone scores nothing."""
    seller = _seller(page)
    if not (seller or _ANY_TRADE.search(page.title.lower())):
        return None
    opening = f"{page.title}\n{page.text[:_OPENING]}".lower()
    mentions, trade = max(((len(trade.in_text.findall(opening)), trade) for trade in TRADES), key=lambda pair: pair[0])
    if mentions < _MIN_MENTIONS or _is_at_home(trade, page) or _is_grafted(trade, opening):
        return None
    evidence = f"it is about {trade.name}, which its site is not"
    if seller:
        return Finding(_RULE, SUSPECT, f"{evidence}, and links to {seller}", trade.name, seller)
    return Finding(_RULE, 0.0, evidence, trade.name)


def settle_planted_posts(
    addresses: Sequence[str], findings: Sequence[tuple[Finding, ...]], topics: str
) -> list[tuple[Finding, ...]]:
    """Give each page's findings again, with what `foreign_trade` noted raised or dropped in the light of its site.

    An engine whose `topics` name a trade meets honest pages that link to its sellers, so those links prove nothing.
    """
    wanted = {trade.name for trade in TRADES if trade.in_text.search(topics.lower())}
    settled = list(findings)
    noted: defaultdict[str, dict[int, Finding]] = defaultdict(dict)
    for page, found in enumerate(findings):
        for finding in found:
            if finding.trade:
                noted[urls.host(addresses[page])][page] = finding
                settled[page] = tuple(other for other in found if other is not finding)
    for posts in noted.values():
        for page, finding in _on_one_site(posts, wanted).items():
            settled[page] += (finding,)
    return settled


def _on_one_site(posts: dict[int, Finding], wanted: set[str]) -> dict[int, Finding]:
    telling = {page: finding for page, finding in posts.items() if finding.trade not in wanted}
    promoting = {page: finding for page, finding in telling.items() if finding.seller}
    sellers = len({finding.seller for finding in promoting.values()})
    if sellers < _MIN_SELLERS or len(promoting) < _MIN_SHARE_PROMOTING * len(telling):
        return promoting
    return {
        page: Finding(_RULE, BLATANT, f"{finding.evidence}; such posts there promote {sellers} domains")
        for page, finding in posts.items()
    }


def _is_at_home(trade: Trade, page: Page) -> bool:
    """The owner wrote the site's name and its first menu, whoever wrote the post."""
    host = urls.host(page.url)
    if trade.in_domain.search(host) or trade.in_menu.search(host):
        return True
    menu = (link.anchor.lower() for link in page.links if link.offset < 0 and 0 < len(link.anchor) < _LONGEST_MENU_ITEM)
    return sum(trade.in_menu.search(item) is not None for item in islice(menu, _MENU_LINKS)) >= _MIN_MENU_SIGNS


def _is_grafted(trade: Trade, opening: str) -> bool:
    """Intruders also slip their text into honest pages, which stay. The title is then about something else."""
    promised = vocabulary(opening.partition("\n")[0])
    delivered = vocabulary("\n".join(filter(trade.in_text.search, opening.split("\n"))))
    return len(promised) > 1 and len(promised & delivered) < _MIN_SHARE_OF_TITLE * len(promised)


def _seller(page: Page) -> str:
    """Give another owner's domain, named for any of the trades, to which the page's own text passes rank."""
    own = urls.origin(page.url)
    elsewhere = (link for link in page.links if link.offset >= 0 and not link.url.startswith(own))
    links = list(islice(elsewhere, _MAX_OUTSIDE_LINKS + 1))
    if len(links) > _MAX_OUTSIDE_LINKS:
        return ""
    hosts = (urls.host(link.url) for link in links if not link.traits & _PASSES_NO_RANK)
    domains = (urls.owner(host) for host in hosts if _ANY_SELLER.search(host))
    return next((name for name in domains if _ANY_SELLER.search(name) and name != urls.owner(urls.host(own))), "")
