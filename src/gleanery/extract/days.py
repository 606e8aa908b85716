"""Reads a day as pages write it, in figures or with the name of its month."""

import re
from collections.abc import Iterable, Iterator
from datetime import date, timedelta

MAY_BE_DAY = re.compile(r"\d(?:\d{3}|[/.]\d\d?[/.]\d\d|-\w{3}-\d)")
"""A quick test, which most text fails."""
LONGEST_BYLINE = 160  # characters
_EARLIEST = date(1971, 1, 1)  # a clock that was never set says 1970

# The months in English and in many other languages, as dates spell them. The start of a name stands for it too.
_MONTH_NAMES = (
    "january januar januari jänner janvier janeiro enero gennaio января січня stycznia ledna ocak tammikuuta"
    " ianuarie január януари gener ιανουαρίου يناير בינואר",
    "february februar februari février fevereiro febrero febbraio февраля лютого lutego února şubat helmikuuta"
    " februarie február февруари febrer φεβρουαρίου فبراير בפברואר",
    "march märz maart mrt mars marts maret março marzo марта березня marca března mart maaliskuuta"
    " martie március març μαρτίου مارس במרץ",
    "april avril abril aprile апреля квітня kwietnia dubna nisan huhtikuuta aprilie április απριλίου أبريل באפריל",
    "may mai maio mayo maggio mei maj мая травня maja května mayıs toukokuuta május май maig μαΐου مايو במאי",
    "june juni juin junho junio giugno июня червня czerwca června haziran kesäkuuta"
    " iunie június юни juny ιουνίου يونيو ביוני",
    "july juli juillet julho julio luglio июля липня lipca července temmuz heinäkuuta"
    " iulie július юли juliol ιουλίου يوليو ביולי",
    "august augustus augusti agustus août agosto августа серпня sierpnia srpna ağustos elokuuta"
    " augusztus agost αυγούστου أغسطس באוגוסט",
    "september septembre setembro septiembre settembre сентября вересня września září eylül syyskuuta"
    " septembrie szeptember септември setembre σεπτεμβρίου سبتمبر בספטמבר",
    "october oktober octobre outubro octubre ottobre октября жовтня października října ekim lokakuuta"
    " octombrie október октомври οκτωβρίου أكتوبر באוקטובר",
    "november novembre novembro noviembre ноября листопада listopada listopadu kasım marraskuuta"
    " noiembrie ноември νοεμβρίου نوفمبر בנובמבר",
    "december dezember desember décembre dezembro diciembre dicembre декабря грудня grudnia prosince aralık joulukuuta"
    " decembrie декември desembre δεκεμβρίου ديسمبر בדצמבר",
)
_MONTHS = {
    name[:length]: month
    for month, names in enumerate(_MONTH_NAMES, 1)
    for name in names.split()
    for length in (3, 4, 5, len(name))
} | {"mar": 3}
_OTHER_DIGIT = re.compile(r"[^\D0-9]")
_MONTH_FIRST = re.compile(r"\w+-(?:us|ph)\b")
_EITHER_FIRST = ("", "en", "en-ca")
_YEAR_FIRST = re.compile(r"(?:zh|ja|ko|sv|hu|lt)\b|$")
_Y, _D, _NAME = r"(?P<year>(?:19|20)\d\d)", r"(?P<day>\d\d?)", r"(?P<name>[^\W\d_]{3,12})\.?"
_SPELLINGS = tuple(
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        rf"(?<![\d.]){_Y} ?[-/.年년] ?(?P<month>\d\d?) ?[-/.月월] ?{_D}(?!\d)",
        rf"^{_Y}(?P<month>\d\d)(?P<day>\d\d)(?:\d{{4}}|\d{{6}})?(?!\d)",
        rf"(?<![\d.]){_D}(?P<mark>[-/.]) ?(?P<month>\d\d?)(?P=mark) ?{_Y}(?!\d)",
        rf"(?<![\d:]){_D}(?:st|nd|rd|th|er|º|\.)?[ /-]*(?:de |of )?{_NAME},?[ /-]*(?:del? )?{_Y}(?!\d)",
        rf"\b{_NAME}[ -]{_D}(?:st|nd|rd|th)?(?:, ?|[ -])(?:[\d:]{{8}} (?:\w{{3,4}} )?)?{_Y}(?!\d+\b(?!:))",
        rf"(?<!\d){_Y}\.?[ -]{_NAME}[ -]{_D}(?!\d)",
        rf"\b{_D} tháng (?P<month>\d\d?),? (?:năm )?{_Y}",
    )
)
_SHORT_YEAR = re.compile(r"(?<![\w./-])(\d\d?/\d\d?/|\d\d\.\d\d\.|\d\d?-[^\W\d]{3}-)(\d\d)(?![\w/-]|\.\d)")


def first_day(texts: Iterable[str], fetched_at: float = 0, language: str = "") -> str:
    """The first possible day that the texts name, as YYYY-MM-DD, or an empty string. A day after the fetch is not.

    The language tag tells how to read 04/01/2020.
    """
    # Two days allow for time zones and for a clock that is a little off.
    latest = date(1970, 1, 1) + timedelta(days=2, seconds=fetched_at)
    language = language.lower().replace("_", "-")
    for text in texts:
        if MAY_BE_DAY.search(text := text.strip()[:LONGEST_BYLINE]):
            for _, day in sorted(_days(_in_full(text, language), language)):
                if day >= _EARLIEST and (day <= latest or latest < _EARLIEST):
                    return day.isoformat()
    return ""


def _in_full(text: str, language: str) -> str:
    """The text with Western digits and, where a short year can only come last, with its century."""
    text = " ".join(_OTHER_DIGIT.sub(lambda digit: str(int(digit[0])), text).split())
    return text if _YEAR_FIRST.match(language) else _SHORT_YEAR.sub(r"\g<1>20\2", text)


def _days(text: str, language: str) -> Iterator[tuple[int, date]]:
    """Each day that the text names, and where."""
    for spelling in _SPELLINGS:
        for found in spelling.finditer(text):
            parts = found.groupdict()
            day = int(parts["day"])
            month = _MONTHS.get(parts["name"].lower(), 0) if "name" in parts else int(parts["month"])
            if "mark" in parts and day <= 12 and day != month:
                if month > 12 or _MONTH_FIRST.match(language):
                    day, month = month, day
                elif language in _EITHER_FIRST and parts["mark"] != ".":
                    continue
            try:
                yield found.start(), date(int(parts["year"]), month, day)
            except ValueError:
                continue
            if found.start() == 0:
                return  # no other spelling can come earlier
