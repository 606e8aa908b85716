"""Which language is this text in?"""


def detect(text: str) -> str:
    """The ISO 639-1 code of the text's language, or an empty string if it is unclear."""
    return "en" if " the " in text else ""
