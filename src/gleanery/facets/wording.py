"""What the words of a menu mean: which name an attribute, which are values, and which are neither."""

import re
from collections.abc import Collection
from functools import lru_cache
from typing import NamedTuple

from gleanery.facets.spelling import singular

_MOST_NAME_WORDS = 3
_MOST_VALUE_WORDS = 7
_LONGEST_VALUE = 60
_MOST_LETTERS = 8
_MONTHS = 12

ATTRIBUTES = frozenset(
    """tag category subcategory topic subject keyword label theme genre collection series section department type kind
    format level difficulty grade age audience language author artist director publisher brand manufacturer color colour
    size material price rating style cuisine ingredient course diet season country region city location status skill
    forum board platform licence license decade century
    thema themen marke farbe marque couleur marca бренд 类型 品牌 颜色 价格 地区 难度 级别""".split()  # noqa: SIM905
)
"""Words that name an attribute wherever they stand. Any other word needs its context to say so."""

_TAXONOMIES = frozenset({"tag", "category"})
_SYNONYMS = {
    word: name
    for name, words in {
        "tag": "tagged, tagged with, tagged as, schlagwort, schlagwörter, schlagworte, étiquette, mots-clé, mot-clé,"
        " etiqueta, etiquette, etichette, метки, теги, 标签, 標籤, タグ, 태그",
        "category": "cat, posted in, posted under, filed in, filed under, kategorie, kategorien, catégorie, categoría,"
        " categoria, kategoria, kategori, categorie, categorieën,"
        " категория, категории, рубрика, рубрики, 分类, 分類, 类别, 類別, 分类于,"
        " カテゴリ, カテゴリー, 카테고리",
        "author": "by, posted by, written by, autor, autore, auteur, автор, 作者",
        "language": "lang",
    }.items()
    for word in words.split(", ")
}
"""One name for what nearly every site has, so that sites in several languages share a filter."""
_BY = re.compile(
    r"(?:^|.* )(?:by|nach|par|por) (?:the )?(.+)|(?:按|依)(.+?)(?:筛选|篩選|浏览|瀏覽|查看|分类)?|.*[\"“](.+)[\"”]"
    r"|(?:change|choose|select|pick|filter|any|all|browse)(?: an?| the| your| all)? (.+?)(?: for .*)?"
    r"|(?:选择|全部|所有)(.+)"
)
_INVITATION = re.compile(r"(?i)(?:or )?(?:browse|filter|shop|explore|refine|narrow)(?: \w+)? by \w|按")
_PADDING = re.compile(
    r"^(?:(?:popular|featured|top|my|our|more|other|related|main|product|post|blog|available|list of) |热门)"
    r"|(?: (?:cloud|list|index|filters?|archives?|overview)|云)$"
)
_NOT_A_NAME = re.compile(
    r"filter|refine|menu|navigation|browse|explore|content|table of content|see also|link|more|related|home|page"
    r"|archive|next.*|previous.*|note|result|item|post|article|product|search|index|site|main|option|shop|welcome|all"
    r"|popularity|relevance|date|name|title|up|in|term|node|you are here|share.*|.* (?:the|this|our|your) .*"
    r"|(?:get|find|learn|read|see|discover|meet|follow|need) .*|.* (?:link|menu)|(?:.* )?log ?in"
    r"|筛选|导航|当前位置"
)
_SORTING = re.compile(
    r"(?:sort(?:ed)?(?: \w+)?(?: by| order)?|order(?:ed)? by|.*per page|page size|view (?:as|mode)|排序(?:方式)?"
    r"|sortier\w+(?: nach)?|trier par|ordenar por)\W*",
    re.IGNORECASE,
)
_PRESENTATION = re.compile(
    r"(?:order|layout|display|view|show|currency|export|download|(?:active|applied|selected|current) filters?"
    r"|your selection|currently \w+ by|显示|已选.*)\W*",
    re.IGNORECASE,
)
_RECOMMENDATION = re.compile(
    r"\b(?:related|similar|recent|latest|last (?:post|message|repl)|newest|popular|trending"
    r"|featured|sponsored|recommend|best.?sell|also\b"
    r"|you m(?:ay|ight)|most (?:read|viewed)|top (?:rated|picks|posts)|read (?:more|next)|more (?:from|like))"
    r"|相关|推荐|热门|最新|猜你",
    re.IGNORECASE,
)
_PREFIX = re.compile(r"(?:^|[|–—] )([^:：|]{2,30}?)[:：][\s\"'“‘#]*$")
_WORD = re.compile(r"\w+")
_SAID_TWICE = re.compile(r"^(.+) \(\d+\) \1(?= \(\d|$)")
"""Once for the eye and once for a screen reader."""
_COUNT = re.compile(r"\s*[(\[（【]\s*\d[\d,. ]*(?:items?|posts?|products?)?[)\]）】]$")
_DECORATION = re.compile(
    r"^(?:#(?=\s?[^\W\d])|[•·›»>+–—-]+\s|Posts (?:tagged(?: with| as)?|in|by) )\s*|\s*[¶›»→,;•·|]$|\s#$"
)
_REMOVAL = re.compile(r"^(?:[×✕✖✗❌⨯]|[\[(][x-][\])]|x )|[×✕✖✗❌⨯]$|^(?:remove|clear|reset|undo)\b|^(?:清除|取消)")
_NOT_A_VALUE = re.compile(
    r"(?:all|any|(?:view|see|show|shop|browse|read) (?:all|more)|(?:back|return|go) to)(?: .*|\W*)|more\b.*(?:\.\.|…)"
    r"|(?:please )?(?:select|choose) (?:an? |your )?(?:category|tag|month|one|option)\W*"
    r"|home ?page|more|everything|(?:alle|tous|toutes|todos|todas|tutti|tutte|все|всі)(?: \w+){0,2}|tout"
    r"|(?:全部|所有|更多|返回).*|不限|首页|すべて"
)
_ORDERING = re.compile(
    r"(?:sort|order) by.*|.*\b(?:low to high|high to low|ascending|descending|a ?(?:-|–|to) ?z|z ?(?:-|–|to) ?a)\b.*"
    r"|(?:newest|oldest|latest|cheapest)(?: first)?|most (?:popular|recent|viewed)|relevance|popularity"
    r"|(?:grid|list|table) view|\d+ per page|.*[▲▼↑↓]"
)
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_DATE = re.compile(
    rf"(?:\d\d? )?{_MONTH},? (?:\d\d?,? )?\d{{4}}|\d{{4}}(?:[-/. ]\d\d?){{1,2}}|\d{{4}} ?年 ?\d\d? ?月.*"
)
_WORD_AND_YEAR = re.compile(r"(\w+)\.?,? (?:de )?(?:19|20)\d\d(?: г\.)?|(?:19|20)\d\d\w?\.? ?(\w+)")
_PERIOD = re.compile(rf"\d+年?|{_MONTH}")
_NAVIGATION = re.compile(r"home|index|archives?|blog|back|next|previous|more .*")
_CODE = re.compile(r"::|[<>{}=]|\w\(|[^\W_]_[^\W_]|\w\w\.(?!js\b|net\b|NET\b|com\b|org\b|io\b)[^\W\d]")
_CHAPTER = re.compile(r"(?:(?:chapter|part|section|appendix) \w+|[\dA-Z]+(?:\.\d+)*)\.\s", re.IGNORECASE)


