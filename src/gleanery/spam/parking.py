"""Detect domains that hold nothing but a for-sale notice or a registrar's adverts."""

import re

from gleanery import urls
from gleanery.records import Page
from gleanery.spam.findings import BLATANT, Finding

_MAX_CHARACTERS = 1500
_FOR_SALE = r"(?:is|may be|might be) (?:now |currently )?(?:for sale|available for (?:sale|purchase)|parked)"
_NOTICE = re.compile(
    rf"this domain(?: name)? {_FOR_SALE}|this web ?(?:site|page) is parked"
    r"|(?:buy|purchase|inquire about|make an offer on) this domain"
    r"|this domain(?: name)? (?:has expired|(?:has been|was) (?:recently|just) registered)"
    r"|diese domain (?:steht zum verkauf|kaufen|kann zum verkauf|wurde geparkt)"
    r"|ce (?:nom de )?domaine est (?:à vendre|en vente)"
    r"|este dom[ií]nio (?:está|puede estar) (?:en venta|a la venta|à venda)"
    r"|questo dominio è in vendita|dit domein is te koop|этот домен прода[её]тся"
    r"|[该此本]域名(?:正在|可以)?(?:出售|转让)|このドメインは(?:販売中|売り出し中)"
)
_NAMED_FOR_SALE = re.compile(rf" {_FOR_SALE}")


def parked_domain(page: Page) -> Finding | None:
    """Flag a short page that offers its own domain. A page that quotes such a notice is writing about parking."""
    if len(page.text) > _MAX_CHARACTERS:
        return None
    text = f"{page.title}\n{page.text}".lower()
    notice = _NOTICE.search(text)
    if notice and not text[: notice.start()].endswith(('"', "'", "“", "‘", "«", "„", "「")):
        return Finding("parked-domain", BLATANT, f"the page says {notice[0]!r}")
    name = urls.host(page.url).removeprefix("www.")
    for after_name in text.split(name)[1:]:
        if offer := _NAMED_FOR_SALE.match(after_name):
            return Finding("parked-domain", BLATANT, f"the page says {name + offer[0]!r}")
    return None
