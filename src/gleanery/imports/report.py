"""What became of the pages of one import, for the command, `status` and the console to show."""

from collections.abc import Iterator

from msgspec import Struct

NAMES_KEPT = 1000
"""For each reason or remark. Past this, things are only counted."""


class Named(Struct):
    """A count of things, and the names of the first of them."""

    count: int = 0
    names: list[str] = []
    """Files, URLs or lines, each with any detail in brackets."""

    def add(self, name: str) -> None:
        self.count += 1
        if self.count <= NAMES_KEPT:
            self.names.append(name.encode(errors="replace").decode())  # a file's name need not be valid Unicode


class ImportReport(Struct):
    """An import report tells what one file, folder, upload or push did to the archive."""

    name: str
    at: float
    added: int = 0
    changed: int = 0
    unchanged: int = 0
    deleted: int = 0
    skipped: dict[str, Named] = {}
    """By reason."""
    noted: dict[str, Named] = {}
    """What was kept, but perhaps not as its owner meant it, by the remark that ends a sentence about it."""
    refused: str = ""
    """Why nothing of an upload was taken."""

    @property
    def pages(self) -> int:
        """The distinct URLs that it holds a page for."""
        return self.added + self.changed + self.unchanged

    def skip(self, name: str, reason: str, detail: str = "") -> None:
        self.skipped.setdefault(reason, Named()).add(f"{name} ({detail})" if detail else name)

    def note(self, subject: str, remark: str) -> None:
        self.noted.setdefault(remark, Named()).add(subject)

    def summary(self) -> str:
        """Such as "12 added, 3 unchanged, 1 skipped"."""
        skipped = sum(each.count for each in self.skipped.values())
        counts = {"changed": self.changed, "unchanged": self.unchanged, "deleted": self.deleted, "skipped": skipped}
        told = {"added": self.added} | counts
        return ", ".join(f"{count:,} {word}" for word, count in told.items() if count) or "nothing to do"

    def remarks(self, names: int = 10) -> Iterator[str]:
        """A sentence for each reason to skip, with its first few names, and one for each remark."""
        for reason, skipped in sorted(self.skipped.items(), key=lambda item: -item[1].count):
            more = f" and {skipped.count - names:,} more" if skipped.count > names else ""
            yield f"Skipped {skipped.count:,}, {reason}: {', '.join(skipped.names[:names])}{more}."
        for remark, noted in self.noted.items():
            yield f"{noted.names[0]} {remark}." + f" The same goes for {noted.count - 1:,} more." * (noted.count > 1)