class Name(NamedTuple):
    """A name is what a label calls an attribute, in the singular and in lower case."""

    text: str
    explicit: bool = True
    """The words are a well-known attribute's, end in a colon, or invite a choice."""
    invites: bool = False
    """It is introduced as in "Browse by cuisine"."""

    @property
    def is_attribute(self) -> bool:
        """The words can hardly be anything but an attribute's name."""
        return self.invites or self.text in ATTRIBUTES

    @property
    def is_taxonomy(self) -> bool:
        """Names that sites give to little else than a filter."""
        return self.text in _TAXONOMIES


@lru_cache(maxsize=4096)
def name_in(label: str) -> Name | None:
    """The attribute that a label names: "Browse by cuisine" and "Cuisines (12)" both give "cuisine"."""
    words = re.sub(r"^\W+|(?:\W+\d{1,3})?\W*$", "", _COUNT.sub("", label).lower().replace("_", " "))
    if label.endswith(('"', "”")):
        words += '"'
    phrase = _BY.fullmatch(words)
    words = _PADDING.sub("", next(filter(None, phrase.groups())) if phrase else words)
    words = _SYNONYMS.get(words) or _SYNONYMS.get(singular(words)) or singular(words)
    if len(words) < 2 or len(words.split()) > _MOST_NAME_WORDS or re.search(r"[\d:：?!,.<>(){}=;]", words):
        return None
    if _NOT_A_NAME.fullmatch(words):
        return None
    is_explicit = bool(phrase) or words in ATTRIBUTES or label.endswith((":", "："))
    # "DE/EN" and "Day | Night" are switches that stand before a menu.
    return Name(words, is_explicit, bool(phrase)) if is_explicit or not re.search(r"[/|]", words) else None


