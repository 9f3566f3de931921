"""Matrix products, transposed convolutions, resizes and argmax, against their reference kernels."""

import numpy as np
import pytest

from support.harness import check
from support.tflite.builder import window
from support.tflite.cases import ACTIVATIONS, MODES, NARROW, SIGNED, types
from support.tflite.layers import batch_matmul, resize


@types(SIGNED)
@pytest.mark.parametrize("constant", [None, 0, 1])
def test_batch_matmul(g, dtype, constant):
    outputs = []
    for _ in range(6):
        full = g.between(1, 3, g.between(0, 3))
        batches = [[g.choose([size, size, 1]) for size in full] for _ in range(2)]
        batches[g.between(0, 1)][: g.between(0, 1)] = []
        outputs.append(batch_matmul(g, dtype, batches, *g.between(1, 20, 3), constant))
    # Several tiles of rows, a tile across batches, and a depth that int16 must split.
    for sizes in [(23, 40, 70), (2, 30, 50), (3, 1100, 4)]:
        outputs.append(batch_matmul(g, dtype, [[3], [3]], *sizes, constant))
    g.check(outputs)


def test_int16_batch_matmul_at_every_shift(g):
    outputs = []
    for shift in range(-2, 32, 2):
        depth = 1 if shift < 8 else g.between(1, 40)
        x, y = (g.input(shape, "int16", 1) for shape in ([6, depth], [depth, 7]))
        scale = 2.0 ** max(shift, 0) * g.rng.uniform(1, 4)
        outputs.append(g.op("BATCH_MATMUL", [x, y], scale=scale))
    g.check(outputs)


@types(NARROW)
def test_fully_connected_with_computed_weights(g, dtype):
    outputs = []
    for depth in [*g.between(1, 50, 4), 600]:
        x = g.input([*g.shape(g.between(1, 2)), depth], dtype)
        shape = [g.between(1, 20), depth]
        weights = g.input(shape, "int8", None, 0) if dtype == "int16" else g.input(shape, dtype)
        bias = g.rng.integers(-30, 30, shape[0]) * np.iinfo(dtype).max
        bias = g.constant(bias, "int64" if dtype == "int16" else "int32", x.scale * weights.scale)
        options = {"fused_activation_function": g.choose(ACTIVATIONS)}
        outputs.append(g.op("FULLY_CONNECTED", [x, weights, g.choose([bias, None])], **options))
    g.check(outputs)


@types(NARROW)
def test_transpose_conv(g, dtype):
    outputs = []
    for _ in range(12):
        x = g.input([g.between(1, 2), *g.between(1, 6, 2), g.between(1, 10)], dtype)
        kernel, stride = np.array(g.between(1, 6, 2)), np.array(g.between(1, 4, 2))
        padding, channels = g.choose(["SAME", "VALID"]), g.choose([1, 2, 5, 8, 19])
        # Any size whose convolution has the size of the input.
        size = (np.array(x.shape[1:3]) - 1) * stride + g.rng.integers(0, stride)
        size += 1 if padding == "SAME" else kernel
        shape = [channels, *kernel, x.shape[3]]
        if dtype == "uint8":
            weights = g.random_constant(shape, dtype)
        else:
            weights = g.constant(
                g.rng.integers(-127, 128, shape), "int8", g.rng.uniform(0.01, 0.03, channels)
            )
        bias = g.rng.integers(-30, 30, channels) * np.iinfo(dtype).max
        bias = g.constant(bias, "int64" if dtype == "int16" else "int32", x.scale * weights.scale)
        inputs = [[x.shape[0], *size, channels], weights, x, bias][: g.between(3, 4)]
        options = window(stride, padding=padding, fused_activation_function=g.choose(ACTIVATIONS))
        outputs.append(g.op("TRANSPOSE_CONV", inputs, **options))
    g.check(outputs)


def enlarge(g, name, dtype, factors, mode):
    """A resize whose step is exactly 1 / factor."""
    x = g.input([g.between(1, 2), *g.between(1, 6, 2), g.between(1, 10)], dtype)
    less = "align_corners" in mode
    size = (np.array(x.shape[1:3]) - less) * factors + less
    return resize(g, name, x, size.tolist(), mode)


@types(NARROW)
def test_resize_nearest_neighbor(g, dtype):
    name = "RESIZE_NEAREST_NEIGHBOR"
    modes = [*MODES, {"align_corners": True, "half_pixel_centers": True}]
    outputs = [enlarge(g, name, dtype, factor, mode) for mode in MODES for factor in (1, 2, 3, 4)]
    outputs += [resize(g, name, g.image(dtype), g.between(1, 30, 2), mode) for mode in modes * 3]
    g.check(outputs)


@types(NARROW)
def test_resize_bilinear(g, dtype):
    name = "RESIZE_BILINEAR"
    factors = [1, 2, 4, [2, 8], [1, 2], 16, [32, 2]]
    outputs = [enlarge(g, name, dtype, factor, mode) for mode in MODES for factor in factors]
    outputs += [
        resize(g, name, g.input([1, 12, 16, 5], dtype), [6, 4], mode) for mode in MODES[::2]
    ]
    if dtype == "uint8":
        outputs += [enlarge(g, name, dtype, odd, mode) for mode in MODES for odd in (3, [5, 3])]
    else:
        outputs += [resize(g, name, g.image(dtype), g.between(1, 30, 2), m) for m in MODES * 3]
    g.check(outputs)


def test_resizes_without_an_exact_reference_stay_on_the_cpu(g):
    tied = resize(g, "RESIZE_BILINEAR", g.input([1, 3, 3, 2], "uint8"), [18, 18], {})
    assert check(g.build(tied), inferences=1) == ["RESIZE_BILINEAR"]


@types(["int8", "uint8", "int32", "bool"])
def test_arg_max_and_arg_min(g, dtype):
    outputs = []
    for name in ["ARG_MAX", "ARG_MIN"]:
        for count in [1, 2, 21, 256, 257, 900] + [33000] * (dtype == "int8"):
            shape = g.shape(g.between(1, 4), 4 if count < 1000 else 1)
            axis = g.between(-len(shape), len(shape) - 1)
            shape[axis] = count
            index = g.choose(["int32", "int64"])
            result = g.tensor(np.delete(shape, axis).tolist(), index)
            g.emit(name, [g.input(shape, dtype), [axis]], [result], output_type=index.upper())
            outputs.append(result)
    g.check(outputs)
