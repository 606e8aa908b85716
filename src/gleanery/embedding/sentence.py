"""A sentence transformer in ONNX form, from Hugging Face or a folder. Needs the `models` extra."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np
from tokenizers import Tokenizer, Truncation

from gleanery.embedding.static import Vectors
from gleanery.errors import UsageError

_NETWORK_FILES = ("onnx/model.onnx", "model.onnx")
_TOKENIZER_FILE = "tokenizer.json"
_MAX_TOKENS = 256


class SentenceModel:
    """Embeds a text as the mean of the network's token vectors."""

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
        self._session = onnxruntime.InferenceSession(network, options, providers=["CPUExecutionProvider"])
        self._inputs = [given.name for given in self._session.get_inputs()]
        self._tokenizer = Tokenizer.from_file(str(folder / _TOKENIZER_FILE)).compile()

    def embed(self, texts: Sequence[str]) -> Vectors:
        # One text at a time: on a CPU, padding costs more than batching saves.
        return np.stack([self._embed_one(text) for text in texts])

    def _embed_one(self, text: str) -> Vectors:
        ids = np.array([self._tokenizer.encode(text, padding=None, truncation=Truncation(_MAX_TOKENS)).ids], np.int64)
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        states = self._session.run(None, {name: inputs[name] for name in self._inputs})[0]
        mean: Vectors = states[0].mean(axis=0)
        return mean / np.linalg.norm(mean)


def _network_in(folder: Path) -> Path | None:
    return next((folder / file for file in _NETWORK_FILES if (folder / file).is_file()), None)


def _download(name: str) -> Path:
    from huggingface_hub import snapshot_download

    files = [_TOKENIZER_FILE, *_NETWORK_FILES]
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
