"""The sponsors' accounts are kept in SQLite, one transaction for each change, so that processes can share them."""

import json
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from gleanery.sponsors.adverts import Account, Advert, Refusal
from gleanery.sponsors.impressions import Impression
from gleanery.sponsors.money import from_cents
from gleanery.store.database import connect
from gleanery.words import tokens

DAY = 24 * 3600

_FORMAT = 1
_GRACE = 600
"""Seconds for which a mark outlasts its use. A click that has waited for the lock carries an earlier time."""
_SCHEMA = """
    create table if not exists adverts (
        id integer primary key, keywords text, title text, url text, bid integer, budget integer,
        clicks integer default 0, is_removed integer default 0,
        check (clicks * bid <= budget)
    );
    -- One word of each keyword, by which a search finds the adverts that might suit it.
    create table if not exists cues (word text, advert integer, primary key (word, advert)) without rowid;
    -- What may count only once: a token, or a visitor's click on an advert in a day.
    create table if not exists used (mark text primary key, expires_at integer) without rowid;
    create index if not exists used_by_expiry on used (expires_at);
    create table if not exists rejections (
        advert integer, reason text, count integer, primary key (advert, reason)
    ) without rowid
"""
_IS_FUNDED = "(clicks + 1) * bid <= budget"


class Ledger:
    """A ledger holds the adverts and their billed clicks. It is one connection, for one thread."""

    def __init__(self, path: Path) -> None:
        self._database = connect(path, _SCHEMA, _FORMAT)
        self._database.executescript("pragma synchronous = full; pragma secure_delete = on")

    def close(self) -> None:
        self._database.close()

    def add(self, advert: Advert, budget: int) -> int:
        with self._transaction():
            number = self._database.execute(
                "insert into adverts (keywords, title, url, bid, budget) values (?, ?, ?, ?, ?)",
                [json.dumps(advert.keywords), advert.title, advert.url, advert.bid, budget],
            ).lastrowid
            assert number is not None
            cues = {max(tokens(keyword), key=len) for keyword in advert.keywords}
            self._database.executemany("insert into cues values (?, ?)", [(cue, number) for cue in cues])
        return number

    def top_up(self, advert: int, cents: int) -> None:
        with self._transaction():
            self._database.execute("update adverts set budget = budget + ? where id = ?", [cents, advert])

    def remove(self, advert: int) -> None:
        """Its account stays, as it may still be owed."""
        with self._transaction():
            self._database.execute("update adverts set is_removed = 1 where id = ?", [advert])

    def bidding_on(self, words: set[str]) -> list[tuple[int, Advert]]:
        """The adverts that can pay for a click, and might suit a search for these words."""
        rows = self._database.execute(
            f"""select id, keywords, title, url, bid from adverts
            where id in (select advert from cues where word in (select value from json_each(?)))
            and not is_removed and {_IS_FUNDED}""",
            [json.dumps([*words])],
        )
        return [(number, Advert(tuple(json.loads(keywords)), *rest)) for number, keywords, *rest in rows]

    def click(self, impression: Impression, visitor: str, now: float) -> str | None:
        """Bill a click, or count why not. Gives the advert's URL, unless the token is forged or the advert gone.

        `visitor` stands for one person's clicks on this advert today, and is stored as it is given.
        """
        with self._transaction():
            self._database.execute("delete from used where expires_at < ?", [now - _GRACE])
            advert = self._database.execute(
                f"select url, is_removed, {_IS_FUNDED} from adverts where id = ?", [impression.advert]
            ).fetchone()
            if advert is None:
                return None
            url, is_removed, is_funded = advert
            if refusal := self._refusal(impression, visitor, now, is_removed, is_funded):
                self._database.execute(
                    "insert into rejections values (?, ?, 1) "
                    "on conflict (advert, reason) do update set count = count + 1",
                    [impression.advert, refusal],
                )
            else:
                self._database.execute("update adverts set clicks = clicks + 1 where id = ?", [impression.advert])
        return None if refusal in ("forged", "removed") else str(url)

    def accounts(self) -> list[Account]:
        rejected: dict[int, dict[Refusal, int]] = defaultdict(dict)
        for number, reason, count in self._database.execute("select * from rejections"):
            rejected[number][reason] = count
        rows = self._database.execute(f"select *, {_IS_FUNDED} from adverts order by id")
        return [
            Account(
                id=number,
                url=url,
                title=title,
                keywords=tuple(json.loads(keywords)),
                status="removed" if is_removed else "active" if is_funded else "budget spent",
                bid=from_cents(bid),
                budget=from_cents(budget),
                spent=from_cents(clicks * bid),
                clicks=clicks,
                rejected=rejected[number],
            )
            for number, keywords, title, url, bid, budget, clicks, is_removed, is_funded in rows
        ]

    def _refusal(
        self, impression: Impression, visitor: str, now: float, is_removed: bool, is_funded: bool
    ) -> Refusal | None:
        if not impression.is_genuine:
            return "forged"
        if is_removed:
            return "removed"
        if now >= impression.expires_at:
            return "expired"
        if not self._use(impression.nonce, impression.expires_at):
            return "replayed"
        if not is_funded:
            return "budget spent"
        midnight = (int(now // DAY) + 1) * DAY
        return None if self._use(visitor, midnight) else "same visitor"

    def _use(self, mark: str, expires_at: int) -> bool:
        """Use up a mark, and say whether it was still unused."""
        return bool(self._database.execute("insert or ignore into used values (?, ?)", [mark, expires_at]).rowcount)

    @contextmanager
    def _transaction(self) -> Iterator[None]:
        """It takes the write lock before it reads, so that what it has read stays true."""
        with self._database:
            self._database.execute("begin immediate")
            yield
