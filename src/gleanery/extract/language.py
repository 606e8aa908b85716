"""Tells which language a text is in."""

import re
from collections import Counter

from turbohtml.detect import LanguageDetection, detect_language

_SAMPLE = 600  # characters
_SHORTEST_TO_OVERRULE = 200
_ANY, _LIKELY, _CERTAIN = (LanguageDetection(threshold=least) for least in (0, 0.5, 0.95))
_ENGLISH_WORDS = (" the ", " and ", " with ", " that ", " you ", " from ", " this ")
_TAG = re.compile(r"\s*([a-z]{2,3})(?:$|[-_,;\s])")
_SENTENCE_END = re.compile(r"\w[.!?] |[。।]")
_LATIN = re.compile(r"[A-Za-z]+")
_OTHER_SCRIPT = re.compile(r"[\u0370-\u1cff\u3040-\ud7af]")
_WORD = re.compile(r"[^\W\d_]+")
_IN_IDENTIFIER = re.compile(r"[_<>=]|::|\w\(|[a-z][A-Z]|[a-z]\.[A-Za-z]")
_CODED = 0.15  # of a text's characters
_ACCENTED = re.compile(r"[^\W\x00-\x7f]")
_SHORT = 300  # characters; in less, trigrams alone are often sure and wrong
_LONG = 30_000
_FEWEST_LETTERS = 25
_FUNCTION_WORDS = {
    "en": "the of and to in on at by for from with is are was be not this that it its as an or no has you can will",
    "de": "der die das und ist nicht ein eine einen von mit für auf zu den dem des im in an bei oder wird werden sich",
    "fr": "le la les de des du un une et est en pas pour dans sur par au aux avec que qui ne ou sont il ce à",
    "es": "el la los las de del un una y es en no para por con que se al está como su",
    "it": "il lo la le gli di del della dei un una e è in non per con che da al nel sono",
    "pt": "o os de do da dos das um uma e é em no na não para por com que se ao foi",
    "ca": "el la els les de del un una i és en no per amb que al",
    "ro": "de la în și şi nu cu un o este pentru din pe să care",
    "nl": "de het een en van is niet in op voor met te aan dat zijn wordt bij naar",
    "sv": "och att det en ett är inte på för med av till som den har kan i",
    "da": "og at det en et er ikke på for med af til som den har kan i",
    "nb": "og å det en et er ikke på for med av til som den har kan i",
    "pl": "i w z na nie do się jest że dla lub od przez",
    "cs": "v na se je není pro z do že nebo nelze při",
    "hr": "i u je na za se nije od ili da ne",
    "fi": "ja ei on ole tai että kun ovat",
    "hu": "az és nem egy van vagy hogy meg",
    "tr": "ve bir bu için ile değil veya olarak",
    "id": "yang dan di tidak untuk dengan dari ini ke atau",
}
_FUNCTION_WORD_SETS = {language: frozenset(words.split()) for language, words in _FUNCTION_WORDS.items()}
_SWAHILI = frozenset({"na", "ya", "wa", "kwa", "katika", "ni", "za", "cha", "kuwa", "kama", "hiyo", "huyo", "baada"})
_FEWEST_SWAHILI = 4  # the detector lacks the language, and takes it for Shona or Zulu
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
    if len(text) > _LONG:
        text = text[len(text) // 3 :]  # a book may open with a licence in another language
    sample = _sample(text)
    is_short = len(sample) < _SHORT and not _OTHER_SCRIPT.search(sample)
    if not is_short and (_plainly_english(sample) or _plainly_english(text[: 30 * _SAMPLE])):
        return "en"
    guess = _of_short_text(sample) if is_short else _by_trigrams(sample, _LIKELY)
    if guess not in _FUNCTION_WORDS and len(_SWAHILI.intersection(sample.split())) >= _FEWEST_SWAHILI:
        return "sw"
    if guess == "en" or not (_is_code(sample) or _is_unsupported(guess, sample)):
        return guess
    return "en" if len(_FUNCTION_WORD_SETS["en"].intersection(text[: 10 * _SAMPLE].split())) > 2 else ""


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
    detected = "" if _is_code(sample) else _by_trigrams(sample, _CERTAIN)
    return detected if detected and "en" in (language, detected) else language


def _of_short_text(sample: str) -> str:
    """Trigrams count only where function words or accented letters bear them out. Names alone tell nothing."""
    words = _words(sample)
    votes = Counter({language: len(words & known) for language, known in _FUNCTION_WORD_SETS.items()})
    (leader, most), (_, next_most) = votes.most_common(2)
    guess = _by_trigrams(sample, _ANY)
    # A word such as "in" belongs to several languages, and a few English names are enough to sway trigrams.
    is_tie_with_english = most == votes["en"] == 1 and sample.isascii()
    if most and votes[guess] == most and (guess == "en" or not is_tie_with_english):
        return guess
    if most > next_most and (most > 1 or (leader == "en" and sample.isascii())):
        return leader
    has_accents = sum(not word.isascii() for word in words) * 5 >= len(words)
    is_long = len(sample) >= (_FEWEST_LETTERS if has_accents else 3 * _FEWEST_LETTERS)
    return _by_trigrams(sample, _CERTAIN) if is_long and (has_accents or not (most or guess in _FUNCTION_WORDS)) else ""


def _is_unsupported(guess: str, sample: str) -> bool:
    """Whether a sample without accents lacks the small words of the language, as an index or a list of names does."""
    if not guess or len(_ACCENTED.findall(sample)) > len(sample) / 100:
        return False
    if guess in _FUNCTION_WORD_SETS:
        return _words(sample).isdisjoint(_FUNCTION_WORD_SETS[guess] - _FUNCTION_WORD_SETS["en"])
    pieces = sample.split()
    return not sample.isupper() and 2 * sum(piece.isalpha() and piece.islower() for piece in pieces) < len(pieces)


def _words(sample: str) -> set[str]:
    """Its words in lower case. Among other text, capitals such as "ET" or an index's "W" are no words."""
    return {word.lower() for word in _WORD.findall(sample) if not word.isupper() or sample.isupper()}


def _is_code(sample: str) -> bool:
    """Whether the text is mostly a program's names, which trigrams take for French or Latin."""
    if not sample.isascii() and len(_ACCENTED.findall(sample)) > len(sample) / 100:
        return False
    return sum(map(len, filter(_IN_IDENTIFIER.search, sample.split()))) > _CODED * len(sample)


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
