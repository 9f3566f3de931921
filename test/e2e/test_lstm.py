"""UNIDIRECTIONAL_SEQUENCE_LSTM, whose state carries over from one inference to the next."""

import numpy as np
import pytest

import ethosu_mlir
import test_tflite_operators as operators
from ethosu_mlir.verify.tflite.flatbuffer import pack, unpack
from harness import check
from tflite_schema import make_buffer

g = operators.g
NAME = "UNIDIRECTIONAL_SEQUENCE_LSTM"


def lstm(g, x, units, time_major=False):
    batch, limit = x.shape[time_major], np.iinfo(x.dtype).max
    hidden_scale = g.rng.uniform(0.7, 1.2) / limit
    hidden = g.tensor([batch, units], x.dtype, hidden_scale, variable=True)
    cell = g.tensor([batch, units], "int16", 2.0 ** g.between(-15, -9), variable=True)

    def weights(source, depth):
        reach = g.rng.uniform(2, 10) / (source.scale * limit * np.sqrt(depth))
        return g.constant(g.rng.integers(-127, 128, [units, depth]), "int8", reach / 127)

    forward = [weights(x, x.shape[2]) for _ in range(4)]
    recurrent = [weights(hidden, units) for _ in range(4)]
    bias_type = "int64" if x.dtype == "int16" else "int32"
    scales = [x.scale * w.scale for w in forward]
    biases = [g.constant(g.rng.uniform(-1, 1, units) / s, bias_type, s) for s in scales]
    inputs = [x, *forward, *recurrent, *[None] * 3, *biases, None, None, hidden, cell, *[None] * 4]
    result = g.tensor([*x.shape[:2], units], **hidden.quantisation)
    options = {"cell_clip": g.choose([0.0, 0.9, 10.0]), "time_major": time_major}
    g.emit(NAME, inputs, [result], fused_activation_function="TANH", **options)
    return result


@operators.types(operators.SIGNED)
@pytest.mark.parametrize("time_major", [False, True])
def test_lstm(g, dtype, time_major):
    shapes = [[1, 1, 7], [1, 4, 20], [3, 1, 5], *([*g.between(2, 5, 2), 9] for _ in range(2))]
    outputs = [lstm(g, g.input(shape, dtype), g.between(1, 40), time_major) for shape in shapes]
    g.check([*outputs, lstm(g, outputs[-1], 16, time_major)])


def test_state_survives_other_operators(g):
    x = lstm(g, g.fully_connected(g.input([2, 3, 8]), 12, keep_num_dims=True), 10)
    x = lstm(g, g.op("LOGISTIC", [x]), 6)
    model = g.build(g.fully_connected(x, 300, keep_num_dims=True))
    assert check(model, "ethos-u65-256", "--ignore-ops", "LOGISTIC") == ["LOGISTIC"]


def test_state_starts_reset_whatever_its_buffer_holds(g):
    compiled = ethosu_mlir.compile(g.build(lstm(g, g.input([1, 3, 8]), 6)))
    raw = unpack(compiled)
    for tensor in raw.subgraphs[0].tensors:
        if tensor.isVariable:
            tensor.buffer = len(raw.buffers)
    raw.buffers.append(make_buffer(np.full(64, 77, np.uint8)))
    x = g.rng.integers(-128, 128, [1, 3, 8])
    np.testing.assert_array_equal(ethosu_mlir.run(pack(raw), x), ethosu_mlir.run(compiled, x))
