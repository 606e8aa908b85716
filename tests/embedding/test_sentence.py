import json

import numpy as np
import pytest
from onnx import TensorProto, helper, numpy_helper, save
from tokenizers import Tokenizer

from gleanery.embedding.sentence import SentenceModel
from gleanery.errors import UsageError
from gleanery.queries import Query
from tests.index.catalogs import names, open_engine, page, write

POOLING = "1_Pooling/config.json"
MEANINGS = {"[UNK]": 0, "walrus": 1, "morse": 1, "trombone": 2, "sackbut": 2, "cheese": 3}


def save_model(folder, *, pooled=False, inputs=(), files=None, **saving):
    """A real ONNX network in which each word's vector is one axis."""
    (folder / "1_Pooling").mkdir(parents=True)
    vocabulary = {word: number for number, word in enumerate(MEANINGS)}
    words = {"type": "WordLevel", "vocab": vocabulary, "unk_token": "[UNK]"}
    description = {"version": "1.0", "added_tokens": [], "pre_tokenizer": {"type": "Whitespace"}, "model": words}
    Tokenizer.from_str(json.dumps(description)).save(str(folder / "tokenizer.json"))
    nodes = [helper.make_node("Gather", ["table", "input_ids"], ["states"])]
    outputs = [helper.make_tensor_value_info("states", TensorProto.FLOAT, [1, None, 4])]
    if pooled:
        nodes.append(helper.make_node("ReduceMax", ["states"], ["pooled"], axes=[1], keepdims=0))
        outputs = [helper.make_tensor_value_info("pooled", TensorProto.FLOAT, [1, 4])]
    graph = helper.make_graph(
        nodes,
        "words",
        [helper.make_tensor_value_info(name, TensorProto.INT64, [1, None]) for name in ("input_ids", *inputs)],
        outputs,
        [numpy_helper.from_array(np.eye(4, dtype=np.float32)[list(MEANINGS.values())], "table")],
    )
    network = helper.make_model(graph, ir_version=8, opset_imports=[helper.make_opsetid("", 17)])
    save(network, str(folder / "model.onnx"), **saving)
    for name, content in (files or {}).items():
        (folder / name).write_text(json.dumps(content))
    return str(folder)


@pytest.fixture
def model(tmp_path):
    return save_model(tmp_path / "model")


@pytest.mark.parametrize(
    ("form", "direction"),
    [
        ({"inputs": ["attention_mask", "position_ids"]}, [0, 1, 2, 1]),
        ({"save_as_external_data": True, "location": "model.onnx_data", "size_threshold": 0}, [0, 1, 2, 1]),
        ({"pooled": True}, [0, 1, 1, 1]),
        ({"files": {POOLING: {"pooling_mode_cls_token": True, "pooling_mode_mean_tokens": False}}}, [0, 1, 0, 0]),
        ({"files": {POOLING: {"pooling_mode": "lasttoken"}}}, [0, 0, 0, 1]),
        ({"files": {"sentence_bert_config.json": {"max_seq_length": 2}}}, [0, 1, 1, 0]),
    ],
)
def test_a_model_is_run_as_its_own_files_say(tmp_path, form, direction):
    [vector] = SentenceModel(save_model(tmp_path, **form)).embed(["walrus trombone sackbut cheese"])
    assert vector == pytest.approx(direction / np.linalg.norm(direction))


def test_queries_and_pages_get_their_own_prompts(tmp_path):
    prompts = {"prompts": {"query": "walrus ", "passage": "trombone "}, "default_prompt_name": None}
    model = SentenceModel(save_model(tmp_path, files={"config_sentence_transformers.json": prompts}))
    assert (model.embed_query("cheese") > 0).tolist() == [False, True, False, True]
    assert (model.embed(["cheese"])[0] > 0).tolist() == [False, False, True, True]


@pytest.mark.parametrize(
    ("form", "message"),
    [
        ({"inputs": ["past_key_values.0.key"]}, "wants the input past_key_values"),
        ({"files": {"model.onnx": "cut short"}}, "cannot be loaded"),
        ({"files": {POOLING: []}}, "config.json cannot be read"),
        ({"files": {POOLING: {"pooling_mode": "median"}}}, "pooling 'median'"),
    ],
)
def test_a_model_that_cannot_be_run_says_why(tmp_path, form, message):
    with pytest.raises(UsageError, match=message):
        SentenceModel(save_model(tmp_path, **form))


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
    assert len(write(tmp_path / "second", pages, model=model, previous=tmp_path / "first")) == 1
    assert embedded == ["\ncheese cheese"]

    engine = open_engine(tmp_path / "second")
    assert [names(engine.search(Query(word))) for word in ("morse", "sackbut")] == [["walrus"], ["trombone"]]


def test_a_folder_without_a_model_is_refused(tmp_path):
    with pytest.raises(UsageError, match="in ONNX form"):
        SentenceModel(str(tmp_path))


def test_a_name_that_is_no_model_is_refused():
    with pytest.raises(UsageError, match="not a folder"):
        SentenceModel("./no/such/folder")
