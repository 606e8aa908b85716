import numpy as np
import pytest

from gleanery.embedding import default_embedding

SUBJECTS = ["football match in the stadium", "hospital doctors treat a disease", "bread from the bakery"]


@pytest.mark.parametrize(
    "texts",
    [
        ["Das Fußballspiel im Stadion", "Ärzte im Krankenhaus behandeln eine Krankheit", "Brot aus der Bäckerei"],
        ["футбольный матч на стадионе", "врачи в больнице лечат болезнь", "хлеб из пекарни"],
        ["体育场里的足球比赛", "医院的医生治疗疾病", "面包店的面包"],
        ["مباراة كرة القدم في الملعب", "أطباء المستشفى يعالجون المرض", "خبز من المخبز"],
    ],
)
def test_a_text_is_near_its_english_translation_and_far_from_its_neighbours(texts):
    vectors = default_embedding().embed(texts)
    across = vectors @ default_embedding().embed(SUBJECTS).T
    assert across.diagonal().min() > 0.4
    assert (vectors @ vectors.T)[np.triu_indices(3, 1)].max() < 0.3


def test_a_compound_that_the_glossary_lacks_is_read_by_its_parts():
    compound, meaning = default_embedding().embed(["Die neue Krankenhausbibliothek wurde eröffnet", "hospital library"])
    assert compound @ meaning > 0.5


def test_a_text_with_no_known_word_has_no_direction():
    assert not default_embedding().embed(["", "?!", "2024", "\ud800"]).any()


def test_texts_in_an_unknown_script_are_alike_if_they_share_words_but_a_query_in_it_means_nothing():
    first, second, other = default_embedding().embed(["እግር ኳስ ውድድር ቡድን", "የዓለም እግር ኳስ ቡድን", "ጤና በሽታ ሕክምና ሆስፒታል"])
    assert first @ second > 0.5 > 0.2 > first @ other
    assert not default_embedding().embed_query("እግር ኳስ").any()


def test_a_rare_english_word_is_read_by_its_meaning_and_not_by_its_tokens():
    okapi, giraffe, interface = map(default_embedding().embed_query, ["okapi", "giraffe", "api"])
    assert okapi @ giraffe > okapi @ interface
