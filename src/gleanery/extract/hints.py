"""Says what an element's tag and names, and a text's first words, suggest about whether it is main text."""

import re
from enum import IntFlag, auto


class Hint(IntFlag):
    """A hint is what an element seems to be. The trees that choose the main text take each as a feature, by name."""

    NAV = auto()
    FOOTER = auto()
    ASIDE = auto()
    HEADER = auto()
    MAIN = auto()
    ARTICLE = auto()
    FORM = auto()
    CONTROL = auto()
    FIGURE = auto()
    QUOTE = auto()
    CODE = auto()
    TABLE = auto()
    LIST = auto()
    DEFINITION = auto()
    PARAGRAPH = auto()
    TITLE = auto()
    HEADING = auto()
    NOSCRIPT = auto()
    # The next come only from classes and ids.
    MENU = auto()
    BOTTOM = auto()
    SIDEBAR = auto()
    TOP = auto()
    CONTENT = auto()
    BODY = auto()
    POST = auto()
    COMMENT = auto()
    RELATED = auto()
    SHARE = auto()
    PROMOTION = auto()
    ADVERT = auto()
    CONSENT = auto()
    POPUP = auto()
    BYLINE = auto()
    CAPTION = auto()
    PRODUCT = auto()
    CARD = auto()
    REVIEW = auto()
    FILTER = auto()
    ACTION = auto()
    PANEL = auto()
    SLIDE = auto()
    SUMMARY = auto()
    FOLDED = auto()
    TEXT = auto()
    STORY = auto()
    # The last come from styles: see `visibility`.
    UNDISPLAYED = auto()
    CONCEALED = auto()


DOUBTFUL = (
    Hint.ASIDE | Hint.BOTTOM | Hint.POPUP | Hint.UNDISPLAYED | Hint.RELATED | Hint.COMMENT | Hint.REVIEW
    | Hint.FIGURE | Hint.CAPTION
).value  # fmt: skip
"""Prose under these hints says little about where the main text is."""
FURNITURE = (Hint.NAV | Hint.FOOTER | Hint.ASIDE | Hint.MENU | Hint.BOTTOM | Hint.SIDEBAR | Hint.CONSENT).value

UNDISPLAYED_TAG = "gleanery-undisplayed"
CONCEALED_TAG = "gleanery-concealed"

_TAGS = {
    Hint.NAV: "nav",
    Hint.FOOTER: "footer",
    Hint.ASIDE: "aside",
    Hint.HEADER: "header",
    Hint.MAIN: "main",
    Hint.ARTICLE: "article",
    Hint.FORM: "form fieldset",
    Hint.CONTROL: "button label legend",
    Hint.FIGURE: "figure figcaption",
    Hint.QUOTE: "blockquote",
    Hint.CODE: "pre xmp listing plaintext",
    Hint.TABLE: "table",
    Hint.LIST: "ul ol menu",
    Hint.DEFINITION: "dl",
    Hint.PARAGRAPH: "p",
    Hint.TITLE: "h1",
    Hint.HEADING: "h1 h2 h3 h4 h5 h6",
    Hint.NOSCRIPT: "noscript",
    Hint.POPUP: "dialog",
    Hint.PANEL: "details",
    Hint.UNDISPLAYED: UNDISPLAYED_TAG,
    Hint.CONCEALED: CONCEALED_TAG,
}
# Whole words of a name, so that "ad" is not found in "header".
_WORDS = {
    Hint.NAV: "nav navbar navigation navbox navheader navfooter navlinks subnav topnav sidenav mainnav pagenav"
    " menubar submenu megamenu mainmenu breadcrumb breadcrumbs",
    Hint.MENU: "menu menus crumbs toc pagination pager paging dropdown skip jump toolbar",
    Hint.FOOTER: "footer subfooter prefooter printfooter",
    Hint.BOTTOM: "foot copyright legal colophon disclaimer disclosure",
    Hint.SIDEBAR: "sidebar sidebars sphinxsidebar side aside rail secondary complementary",
    Hint.TOP: "header masthead topbar announcement logo",
    Hint.MAIN: "main maincontent",
    Hint.CONTENT: "content primary",
    Hint.BODY: "articlebody postbody richtext prose markdown wysiwyg rte cooked",
    Hint.TEXT: "text body content",
    Hint.STORY: "article entry post story blog message rich",
    Hint.POST: "post posts postbit message thread topic answer answers question discussion forum",
    Hint.COMMENT: "comment comments commentlist disqus respond reply replies",
    Hint.RELATED: "related relatedposts recommended recommendation recommendations similar popular trending recent"
    " recently latest more also next prev previous upsell outbrain taboola recirc suggested suggestions",
    Hint.SHARE: "share shares sharing sharedaddy social socials follow like likes reaction reactions print",
    Hint.PROMOTION: "newsletter subscribe subscription signup promo promotion cta donate donation paywall login"
    " register banner contact",
    Hint.ADVERT: "ad ads advert adverts advertisement advertising adsbygoogle adsense adslot adunit adbox dfp"
    " sponsor sponsors sponsored",
    Hint.CONSENT: "cookiebot cookiebar cookiebanner cookienotice cookieconsent onetrust cmplz cky didomi",
    Hint.POPUP: "modal popup dialog alertdialog overlay drawer tooltip popover offcanvas flyout toast lightbox",
    Hint.BYLINE: "author authors byline meta metadata date dateline time timestamp bio tag tags user username userinfo"
    " profile postprofile signature stats",
    Hint.CAPTION: "caption credit credits gallery photo image video player",
    Hint.PRODUCT: "product products price pdp sku",
    Hint.CARD: "card cards tile teaser result results listing item",
    Hint.REVIEW: "review reviews rating ratings testimonial testimonials star stars",
    Hint.FILTER: "filter filters facet facets sort sorting refinement refinements search swatch swatches variant"
    " variants option options",
    Hint.ACTION: "btn button buttons action actions control controls cart minicart wishlist tools feedback edit vote",
    Hint.PANEL: "accordion faq faqs tab tabs tabpanel collapse collapsible",
    Hint.SLIDE: "carousel slide slider swiper slick",
    Hint.SUMMARY: "desc description summary excerpt intro lead hero detail details spec specs specifications feature"
    " features overview",
    Hint.FOLDED: "hidden hide invisible mobile noprint nocontent",
}

