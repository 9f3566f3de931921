"""What the tests of TFLite operators are written with."""

import numpy as np
import pytest

from support.environment import CONFIGS, U85_CONFIGS
from support.harness import check
from support.tflite.builder import Graph

NARROW = ["int8", "uint8", "int16"]
SIGNED = ["int8", "int16"]
ACTIVATIONS = ["NONE", "RELU", "RELU6", "RELU_N1_TO_1"]
RELUS = ["RELU", "RELU6", "RELU_0_TO_1", "RELU_N1_TO_1"]
UNARY = {
    "int8": [*RELUS, "ABS", "NEG", "ELU", "EXP", "LOG", "LOGISTIC", "TANH", "HARD_SWISH"],
    "uint8": [*RELUS, "LOGISTIC", "TANH", "HARD_SWISH"],
    "int16": ["RELU", "RELU6", "ABS", "NEG", "EXP", "LOGISTIC", "TANH"],
}
COMPARISONS = ["EQUAL", "NOT_EQUAL", "LESS", "LESS_EQUAL", "GREATER", "GREATER_EQUAL"]
MODES = [{}, {"align_corners": True}, {"half_pixel_centers": True}]


class Cases(Graph):
    """A graph that draws what it needs, and whose outputs must all come from the NPU."""

    def between(self, low, high, size=None):
        return self.rng.integers(low, high + 1, size).tolist()

    def choose(self, options):
        return options[self.between(0, len(options) - 1)]

    def shape(self, rank=None, most=7):
        return self.between(1, most, rank or self.between(1, 5))

    def image(self, dtype, depth=None, least=1):
        sizes = [self.between(1, 2), *self.between(least, least + 14, 2)]
        return self.input([*sizes, depth or self.between(1, 20)], dtype)

    def sweep(self, dtype, **quantisation):
        """An input whose noise takes nearly every 8-bit value, over a random range."""
        scale = 2 ** self.rng.uniform(0, 5) / 2 ** np.iinfo(dtype).bits
        return self.input([2, 17, 31], dtype, **{"scale": scale} | quantisation)

    def pair(self, dtype):
        """Two tensors that broadcast. One may be constant, and the scales may be equal."""
        full = self.shape()
        shapes = [[self.choose([size, size, 1]) for size in full] for _ in range(2)]
        first = self.input(shapes[0], dtype)
        second = self.choose([self.input, self.random_constant])(
            shapes[1][self.between(0, len(full) - 1) :],
            dtype,
            self.choose([None, first.scale, first.scale / 20]),
        )
        return self.choose([[first, second], [second, first]])

    def window(self, reach):
        """Options for a window that covers `reach`, and the least size of its input."""
        padding = self.choose(["SAME", "VALID"])
        options = {"stride": self.between(1, 5, 2), "activation": self.choose(ACTIVATIONS)}
        return options | {"padding": padding}, reach if padding == "VALID" else 1

    def like(self, name, x, *operands, shape=None, **options):
        """An operator whose result has the quantisation of its input."""
        result = self.tensor(x.shape if shape is None else shape, **x.quantisation)
        self.emit(name, [x, *operands], [result], **options)
        return result

    def check(self, outputs, *flags, inferences=5):
        """On a U55 or a U65, and on a U85."""
        model = self.build(*outputs)
        for config in (self.choose(CONFIGS), self.choose(U85_CONFIGS)):
            assert check(model, config, *flags, inferences=inferences) == [], config


def types(names):
    return pytest.mark.parametrize("dtype", names)
