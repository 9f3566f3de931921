"""UNIDIRECTIONAL_SEQUENCE_LSTM, whose state carries over from one inference to the next."""

import numpy as np
import pytest

import ethosu_mlir
from ethosu_mlir.verify.tflite.flatbuffer import pack, unpack
from support.harness import check
from support.tflite.cases import SIGNED, types
from support.tflite.layers import lstm
from support.tflite.schema import make_buffer


@types(SIGNED)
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
