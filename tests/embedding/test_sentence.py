import json

import numpy as np
import pytest
from onnx import TensorProto, helper, numpy_helper, save
from tokenizers import Tokenizer

from gleanery.embedding.sentence import SentenceModel
from gleanery.errors import UsageError
from gleanery.queries import Query
from tests.index.catalogs import names, open_engine, page, write

MEANINGS = {"[UNK]": 0, "walrus": 1, "morse": 1, "trombone": 2, "sackbut": 2, "cheese": 3}


@pytest.fixture
def model(tmp_path):
    """A real ONNX network in which each word's vector is one axis."""
    folder = tmp_path / "model"
    folder.mkdir()
    vocabulary = {word: number for number, word in enumerate(MEANINGS)}
    words = {"type": "WordLevel", "vocab": vocabulary, "unk_token": "[UNK]"}
    description = {"version": "1.0", "added_tokens": [], "pre_tokenizer": {"type": "Whitespace"}, "model": words}
    Tokenizer.from_str(json.dumps(description)).save(str(folder / "tokenizer.json"))
    graph = helper.make_graph(
        [helper.make_node("Gather", ["table", "input_ids"], ["states"])],
        "words",
        [helper.make_tensor_value_info("input_ids", TensorProto.INT64, [1, None])],
        [helper.make_tensor_value_info("states", TensorProto.FLOAT, [1, None, 4])],
        [numpy_helper.from_array(np.eye(4, dtype=np.float32)[list(MEANINGS.values())], "table")],
    )
    save(helper.make_model(graph, ir_version=8, opset_imports=[helper.make_opsetid("", 17)]), folder / "model.onnx")
    return str(folder)


def test_a_text_is_the_mean_of_its_opening_tokens(model):
    mixed, long = SentenceModel(model).embed(["walrus trombone", "cheese " * 256 + "walrus " * 1000])
    assert mixed == pytest.approx([0, 0.5**0.5, 0.5**0.5, 0])
    assert long == pytest.approx([0, 0, 0, 1])


def test_search_uses_the_model_that_the_catalog_was_built_with(tmp_path, model, monkeypatch):
    pages = [page(word, word) for word in ("walrus", "trombone", "cheese")]
    write(tmp_path / "default", pages)
    assert len(write(tmp_path / "first", pages, model=model, previous=tmp_path / "default")) == 3

    embedded, embed = [], SentenceModel.embed
    monkeypatch.setattr(SentenceModel, "embed", lambda self, texts: embedded.extend(texts) or embed(self, texts))
    pages[2] = page("cheese", "cheese cheese")
    assert len(write(tmp_path / "second", pages, model=model, previous=tmp_path / "first")) == 3
    assert embedded == ["\ncheese cheese"]

    engine = open_engine(tmp_path / "second")
    assert [names(engine.search(Query(word))) for word in ("morse", "sackbut")] == [["walrus"], ["trombone"]]


def test_a_folder_without_a_model_is_refused(tmp_path):
    with pytest.raises(UsageError, match="in ONNX form"):
        SentenceModel(str(tmp_path))


def test_a_name_that_is_no_model_is_refused():
    with pytest.raises(UsageError, match="not a folder"):
        SentenceModel("./no/such/folder")