# How boilerplate often begins in English: legal, teasers, comments, appeals, buttons and credits.
_CUES = (
    "©|copyright|all rights|powered by|privacy|terms|we use|this site|this website",
    "related|you may|you might|more|recommended|popular|trending|similar|recent|latest|also|customers|most|read next"
    "|up next|explore|tags|categories",
    "comments|leave a|responses|add a|reviews|customer reviews|about the",
    "share|follow|subscribe|sign|log in|login|join|newsletter|click|contact|get|download|email|tweet|facebook|twitter"
    "|advertisement|sponsored",
    "read|see|view|learn more|show|add to|shop|buy|reply|quote|like|report|edit|copy|next|previous|back to|skip|close"
    "|load|watch|quick",
    "by|posted|published|updated|last|written|photo|image|source|credit|joined",
)
LEGAL_CUE = 1
_CUE = re.compile("|".join(rf"({phrases})(?!\w)" for phrases in _CUES), re.IGNORECASE)
_CUE_STARTS = {f"{phrase} "[:3].capitalize() for phrases in _CUES for phrase in phrases.split("|")} | {"© 2", "© C"}


def _index(vocabulary: dict[Hint, str]) -> dict[str, int]:
    bits: dict[str, int] = {}
    for hint, words in vocabulary.items():
        for word in words.split():
            bits[word] = bits.get(word, 0) | hint.value
    return bits


_OF_TAG = _index(_TAGS)
_OF_WORD = {word.encode(): bits for word, bits in _index(_WORDS).items()}
_LETTERS = bytes(ord(chr(byte).lower()) if byte < 128 and chr(byte).isalpha() else ord(" ") for byte in range(256))
_HUMP = re.compile(r"(?=[A-Z][a-z])")
# Blogs label a post with its own categories and tags, and layouts say what they hold or lack.
_MISLEADING = re.compile(r" (?:category|tag|has|no|with|overflow|text|bg|justify|\w+:\w*)-\S*")
# Either word alone may be the page's subject.
_CONSENT = re.compile(r"(?:cookies?|consent|gdpr)[-_]*(?:banner|bar|consent|dialog|law|message|modal|notice|popup)")
_STORY_TEXT = (Hint.STORY | Hint.TEXT).value
_BODY = Hint.BODY.value
_LONGEST_NAMES = 200


def of_element(tag: str, classes: str | None, identifier: str | None) -> int:
    """`Hint` bits, as a plain number."""
    hints = _OF_TAG.get(tag, 0)
    if classes and classes.startswith("sect"):
        identifier = None  # a section of a manual, named after its title
    names = f" {classes or ''} {identifier or ''} {tag if '-' in tag else ''}"[:_LONGEST_NAMES]
    names = _MISLEADING.sub("", names)
    if _CONSENT.search(names.lower()):
        hints |= Hint.CONSENT.value
    if not names.islower():
        names = _HUMP.sub(" ", names)
    for word in names.encode().translate(_LETTERS).split():
        if word in _OF_WORD:
            hints |= _OF_WORD[word]
    return hints | _BODY if hints & _STORY_TEXT == _STORY_TEXT else hints


def cue(text: str) -> int:
    """Which kind of boilerplate the text begins like, from 1, or 0."""
    found = _CUE.match(text) if text[:3] in _CUE_STARTS else None
    return (found and found.lastindex) or 0
