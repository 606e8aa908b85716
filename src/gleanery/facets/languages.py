"""The names of languages, in English and in themselves, by ISO 639-1 code."""

_TABLE = """
    af Afrikaans | ak Akan | am Amharic አማርኛ | ar Arabic العربية | az Azerbaijani Azərbaycanca
    be Belarusian Беларуская | bg Bulgarian Български | bn Bengali বাংলা | bo Tibetan | br Breton Brezhoneg
    bs Bosnian Bosanski | ca Catalan Català | cs Czech Čeština | cy Welsh Cymraeg | da Danish Dansk | de German Deutsch
    el Greek Ελληνικά | en English | eo Esperanto | es Spanish Español | et Estonian Eesti | eu Basque Euskara
    fa Persian فارسی | fi Finnish Suomi | fr French Français | ga Irish Gaeilge | gl Galician Galego
    gu Gujarati ગુજરાતી | ha Hausa | he Hebrew עברית | hi Hindi हिन्दी | hr Croatian Hrvatski | hu Hungarian Magyar
    hy Armenian Հայերեն | id Indonesian | ig Igbo | is Icelandic Íslenska | it Italian Italiano | ja Japanese 日本語
    jv Javanese | ka Georgian ქართული | kk Kazakh Қазақша | km Khmer | kn Kannada | ko Korean 한국어 | ku Kurdish Kurdî
    la Latin | lo Lao | lt Lithuanian Lietuvių | lv Latvian Latviešu | mk Macedonian Македонски | ml Malayalam
    mn Mongolian Монгол | mr Marathi मराठी | ms Malay | mt Maltese Malti | my Burmese | nb Norwegian Norsk | ne Nepali
    nl Dutch Nederlands | nn Nynorsk | no Norwegian Norsk | om Oromo | or Odia | pa Punjabi | pl Polish Polski
    ps Pashto | pt Portuguese Português | ro Romanian Română | ru Russian Русский | rw Kinyarwanda | si Sinhala
    sk Slovak Slovenčina | sl Slovenian Slovenščina | sn Shona | so Somali Soomaali | sq Albanian Shqip
    sr Serbian Српски | sv Swedish Svenska | sw Swahili Kiswahili | ta Tamil தமிழ் | te Telugu | th Thai ไทย
    ti Tigrinya | tk Turkmen | tl Tagalog | tr Turkish Türkçe | uk Ukrainian Українська | ur Urdu اردو | uz Uzbek
    vi Vietnamese | xh Xhosa isiXhosa | yi Yiddish | yo Yoruba | zh Chinese 中文 | zu Zulu isiZulu
"""
_ROWS = [row.split() for line in _TABLE.strip().splitlines() for row in line.split("|")]
_NAMES = {code: english for code, english, *_ in _ROWS}
_CODES = {name.casefold(): row[0] for row in reversed(_ROWS) for name in row}


def language_name(code: str) -> str:
    """The English name of a language, or its code if that is unknown."""
    return _NAMES.get(code, code)


def language_code(name: str) -> str:
    """The code for "German", "Deutsch" or "de", or an empty string if the text names no known language."""
    return _CODES.get(name.casefold(), "")
