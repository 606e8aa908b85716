"""Which language is this text in?"""

import re

from turbohtml.detect import LanguageDetection, detect_language

_SAMPLE = 600  # characters
_SHORTEST_TO_OVERRULE = 200
_LIKELY, _CERTAIN = LanguageDetection(threshold=0.5), LanguageDetection(threshold=0.95)
_ENGLISH_WORDS = (" the ", " and ", " with ", " that ", " you ", " from ", " this ")
_TAG = re.compile(r"\s*([a-z]{2,3})(?:$|[-_,;\s])")
_SENTENCE_END = re.compile(r"\w[.!?] |[。।]")
_LATIN = re.compile(r"[A-Za-z]+")
_OTHER_SCRIPT = re.compile(r"[\u0370-\u1cff\u3040-\ud7af]")
_NO_LANGUAGE = ("und", "mul", "zxx", "mis")
_TWO_LETTERS = {
    pair[:3]: pair[4:]
    for pair in """
    afr:af aka:ak amh:am ara:ar aze:az bel:be ben:bn bul:bg cat:ca ces:cs cmn:zh cym:cy dan:da deu:de ell:el eng:en
    epo:eo est:et fin:fi fra:fr guj:gu heb:he hin:hi hrv:hr hun:hu hye:hy ind:id ita:it jav:jv jpn:ja kan:kn kat:ka
    khm:km kor:ko lat:la lav:lv lit:lt mal:ml mar:mr mkd:mk mya:my nep:ne nld:nl nob:nb ori:or pan:pa pes:fa pol:pl
    por:pt ron:ro rus:ru sin:si slk:sk slv:sl sna:sn spa:es srp:sr swe:sv tam:ta tel:te tgl:tl tha:th tuk:tk tur:tr
    ukr:uk urd:ur uzb:uz vie:vi yid:yi zho:zh zul:zu
    """.split()  # noqa: SIM905
}


def detect(text: str) -> str:
    """The two-letter code of the text's language, or an empty string if it is unclear."""
    sample = _sample(text)
    return "en" if _plainly_english(sample) or _plainly_english(text[: 30 * _SAMPLE]) else _by_trigrams(sample, _LIKELY)


def identify(text: str, declared: str) -> str:
    """The primary subtag of a declared language where that is credible, and otherwise the detected language.

    Two declarations are often wrong: English, which templates default to, and any other over untranslated English.
    """
    tag = _TAG.match(declared.lower())
    if tag is None or tag[1] in _NO_LANGUAGE:
        return detect(text)
    language, sample = _TWO_LETTERS.get(tag[1], tag[1]), _sample(text)
    if len(sample) < _SHORTEST_TO_OVERRULE or (language == "en") == _plainly_english(sample):
        return language
    # Lists of names and code listings look like any language. Only sentences with no English in them overrule it.
    if language == "en" and (any(word in text for word in _ENGLISH_WORDS[:2]) or not _SENTENCE_END.search(sample)):
        return language
    detected = _by_trigrams(sample, _CERTAIN)
    return detected if detected and "en" in (language, detected) else language


def _sample(text: str) -> str:
    """The longest of the first lines, as they are the likeliest to be prose."""
    lines = sorted(text[: 10 * _SAMPLE].split("\n"), key=len, reverse=True)
    if len(lines) <= 2 and len(text) > _SAMPLE:  # a text with no lines often opens with a table of names
        lines = [text[start : start + _SAMPLE] for start in range(len(text) // 4, len(text), len(text) // 4)]
    return " ".join(line[: _SAMPLE // 3] for line in lines[:40])[:_SAMPLE] if len(lines) > 2 else text[:_SAMPLE]


def _plainly_english(sample: str) -> bool:
    """A shortcut for the commonest case, at a twentieth of the detector's cost."""
    return sum(map(sample.count, _ENGLISH_WORDS)) * 120 > len(sample) > 0.9 * len(sample.encode(errors="replace"))


def _by_trigrams(sample: str, options: LanguageDetection) -> str:
    # Text in another script often carries Latin names and code, with many letters to each word.
    if not sample.isascii() and len(_OTHER_SCRIPT.findall(sample)) > len(sample) / 8:
        sample = _LATIN.sub("", sample)
    return _TWO_LETTERS.get(detect_language(sample, options).language or "", "")
