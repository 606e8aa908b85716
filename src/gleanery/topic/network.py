"""Small networks weigh evidence. `training.topic_model` and `training.link_order` fit them."""

from collections.abc import Mapping
from functools import cache
from importlib.resources import files

import numpy as np
from msgspec import Struct, json

from gleanery.topic.features import Flags, Floats, Numbers

Measures = dict[str, Floats | Flags]
"""Named evidence, with a value for each page or URL."""
Inputs = Mapping[str, Floats | Flags | float]
"""A plain number holds for all the pages."""


class Weights(Struct, frozen=True):
    """One hidden layer of rectified units, as it is stored."""

    hidden: dict[str, list[float]]
    """By the name of the input."""
    hidden_bias: list[float]
    output: list[float]
    output_bias: float
    bounds: list[tuple[float, float]]
    """The range of each input in training. Beyond it, a network's answers would be guesswork."""


class Network:
    """Turns named measures into odds. It refuses any but those that it was trained on."""

    def __init__(self, weights: Weights) -> None:
        self._names = list(weights.hidden)
        self._hidden = np.array(list(weights.hidden.values()), np.float32)
        self._lowest, self._highest = np.array(weights.bounds, np.float32).T
        self._hidden_bias = np.array(weights.hidden_bias, np.float32)
        self._output = np.array(weights.output, np.float32)
        self._output_bias = weights.output_bias

    def log_odds(self, inputs: Inputs) -> Floats:
        if list(inputs) != self._names:
            raise ValueError(f"The weights are for {self._names}, and not for {list(inputs)}. Train them again.")
        matrix = as_matrix(inputs).clip(self._lowest, self._highest)
        hidden = np.maximum(matrix @ self._hidden + self._hidden_bias, 0)
        log_odds: Floats = hidden @ self._output + self._output_bias
        return log_odds

    def probability(self, inputs: Inputs) -> Floats:
        return logistic(self.log_odds(inputs))


def as_matrix(inputs: Inputs) -> Floats:
    """A column for each input, and as many rows as the first has."""
    matrix = np.empty((len(inputs), np.size(next(iter(inputs.values())))), np.float32)
    for row, values in enumerate(inputs.values()):
        matrix[row] = values
    return matrix.T


def of_pages(inputs: Inputs, pages: Numbers) -> Inputs:
    return {name: values[pages] if isinstance(values, np.ndarray) else values for name, values in inputs.items()}


def logistic(log_odds: Floats) -> Floats:
    return np.asarray((np.tanh(log_odds / 2) + 1) / 2, np.float32)


@cache
def shipped_networks(package: str) -> dict[str, Network]:
    stored = json.decode(files(package).joinpath("weights.json").read_bytes(), type=dict[str, Weights])
    return {name: Network(weights) for name, weights in stored.items()}