@lru_cache(maxsize=4096)
def name_beside(value: str, heading: str) -> Name | None:
    """The attribute that a heading gives the value, as in "Cuisine: Thai", "Posts tagged thai" and "Thai - Tags"."""
    before, found, after = heading.lower().partition(value.lower())
    if not found:
        return None
    if (prefix := _PREFIX.search(before)) and (name := name_in(prefix[1])):
        return name
    for word in (*reversed(_WORD.findall(before)[-2:]), *_WORD.findall(after)[:1]):
        if (name := name_in(word)) and (name.is_taxonomy or name.text == "author"):
            return name
    return None


@lru_cache(maxsize=4096)
def value_in(text: str) -> str | None:
    """The value that a link offers, or None for "All", "× red", sort orders, dates and sentences."""
    value = _DECORATION.sub("", _COUNT.sub("", _DECORATION.sub("", _SAID_TWICE.sub(r"\1", text)))).strip()
    prefix, colon, rest = value.partition(":")
    if colon and not rest.startswith(":") and (name := name_in(prefix)) and name.text in ATTRIBUTES:
        value = rest.strip()
    lower = value.lower()
    if len(value) > _LONGEST_VALUE or len(value.split()) > _MOST_VALUE_WORDS or not re.search(r"[\w$€£★]", value):
        return None
    if _REMOVAL.search(lower) or _NOT_A_VALUE.fullmatch(lower) or _ORDERING.fullmatch(lower) or _DATE.fullmatch(lower):
        return None
    return value


def count_in(text: str) -> int | None:
    """How many items a link says that it leads to."""
    count = _COUNT.search(text)
    return int(re.sub(r"\D", "", count[0])) if count and count.start() else None


def without_count(value: str, count: int) -> str:
    """The value less a bare count at either end, as in "12 - Soups" and "Soups 12 recipes"."""
    return re.sub(rf"^{count}\W+(?=\w)|(?<=\D)\W*{count}(?: ?[^\W\d]+)?$", "", value, count=1).strip()


def invites_browsing(label: str) -> bool:
    return _INVITATION.match(label) is not None


def is_sorting(label: str) -> bool:
    return _SORTING.fullmatch(label) is not None


@lru_cache(maxsize=4096)
def is_presentation(label: str) -> bool:
    """Whether the links under this label change how a list is shown, or undo its filters."""
    return is_sorting(label) or _PRESENTATION.fullmatch(label) is not None


@lru_cache(maxsize=4096)
def is_recommendation(label: str) -> bool:
    return _RECOMMENDATION.search(label) is not None


def is_alphabet(values: set[str]) -> bool:
    """Grades and sizes are letters too, but fewer."""
    return sum(len(value) == 1 and value.isascii() and value.isalpha() for value in values) > _MOST_LETTERS


def are_months(values: Collection[str]) -> bool:
    """Whether the values are those of a monthly archive, in any language: one of twelve words, and a year."""
    words = [month[1] or month[2] for value in values if (month := _WORD_AND_YEAR.fullmatch(value))]
    return len(words) == len(values) > 1 and len(set(words)) <= _MONTHS


def are_years(values: Collection[str]) -> bool:
    return len(values) > 1 and all(re.fullmatch(r"(?:19|20)\d\d", value) for value in values)


def is_doubtful(value: str) -> bool:
    """A bare number, a month, "Home" or "Tags" is a value only where something else says so."""
    lower = value.lower()
    return bool(_PERIOD.fullmatch(lower) or _NAVIGATION.fullmatch(lower)) or singular(lower) in ATTRIBUTES


def is_code(value: str) -> bool:
    """Whether the value is written as a name in a program is. "C++" and "Node.js" are not."""
    return _CODE.search(value) is not None


def is_language_code(value: str) -> bool:
    return re.fullmatch(r"[a-z]{2}(?:[-_][A-Za-z]{2})?", value) is not None


def is_position(value: str) -> bool:
    """Whether the value may be only a place in an index or a book."""
    return (len(value) == 1 and value.isascii()) or _CHAPTER.match(value) is not None
