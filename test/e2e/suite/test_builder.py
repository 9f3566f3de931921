"""The tests of operators prove little if the models that they build saturate."""

import numpy as np
import pytest

from ethosu_mlir.verify import Reference
from support.tflite.builder import Graph
from support.tflite.surgery import cut, operator_names

LAYERS = {
    "conv2d": lambda g, x: g.conv2d(x, 8, kernel=(3, 2), stride=2, activation="RELU"),
    "dilated": lambda g, x: g.conv2d(x, 8, kernel=3, dilation=2, padding="VALID"),
    "depthwise": lambda g, x: g.depthwise(x, multiplier=2),
    "fully_connected": lambda g, x: g.fully_connected(x, 9, bias=False),
    "pool": lambda g, x: g.pool("AVERAGE_POOL_2D", x, 3),
    "add": lambda g, x: g.op("ADD", [x, g.input([1, 1, 8, 6], x.dtype)]),
    "mul": lambda g, x: g.op("MUL", [x, g.random_constant([6], x.dtype)]),
    "mean": lambda g, x: g.op("MEAN", [x, [1]], keep_dims=True),
    "split": lambda g, x: g.op("SPLIT", [3, x], outputs=2, num_splits=2)[1],
    "tanh": lambda g, x: g.op("TANH", [x]),
    "softmax": lambda g, x: g.op("SOFTMAX", [x], beta=1.0),
}


@pytest.mark.parametrize("dtype", ["int8", "uint8", "int16"])
@pytest.mark.parametrize("layer", LAYERS)
def test_results_spread_over_the_range(layer, dtype):
    g = Graph()
    model = g.build(LAYERS[layer](g, g.input([1, 8, 8, 6], dtype)))
    values = np.concatenate([i.outputs[0] for i in Reference(model, inferences=6).inferences])
    limits = np.iinfo(dtype)
    assert len(np.unique(values)) > 64
    assert np.ptp(values.astype(int)) > 0.4 * (limits.max - limits.min)
    assert np.mean(values == limits.max) < 0.25


def test_cut_gives_every_tensor_that_crosses_it():
    g = Graph()
    a = g.conv2d(g.input([1, 4, 4, 2]), 3)
    b = g.conv2d(g.conv2d(a, 5), 3, stride=4)
    short = cut(g.build(g.op("ADD", [a, b])), -1)
    assert operator_names(short) == ["CONV_2D"] * 3
    outputs = Reference(short, inferences=1).inferences[0].outputs
    assert [output.shape for output in outputs] == [a.shape, b.shape]
