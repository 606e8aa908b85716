"""The agency takes sponsors' adverts, chooses their links for a search, and settles their clicks."""

import logging
import sqlite3
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path

from gleanery.errors import GleaneryError, UsageError
from gleanery.queries import Sponsored
from gleanery.sponsors import adverts, impressions
from gleanery.sponsors.adverts import Account
from gleanery.sponsors.ledger import DAY, Ledger
from gleanery.sponsors.money import Amount, from_cents, to_cents
from gleanery.words import tokens

log = logging.getLogger(__name__)


class Agency:
    """An agency can be used from many threads and processes. Only `add` makes the ledger's file."""

    def __init__(self, ledger: Path, key: Callable[[], str], clock: Callable[[], float] = time.time) -> None:
        self._path, self._key, self._clock = ledger, key, clock
        self._readers = threading.local()

    def add(self, keywords: str | Sequence[str], title: str, url: str, bid: Amount, budget: Amount) -> Account:
        """Show a link for searches that hold any of the keywords, at `bid` a click, until `budget` is spent."""
        advert, cents = adverts.checked(keywords, title, url, bid), to_cents(budget, "budget")
        if cents < advert.bid:
            raise UsageError(
                f"A budget of {from_cents(cents)} cannot pay for one click at {from_cents(advert.bid)}. "
                "Raise the budget, or lower the bid."
            )
        with self._ledger() as ledger:
            return self._account(ledger.add(advert, cents))

    def top_up(self, advert: int, amount: Amount) -> Account:
        """Add to an advert's budget."""
        if self._account(advert).status == "removed":
            raise UsageError(f"Advert {advert} was removed. Add it again to show it.")
        with self._ledger() as ledger:
            ledger.top_up(advert, to_cents(amount, "amount"))
        return self._account(advert)

    def remove(self, advert: int) -> Account:
        """Stop showing an advert, and close the links to it that are already out. It stays in the report."""
        self._account(advert)
        with self._ledger() as ledger:
            ledger.remove(advert)
        return self._account(advert)

    def report(self) -> list[Account]:
        """Every advert that there has been, oldest first."""
        if not self._path.exists():
            return []
        with self._ledger() as ledger:
            return ledger.accounts()

    def links(self, search: str) -> list[Sponsored]:
        """The links to show beside a search, each with a new token. Trouble with the ledger never stops a search."""
        words = set(tokens(search))
        try:
            shown = adverts.winners(words, self._reader().bidding_on(words))
            key, now = self._key().encode() if shown else b"", self._clock()
        except (sqlite3.DatabaseError, OSError, GleaneryError) as error:
            log.warning("No sponsors are shown, as %s cannot be read: %s", self._path, error)
            return []
        return [
            Sponsored(advert.title, advert.url, f"/click/{impressions.issue(key, number, now)}")
            for number, advert in shown
        ]

    def click(self, token: str, visitor: str) -> str | None:
        """Bill the click if it counts, and give the sponsor's URL; None if the token leads nowhere."""
        if not self._path.exists():
            return None
        key, now = self._key().encode(), self._clock()
        if (impression := impressions.read(key, token)) is None:
            return None
        # It differs for each advert and day, so the ledger cannot even show that two clicks were by one person.
        pseudonym = impressions.sign(key, "visitor", f"{impression.advert} {int(now // DAY)} {visitor}")
        with self._ledger() as ledger:
            return ledger.click(impression, pseudonym, now)

    def _account(self, advert: int) -> Account:
        for account in self.report():
            if account.id == advert:
                return account
        raise UsageError(f"There is no advert {advert}. `gleanery sponsors list` gives their numbers.")

    @contextmanager
    def _ledger(self) -> Iterator[Ledger]:
        try:
            with closing(Ledger(self._path)) as ledger:
                yield ledger
        except sqlite3.DatabaseError as error:
            raise GleaneryError(
                f"Cannot use the sponsors' ledger {self._path}: {error}. Check the disk, or restore it from a backup."
            ) from error

    def _reader(self) -> Ledger:
        """Opening the ledger costs as much as a search, so each thread keeps it open until the file is replaced."""
        file = self._path.stat().st_ino
        if getattr(self._readers, "file", None) != file:
            self._readers.ledger, self._readers.file = Ledger(self._path), file
        reader: Ledger = self._readers.ledger
        return reader
