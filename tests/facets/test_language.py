import pytest

from gleanery.extract.language import identify

SIGNATURES = "constexpr complex & std::complex< float >::operator*= ( const complex< _Tp > & __z )\n" * 6
MODULES = "MonomorphismRestriction\tGHC.LanguageExtensions\nMonadComprehensions\tGHC.LanguageExtensions\n" * 4
FRENCH = "La fonction getValue() renvoie la valeur de std::vector, qui est créée à la première étape du calcul. " * 4


@pytest.mark.parametrize(
    ("text", "declared", "language"),
    [
        (SIGNATURES, "", ""),
        (MODULES, "", ""),
        (MODULES + "Returns a list of extensions to be set.", "", "en"),
        (MODULES.replace("\n", ". "), "en", "en"),
        (FRENCH, "", "fr"),
    ],
)
def test_the_names_in_a_program_are_no_foreign_language(text, declared, language):
    assert identify(text, declared) == language


def test_a_function_word_that_english_shares_makes_no_record_foreign():
    assert identify("Lamp 14 in brass\ngreen", "") == ""


@pytest.mark.parametrize(
    "text",
    [
        "Event Tracer (ET) User's Guide\nVersion 1.6.5",
        "System Architecture Support Libraries (SASL) Release Notes\nVersion 4.2, Applications Reference Manual",
        "Index - J\nContents\nAll A B C D E F G H I J K L M N O P Q R S T U V W Z",
        "accept-exact-dirs, completion style\nparameter, completion context\ncommand, completion tag\n" * 9,
    ],
)
def test_an_index_or_a_title_page_is_in_no_foreign_language(text):
    assert identify(text, "") in ("en", "")


def test_swahili_is_not_taken_for_a_language_that_the_detector_knows():
    text = "Wakulima wa mkoa huu wamepata mavuno mengi ya mahindi katika msimu huu, na bei imeshuka kwa kiasi kikubwa. "
    assert identify(text, "") == identify(text * 4, "") == "sw"
