"""The small networks that weigh evidence. `training.topic_model` and `training.link_order` fit them."""

from importlib.resources import files

import numpy as np
from msgspec import Struct, json

from gleanery.topic.features import Floats


class Weights(Struct, frozen=True):
    """One hidden layer of rectified units, as it is stored."""

    hidden: list[list[float]]
    hidden_bias: list[float]
    output: list[float]
    output_bias: float


class Network:
    def __init__(self, weights: Weights) -> None:
        self._hidden = np.array(weights.hidden, np.float32)
        self._hidden_bias = np.array(weights.hidden_bias, np.float32)
        self._output = np.array(weights.output, np.float32)
        self._output_bias = weights.output_bias

    def log_odds(self, inputs: Floats) -> Floats:
        log_odds: Floats = np.maximum(inputs @ self._hidden + self._hidden_bias, 0) @ self._output + self._output_bias
        return log_odds

    def probability(self, inputs: Floats) -> Floats:
        return logistic(self.log_odds(inputs))


def logistic(log_odds: Floats) -> Floats:
    return np.asarray((np.tanh(log_odds / 2) + 1) / 2, np.float32)


def shipped_networks(package: str) -> list[Network]:
    stored = files(package).joinpath("weights.json").read_bytes()
    return [Network(weights) for weights in json.decode(stored, type=list[Weights])]
