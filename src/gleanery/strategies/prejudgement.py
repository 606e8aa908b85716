"""Judge how far a link's markup and wording show it to be noise, before its target is seen."""

import re
from functools import cache

from gleanery.records import Link, Trait

_BY_STYLE = ((Trait.HIDDEN, 0.0), (Trait.ADVERT | Trait.SPONSORED, 0.1), (Trait.FURNITURE, 0.4))
_BY_IMAGE = ((Trait.PIXEL, 0.0), (Trait.BANNER, 0.2))
_CHORE = re.compile(
    r"(log|sign)[ -]?(in|out|up|on)|register|share( (this|on|via)\b.*)?|tweet|print( this page)?|my account"
    r"|(privacy|cookies?)( (policy|notice|settings))?|terms (of (use|service)|(and|&) conditions)|disclaimers?"
    r"|登录|注册|分享|隐私政策",
    re.IGNORECASE,
)
_PAGE_NUMBER = re.compile(r"\d{1,4}")


def prejudge(link: Link) -> float:
    """A factor from 0 to 1: the product of the lowest that apply for style, for image and for text."""
    return _by_markup(link.traits, bool(link.anchor), bool(_PAGE_NUMBER.fullmatch(link.anchor))) * (
        0.1 if _CHORE.fullmatch(link.anchor) else 1.0
    )


@cache
def _by_markup(traits: int, has_text: bool, is_page_number: bool) -> float:
    # Pagination sits in navigation, yet leads to the rest of a list.
    if traits & Trait.NEXT or is_page_number:
        traits &= ~Trait.FURNITURE
    style = next((factor for trait, factor in _BY_STYLE if traits & trait), 1.0)
    wordless_image = traits & Trait.IMAGE and not has_text
    image = next((factor for trait, factor in _BY_IMAGE if traits & trait), 0.6 if wordless_image else 1.0)
    return style * image * (1.0 if has_text else 0.5)
