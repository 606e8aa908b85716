"""Recognise links that do something, such as filling a cart or reverting a wiki page, rather than show something.

A manual has pages named `delete` and `cart/add` too. So a word in the path condemns a link only beside an item's
number, or when the site has marked the link `nofollow`.
"""

import re

_SIGN_OUT = "(?:log|sign)[-_]?o(?:ut|ff)"
_VERBS = (
    "add|edit|submit|save|delete|del|destroy|remove|trash|revert|rollback|undo|restore|purge|approve|toggle|reply"
    f"|(?:un)?subscribe|(?:up|down|un)?vote|un(?:watch|follow|like)|buy_?now|mark_?read|{_SIGN_OUT}"
)
# What a wiki shows about a page, in place of the page.
_TOOLS = "history|info|diff|revisions|raw|backlink|attachfile|watch|login|register"
_BASKET = "(?:cart|basket|bag|trolley|wish[-_]?list|compare|favou?rites?)"
_COMMAND = "(?:(?:ve)?action|act|do|op|cmd|task)"

_IN_QUERY = re.compile(
    rf"""[?&;](?:
        {_COMMAND}=(?:[\w-]*[-_.])?(?:{_VERBS})(?![a-z0-9])
      | title=[^&;]*[&;](?:.*[&;])?{_COMMAND}=(?:{_TOOLS})(?:[&;]|$)
      | mode=(?:edit|delete\w*|reply|quote|logout)(?:[&;]|$)
      | (?:[\w.-]*[-_.])?(?:add|remove)[-_]?(?:to|from)?[-_]?{_BASKET}(?:[=&]|$)
      | (?:(?:remove|undo|delete)[-_](?:item|product|coupon)|(?:empty|clear)[-_]cart|replytocom)=
      | (?:_wpnonce|_?csrf\w*|authenticity_token|sesskey|sectok|form_key)=
      | (?:delete|unsubscribe|(?:up|down)vote|logout)=(?:\d+|true|yes)(?:[&;]|$)
      | route=[\w/%]*{_BASKET}(?:[/.|]|%2F)(?:add|remove)
    )""",
    re.IGNORECASE | re.VERBOSE,
)
_IN_PATH = re.compile(
    rf"""/(?:
        (?:{_BASKET}/(?:index/)?(?:add|remove|change|update|clear)|add[-_]?to[-_]?{_BASKET})
            (?:\.(?:php|aspx?|js))?(?:/?\?|(?:/[^/?]+)*?/\d+(?:[/?]|$))
      | (?!docs/|manual/)[a-z_-]{{4,}}+/\d+/(?:edit|delete|destroy|revert|(?:up|down)?vote|(?:un)?subscribe)/?(?:\?|$)
    )""",
    re.IGNORECASE | re.VERBOSE,
)
_IF_NOFOLLOW = re.compile(
    rf"""[?&;](?:{_COMMAND}=(?!view|show|read|display|list|browse|detail|search|filter)|(?:{_VERBS})(?:[=&]|$))
      | [?&;](?:(?:oldid|diff|rev|revision)=|\w+=(?:edit|revert|diff)(?:[&;]|$))
      | /(?:{_VERBS}|revisions?|diff|like|follow|flag|favou?rite|bookmark|add[-_]?to[-_]?{_BASKET})
            (?:\.(?:php|aspx?|cgi|jsp|do))?(?:/[^/?]+)?/?(?:\?|$)
    """,
    re.IGNORECASE | re.VERBOSE,
)
_SIGNS_OUT = re.compile(rf"[/?&=_.]{_SIGN_OUT}(?![\w-])", re.IGNORECASE)
_LONGEST = 2048


def is_action(target: str, *, nofollow: bool = False) -> bool:
    """Judge a request's path and query. `nofollow` says that the link to it was so marked."""
    target = target[:_LONGEST]
    if "?" in target and _IN_QUERY.search(target):
        return True
    return bool(_IN_PATH.search(target) or (nofollow and _IF_NOFOLLOW.search(target)))


def is_sign_out(target: str) -> bool:
    return _SIGNS_OUT.search(target) is not None
