"""Detect pages that a server sends, with status 200, in place of the one that was asked for.

Both tests want a short page with a headline that is nothing but a stock phrase. An article about such pages
has more to say, in its headline and below it.
"""

import re

from gleanery.records import Page, Rejection

LOGIN_WALL = "a login wall"

_MAX_CHARACTERS = 800
# A forum question can have a stock phrase for its title, so above this length it takes two different ones.
_MAX_WITH_ONE_PHRASE = 300
_OPENING_LINES = 3
_MAX_HEADLINE = 200

_THING = r"(?:web ?)?(?:page|file|article|post|product|item|document|resource|content|url)"
_ASKED_FOR = r"(?:that )?you(?: a?re| were| have)? (?:requested|asked for|looking for|trying to \w+)"
_MISSING = (
    r"(?:(?:was |is |could |can )?not|(?:could|ca|was)n t|cannot) (?:be )?found"
    r"|(?:does not|doesn t|no longer) exists?|is no longer available"
)
_NOT_FOUND = "|".join(
    (
        rf"(?:(?:the|this|that) )?(?:requested )?(?:{_THING} )?(?:{_ASKED_FOR} )?(?:{_MISSING})(?: on this \w+)?",
        rf"(?:we )?(?:can t|cannot|could not|couldn t) find(?: (?:the|this|that) {_THING}(?: {_ASKED_FOR})?)?",
        rf"no such {_THING}|error 404|404 error|nothing (?:was )?found at this location",
        r"(?:die )?seite (?:wurde |konnte )?(?:leider )?nicht gefunden(?: werden)?",
        r"page (?:introuvable|non trouvée)|cette page n existe pas",
        r"p[aá]gina (?:no encontrada|não encontrada|non trovata|niet gevonden)",
        r"nie znaleziono strony|strona nie została znaleziona|stránka nenalezena|sidan hittades inte",
        r"sayfa bulunamadı|страница не найдена|halaman tidak ditemukan|الصفحة غير موجودة",
        r"(?:您访问的)?[页頁]面(?:不存在|未找到)|找不到(?:[页頁]面|[网網][页頁])",
        r"(?:お探しの)?ページ[がは]見つかりません(?:でした)?|페이지를 찾을 수 없습니다",
    )
)
_APOLOGY = r"(?:(?:oops|whoops|we re sorry|sorry|but) )*"
_STATUS = r"(?:(?:http|error|erreur|fehler|errore|erro|ошибка) )*(?:40[34]|410|503)(?: error)?"
_BLOCKS = {
    "a browser check": (
        r"just a moment|one more step|attention required|bot verification|human verification|ddos guard"
        r"|checking (?:your browser(?: before accessing.*)?|if the site connection is secure)"
        r"|(?:please )?(?:verify|verifying|confirm|prove) (?:that )?you(?: a?re) (?:a human|human|not a (?:ro)?bot)"
        r"|are you a (?:robot|human)|making sure you re not a bot|pardon our interruption"
        r"|(?:please )?enable javascript and cookies to continue|verifying your browser"
        r"|einen moment bitte|vérification de votre navigateur|проверка браузера|вы не робот|请完成安全验证|人机验证"
    ),
    "a refusal": (
        r"access (?:to this page has been )?denied|403 forbidden|request (?:blocked|rejected|unsuccessful)"
        r"|you have been blocked|too many requests|rate limit exceeded"
        r"|zugriff verweigert|accès refusé|acceso denegado|acesso negado|доступ запрещ[её]н|访问被拒绝"
    ),
    LOGIN_WALL: (
        r"(?:log ?in|sign in|authentication) required"
        r"|(?:please |you (?:must|need to) )?(?:(?:log|sign) ?in|be (?:logged|signed) in)"
        r" to (?:continue|(?:view|see|access|read) this \w+)"
        r"|anmeldung erforderlich|connexion requise|inicia sesión para continuar|请先登录|ログインが必要です"
    ),
    "a maintenance notice": (
        r"(?:(?:this |the |our )?(?:web)?site (?:is )?|we a?re )?(?:currently |temporarily |briefly )?"
        r"(?:(?:down|closed|offline|unavailable) for|under|undergoing) (?:scheduled )?maintenance(?: and .*)?"
        r"|we ll be (?:right back|back soon|back shortly)|service (?:temporarily )?unavailable"
        r"|site en maintenance|sitio en mantenimiento|site em manutenção|sito in manutenzione"
        r"|сайт на техническом обслуживании|(?:网站|系统)维护中|(?:ただいま)?メンテナンス中(?:です)?"
    ),
}
_ERROR_HEADLINE = re.compile(rf"{_APOLOGY}(?:{_STATUS} )?(?:{_NOT_FOUND})(?: {_STATUS})?")
_BLOCK_HEADLINES = {kind: re.compile(rf"{_APOLOGY}(?:{_STATUS} )?(?:{phrases})") for kind, phrases in _BLOCKS.items()}

_LOGIN = re.compile(r"(?:log|sign)[ _-]?(?:in|on)|anmelden|anmeldung|connexion|iniciar sesión|登录|ログイン")

_EXPLANATION = re.compile(r"\b(?:means|indicates|how to|how do|troubleshoot\w*|explained|rfc)\b", re.IGNORECASE)
_ECHOED_PATH = re.compile(r"\S*/\S*")
_CLAUSE_END = re.compile(r"\s[-–—·•»]\s|[|:!?。！]|\.(?:\s|$)")
_WORD = re.compile(r"\w+")


def soft_404(page: Page) -> Rejection | None:
    """Say why the page is a not-found notice, if it is."""
    phrases = [headline for headline in _headlines(page) if _ERROR_HEADLINE.fullmatch(headline)]
    return Rejection("soft-404", f"the page says little but {phrases[0]!r}") if _is_enough(phrases, page) else None


def block_page(page: Page) -> Rejection | None:
    """Say why the page is a browser check, a refusal, a login wall or a maintenance notice, if it is."""
    headlines = _headlines(page)
    for kind, pattern in _BLOCK_HEADLINES.items():
        phrases = [headline for headline in headlines if pattern.fullmatch(headline)]
        if _is_enough(phrases, page):
            return Rejection("block-page", f"{kind}: the page says little but {phrases[0]!r}")
    phrases = list(filter(_LOGIN.fullmatch, _clauses(page.title))) if headlines else []
    # At its own address a login form is just a page. Elsewhere it stands in for one.
    if _is_enough(phrases, page) and not _LOGIN.search(page.url.lower()):
        return Rejection("block-page", f"{LOGIN_WALL}: the page is titled {page.title!r}")
    return None


def _is_enough(phrases: list[str], page: Page) -> bool:
    needed = 1 if len(page.text) <= _MAX_WITH_ONE_PHRASE else 2
    return len(set(phrases)) >= needed and not _EXPLANATION.search(f"{page.title} {page.text}")


def _headlines(page: Page) -> list[str]:
    """Give the clauses of a short page's title and opening lines."""
    if len(page.text) > _MAX_CHARACTERS:
        return []
    return [clause for line in (page.title, *page.text.splitlines()[:_OPENING_LINES]) for clause in _clauses(line)]


def _clauses(line: str) -> list[str]:
    """Split a text into clauses, in lower case, without punctuation or the path that an error page echoes."""
    pieces = _CLAUSE_END.split(_ECHOED_PATH.sub("", line[:_MAX_HEADLINE]).lower())
    return [" ".join(_WORD.findall(piece)) for piece in pieces]
