"""Adds operators that take some setting up, and their operands, to a graph of `Cases`."""

import numpy as np


def weighting(g, dtype, *biases):
    biases = [True, True, *biases] + ["int32"] * (dtype == "int16")
    return {"per_channel": g.choose([True, False]), "bias": g.choose(biases)}


def real(g, value):
    return g.constant(np.float32(value), "float32")


def emit(g, name, inputs, shape, dtype, *quantisation, **options):
    """An operator that has no float twin to calibrate it."""
    result = g.tensor(shape, dtype, *quantisation)
    g.emit(name, inputs, [result], **options)
    return result


def operand(g, shape, dtype, constant=False):
    return (g.random_constant if constant else g.input)(shape, dtype)


def batch_matmul(g, dtype, batches, rows, depth, columns, constant=None):
    adj_x, adj_y = (g.choose([False, True]) for _ in range(2))
    x = operand(g, [*batches[0], *[rows, depth][:: -1 if adj_x else 1]], dtype, constant == 0)
    y = operand(g, [*batches[1], *[depth, columns][:: -1 if adj_y else 1]], dtype, constant == 1)
    return g.op("BATCH_MATMUL", [x, y], adj_x=adj_x, adj_y=adj_y)


def resize(g, name, x, size, mode):
    return g.like(name, x, size, shape=[x.shape[0], *size, x.shape[3]], **mode)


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
    g.emit(
        "UNIDIRECTIONAL_SEQUENCE_LSTM",
        inputs,
        [result],
        fused_activation_function="TANH",
        **options,
    )
    return result


def svdf(g, x, units, rank=1, memory=5, dtype="int16"):
    """`dtype` is that of the state and of the weights over time."""
    batch, depth = x.shape
    filters, most = units * rank, 127 if dtype == "int8" else 2000
    features = g.constant(g.rng.integers(-127, 128, [filters, depth]), "int8", 0.02 / depth**0.5)
    timing = g.constant(g.rng.integers(-most, most, [filters, memory]), dtype, 0.5 / most)
    state = g.tensor([batch, filters * memory], dtype, 8 / np.iinfo(dtype).max, 0, variable=True)
    bias = g.constant(g.rng.integers(-999, 999, units), "int32", timing.scale * state.scale)
    return emit(g, "SVDF", [x, features, timing, bias, state], [batch, units], "int8", rank=rank)
