"""Run a sentence transformer in ONNX form, from Hugging Face or a folder. It needs the `models` extra.

Its pooling, prompts and length are read from the files that Sentence Transformers saves beside a model.
"""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

import msgspec
import numpy as np
from msgspec import Struct
from tokenizers import Tokenizer, Truncation

from gleanery.embedding.static import Vectors, unit
from gleanery.errors import UsageError

_NETWORK_FILES = ("onnx/model.onnx", "model.onnx")
_TOKENIZER_FILE = "tokenizer.json"
_POOLING_FILE = "1_Pooling/config.json"
_PROMPTS_FILE = "config_sentence_transformers.json"
_LENGTH_FILE = "sentence_bert_config.json"
_POOLED_OUTPUT = "sentence_embedding"
_MAX_TOKENS = 256
_INPUTS = {"input_ids", "attention_mask", "token_type_ids", "position_ids"}
_POOLERS: dict[str, Callable[[Vectors], Vectors]] = {
    "mean": lambda states: states.mean(axis=0),
    "mean_sqrt_len": lambda states: states.mean(axis=0),
    "weightedmean": lambda states: np.arange(1, len(states) + 1, dtype=np.float32) @ states,
    "max": lambda states: states.max(axis=0),
    "cls": lambda states: states[0],
    "lasttoken": lambda states: states[-1],
}

Config = TypeVar("Config")


class _Prompts(Struct):
    prompts: dict[str, str | None] = {}
    default_prompt_name: str | None = None

    def first(self, *names: str) -> str:
        return next(filter(None, map(self.prompts.get, (*names, self.default_prompt_name or ""))), "")


class _Length(Struct):
    max_seq_length: int | None = None


class SentenceModel:
    """Embeds the opening of a text with a transformer."""

    def __init__(self, name: str) -> None:
        try:
            import onnxruntime
        except ImportError as error:
            raise UsageError(f"The model {name} needs more packages. Install 'gleanery[models]'.") from error

        folder = Path(name) if Path(name).is_dir() else _download(name)
        network = _network_in(folder)
        if network is None or not (folder / _TOKENIZER_FILE).is_file():
            raise UsageError(
                f"{name} lacks {_TOKENIZER_FILE} or {_NETWORK_FILES[0]}. "
                "Name a sentence model in ONNX form, such as Xenova/all-MiniLM-L6-v2."
            )
        options = onnxruntime.SessionOptions()
        # Idle threads would otherwise spin, and take the cores from the server's other work.
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        try:
            self._session = onnxruntime.InferenceSession(network, options, providers=["CPUExecutionProvider"])
            self._tokenizer = Tokenizer.from_file(str(folder / _TOKENIZER_FILE)).compile()
        except Exception as error:  # neither library's errors have a narrower base
            raise UsageError(f"The model {name} cannot be loaded ({error}). Copy or download it again.") from error

        self._inputs = {
            given.name: np.int32 if "int32" in given.type else np.int64 for given in self._session.get_inputs()
        }
        if unknown := sorted(self._inputs.keys() - _INPUTS):
            raise UsageError(f"The model {name} wants the input {unknown[0]}. Export it for feature extraction.")
        outputs = [output.name for output in self._session.get_outputs()]
        self._output = _POOLED_OUTPUT if _POOLED_OUTPUT in outputs else outputs[0]
        self._poolers = _poolers(folder / _POOLING_FILE)
        prompts = _read(folder / _PROMPTS_FILE, _Prompts)
        self._query_prompt, self._page_prompt = prompts.first("query"), prompts.first("document", "passage", "corpus")
        length = _read(folder / _LENGTH_FILE, _Length).max_seq_length
        self._truncation = Truncation(min(length or _MAX_TOKENS, _MAX_TOKENS))

    def embed(self, texts: Sequence[str]) -> Vectors:
        # One text at a time: on a CPU, padding costs more than batching saves.
        return np.stack([self._embed_one(self._page_prompt + text) for text in texts])

    def embed_query(self, text: str) -> Vectors:
        return self._embed_one(self._query_prompt + text)

    def _embed_one(self, text: str) -> Vectors:
        ids = np.array([self._tokenizer.encode(text, padding=None, truncation=self._truncation).ids])
        inputs = {
            "input_ids": ids,
            "attention_mask": np.ones_like(ids),
            "token_type_ids": np.zeros_like(ids),
            "position_ids": np.arange(ids.size)[None],
        }
        [[output]] = self._session.run(
            [self._output], {name: inputs[name].astype(kind) for name, kind in self._inputs.items()}
        )
        output = output.astype(np.float32)
        return unit(output if output.ndim == 1 else np.concatenate([pool(output) for pool in self._poolers]))


def _poolers(path: Path) -> list[Callable[[Vectors], Vectors]]:
    """Newer files name their modes. Older ones have a flag for each, such as `pooling_mode_cls_token`."""
    config = _read(path, dict[str, object])
    named = config.get("pooling_mode") or [
        flag.removeprefix("pooling_mode_")
        for flag, is_set in config.items()
        if flag.startswith("pooling_mode_") and is_set
    ]
    modes = [re.sub("_tokens?$", "", str(mode)) for mode in (named if isinstance(named, list) else [named])] or ["mean"]
    if unknown := sorted(set(modes) - _POOLERS.keys()):
        raise UsageError(f"{path} asks for the pooling {unknown[0]!r}. The known ones are {', '.join(_POOLERS)}.")
    return [_POOLERS[mode] for mode in modes]


def _read(path: Path, kind: type[Config]) -> Config:
    try:
        return msgspec.json.decode(path.read_bytes() if path.is_file() else b"{}", type=kind)
    except msgspec.DecodeError as error:
        raise UsageError(f"{path} cannot be read ({error}). Copy or download the model again.") from error


def _network_in(folder: Path) -> Path | None:
    return next((folder / file for file in _NETWORK_FILES if (folder / file).is_file()), None)


def _download(name: str) -> Path:
    from huggingface_hub import snapshot_download

    # A large network keeps its weights beside it, in model.onnx_data or model.onnx.data.
    files = [_TOKENIZER_FILE, _POOLING_FILE, _PROMPTS_FILE, _LENGTH_FILE, *(f"{file}*" for file in _NETWORK_FILES)]
    # A copy at hand is never replaced: queries must be embedded by the very model that embedded the pages.
    with suppress(OSError, ValueError):
        if _network_in(folder := Path(snapshot_download(name, allow_patterns=files, local_files_only=True))):
            return folder
    try:
        return Path(snapshot_download(name, allow_patterns=files))
    except (OSError, ValueError) as error:
        raise UsageError(
            f"The model {name} is not a folder, and Hugging Face did not give it. Check the name and the network."
        ) from error
