"""Fit one of the small networks that weigh evidence."""

from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from msgspec import json

from gleanery.topic.features import Flags, Floats, Numbers
from gleanery.topic.network import Weights, logistic

BATCH = 512
BLUR = 0.7


def fit(
    names: Sequence[str],
    inputs: Floats,
    truth: Floats,
    importance: Floats,
    *,
    width: int,
    members: int,
    decay: float,
    steps: int,
    rising: Collection[str] = (),
    blurred: Collection[str] = (),
) -> Weights:
    """Fit several networks of this width, and join them into one that gives the mean of their log odds.

    They agree on what the data shows, and their guesses about the rest cancel out. The inputs' standardisation is
    folded into the weights. `blurred` inputs get noise, so that they cannot serve to tell one lesson from another.
    """
    bounds = np.quantile(inputs[:: 1 + len(inputs) // 50_000], [0.001, 0.999], axis=0).astype(np.float32)
    inputs, is_rising = inputs.clip(*bounds), np.isin(names, list(rising))
    centre, spread = inputs.mean(axis=0), inputs.std(axis=0) + 1e-3
    inputs = (inputs - centre) / spread
    random = np.random.default_rng(0)
    is_blurred = np.isin(names, list(blurred))
    inputs[:, is_blurred] += random.normal(0, BLUR, (len(inputs), is_blurred.sum()))
    draws = random.choice(
        len(inputs), (members, steps, BATCH), p=importance.astype(float) / importance.sum(dtype=float)
    )
    fitted = [_descend(inputs, truth, batches, width, decay, is_rising, random) for batches in draws]
    hidden, hidden_bias, output, output_bias = map(np.hstack, zip(*fitted, strict=True))
    return Weights(
        dict(zip(names, _rounded(hidden / spread[:, None]), strict=True)),
        _rounded(hidden_bias - centre / spread @ hidden),
        _rounded(output / members),
        _rounded(output_bias.mean(keepdims=True))[0],
        _rounded(bounds.T),
    )


def _descend(
    inputs: Floats,
    truth: Floats,
    batches: Numbers,
    width: int,
    decay: float,
    is_rising: Flags,
    random: np.random.Generator,
) -> list[Floats]:
    """Minimise the log loss by Adam.

    More of a rising input never lowers the odds: each unit speaks either for or against, and so do its weights.
    """
    signs = np.resize(np.array([1, -1], np.float32), width)
    shapes = [(inputs.shape[1], width), (width,), (width,), (1,)]
    parameters = [random.normal(0, 0.1, shape).astype(np.float32) for shape in shapes]
    hidden, hidden_bias, output, output_bias = parameters
    output[:] = np.abs(output) * signs
    moments = [(np.zeros_like(parameter), np.zeros_like(parameter)) for parameter in parameters]
    for step, batch in enumerate(batches):
        rows = inputs[batch]
        active = np.maximum(rows @ hidden + hidden_bias, 0)
        error = (logistic(active @ output + output_bias) - truth[batch]) / BATCH
        inner = np.outer(error, output) * (active > 0)
        gradients = [rows.T @ inner + decay * hidden, inner.sum(axis=0), error @ active + decay * output, error.sum()]
        for parameter, gradient, (mean, square) in zip(parameters, gradients, moments, strict=True):
            mean += 0.1 * (gradient - mean)
            square += 0.01 * (gradient**2 - square)
            parameter -= 0.005 * (1 - step / len(batches)) * mean / (np.sqrt(square) + 1e-8)
        if is_rising.any():
            output[output * signs < 0] = 0
            hidden[is_rising[:, None] & (hidden * signs < 0)] = 0
    return parameters


def save(networks: dict[str, Weights], package_file: str) -> None:
    """The package's other networks stay as they are."""
    path = Path(package_file).with_name("weights.json")
    path.write_bytes(json.encode(json.decode(path.read_bytes()) | networks) + b"\n")


def _rounded(values: Floats) -> Any:
    return values.astype(float).round(4).tolist()
