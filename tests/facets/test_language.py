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
