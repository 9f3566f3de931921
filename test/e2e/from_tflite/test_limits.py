"""Operators whose shapes cross the NPU's limits run on it, exactly.

Each case draws its sizes from a seed. ETHOSU_SEEDS asks for more seeds than the suite's.
"""

import os

import numpy as np
import pytest

from ethosu_mlir.verify.formats import open_compiled
from support.environment import one_of_each
from support.harness import check, compile_model
from support.tflite.builder import Graph

SEEDS = range(int(os.environ.get("ETHOSU_SEEDS", "6")))
POOLS = ["MAX_POOL_2D", "AVERAGE_POOL_2D"]
CASES = []


def case(function):
    CASES.append(function)
    return function


def between(g, least, most):
    return int(g.rng.integers(least, most + 1))


def pick(g, *options):
    return options[g.rng.integers(len(options))]


def pair(g, least, most):
    return [between(g, least, most), between(g, least, most)]


def either_axis(g, along, across):
    return pick(g, [along, across], [across, along])


def any_window(g, x, kinds=("conv2d", "depthwise", *POOLS), **options):
    kind = pick(g, *kinds)
    options.setdefault("padding", pick(g, "SAME", "VALID"))
    if kind == "conv2d":
        return g.conv2d(x, between(g, 2, 12), **options)
    return g.depthwise(x, **options) if kind == "depthwise" else g.pool(kind, x, **options)


@case
def batch(g, dtype):
    x = g.input([between(g, 2, 4), *pair(g, 4, 8), between(g, 1, 20)], dtype)
    return any_window(g, x, kernel=pair(g, 1, 4), stride=pair(g, 1, 2))


@case
def many_rows(g, dtype):
    x = g.input([between(g, 2, 200), between(g, 1, 40)], dtype)
    y = g.fully_connected(x, x.shape[-1], activation="RELU")
    return g.op("ADD", [x, y])


@case
def rank_and_broadcast(g, dtype):
    shape = g.rng.integers(2, 5, between(g, 2, 5))
    kept = g.rng.integers(0, 3, len(shape))
    inputs = [g.input(np.where(kept == side, 1, shape).tolist(), dtype) for side in (0, 1)]
    return g.op(pick(g, "ADD", "SUB", "MUL"), inputs)


@case
def long_vector(g, dtype):
    shape = [pick(g, 65537, 70000, between(g, 65537, 140000))]
    return g.op("ADD", [g.input(shape, dtype), g.input(shape, dtype)])


@case
def long_image(g, dtype):
    x = g.input([1, *either_axis(g, between(g, 65537, 70000), 1), 1], dtype)
    kernel = [min(size, 3) for size in x.shape[1:3]]
    return any_window(g, x, ["depthwise", *POOLS], kernel=kernel, stride=between(g, 1, 2))


@case
def deep_filter(g, dtype):
    return g.fully_connected(g.input([1, between(g, 65537, 140000)], dtype), 3)


@case
def stride(g, dtype):
    x = g.input([1, *pair(g, 12, 40), between(g, 1, 9)], dtype)
    strides = either_axis(g, between(g, 4, 9), between(g, 1, 7))
    return any_window(g, x, kernel=pair(g, 1, 9), stride=strides)


@case
def dilation(g, dtype):
    x = g.input([1, *pair(g, 19, 30), between(g, 1, 9)], dtype)
    dilations = either_axis(g, between(g, 3, 9), between(g, 1, 5))
    options = {"kernel": pair(g, 2, 3), "stride": pick(g, 1, 1, 2), "dilation": dilations}
    return any_window(g, x, ["conv2d", "depthwise"], **options)


@case
def large_kernel(g, dtype):
    kernel = pick(g, [between(g, 65, 140), between(g, 1, 2)], [between(g, 30, 40), 140])
    x = g.input([1, *(size + between(g, 1, 3) for size in kernel), 2], dtype)
    return any_window(g, x, ["conv2d", "depthwise"], kernel=kernel, padding="VALID")


@case
def large_pool(g, dtype):
    kernel = [between(g, 257, 300), between(g, 1, 3)]
    x = g.input([1, kernel[0] + between(g, 0, 9), 3, 2], dtype)
    return any_window(g, x, POOLS, kernel=kernel)


@case
def padded_average(g, dtype):
    x = g.input([1, *pair(g, 8, 24), between(g, 1, 9)], dtype)
    kernel = either_axis(g, between(g, 9, 20), between(g, 1, 12))
    return g.pool("AVERAGE_POOL_2D", x, kernel, stride=pair(g, 1, 3))


@case
def groups(g, dtype):
    count = between(g, 2, 5)
    x = g.input([1, *pair(g, 3, 8), count * pick(g, 1, 2, 5, 16)], dtype)
    return g.conv2d(x, count * pick(g, 1, 3, 16), between(g, 1, 3), groups=count)


@case
def depth_multiplier(g, dtype):
    x = g.input([1, *pair(g, 4, 8), pick(g, 1, 3, 20)], dtype)
    return g.depthwise(x, multiplier=between(g, 2, 9), stride=between(g, 1, 2))


@case
def mean_over_any_axes(g, dtype):
    x = g.input(g.rng.integers(2, 9, between(g, 2, 4)).tolist(), dtype)
    axes = g.rng.permutation(len(x.shape))[: between(g, 1, len(x.shape) - 1)]
    return g.op("MEAN", [x, sorted(axes.tolist())], keep_dims=True)


@case
def mean_of_many(g, dtype):
    x = g.input([1, between(g, 257, 300), pick(g, 3, 200 if dtype == "int16" else 256), 2], dtype)
    return g.op("MEAN", [x, [1, 2]], keep_dims=True)


@case
def pad_on_any_axis(g, dtype):
    x = g.input(g.rng.integers(1, 7, 4).tolist(), dtype)
    amounts = g.rng.integers(0, 6, (4, 2)) * g.rng.integers(0, 2, (4, 1))
    amounts[between(g, 0, 3), 1] += 1
    return g.op("PADV2", [x, amounts.tolist(), g.random_constant([], **x.quantisation)])


@case
def pad_before_a_window(g, dtype):
    x = g.input([1, *pair(g, 4, 9), between(g, 1, 9)], dtype)
    amounts = [[0, 0], pair(g, 0, 3), pair(g, 0, 3), pick(g, [0, 0], [0, 3])]
    return any_window(g, g.op("PAD", [x, amounts]), kernel=3, padding="VALID")


@case
def pad_before_an_addition(g, dtype):
    x = g.input([1, *pair(g, 2, 6), between(g, 1, 24)], dtype)
    padded = g.op("PAD", [x, [[0, 0], [0, 0], [0, 0], pair(g, 1, 9)]])
    return g.op("ADD", [padded, g.conv2d(x, padded.shape[-1])])


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("build", CASES, ids=lambda build: build.__name__)
def test_runs_on_the_npu(build, seed):
    number = CASES.index(build)
    g = Graph([number, seed])
    model = g.build(build(g, "int16" if seed % 3 == 2 else "int8"))
    for config in one_of_each(number + seed):
        assert not check(model, config, inferences=3), config


@pytest.mark.parametrize("config", ["ethos-u55-128", "ethos-u85-256"])
@pytest.mark.parametrize("dtype", ["int8", "int16"])
def test_average_of_very_unequal_windows(dtype, config):
    """The windows have 1, 255 and 65,025 real taps. No TFLite padding gives that, so this is IR."""
    bits, size, depth = np.iinfo(dtype).bits, 255, 8
    source, result = (f"tensor<1x{n}x{n}x{depth}xi{bits}>" for n in (size, 2))
    text = f"""func.func @main(%x: {source}) -> {result} {{
      %y = ethosu.pooling average %x kernel [255, 255] stride [254, 254] pad [254, 254, 0, 0]
          : ({source}) -> {result}
      return %y : {result}
    }}"""
    # The largest window's means lie on both sides of a tie, near both ends of the type.
    low, high, half = np.iinfo(dtype).min, np.iinfo(dtype).max, size * size // 2
    x = np.tile(np.repeat([low, high - 1], depth // 2), (size * size, 1))
    x += np.arange(size * size)[:, np.newaxis] < [0, half, half + 1, size * size] * 2
    x = x.reshape(1, size, size, depth)
    sums = x.cumsum(1).cumsum(2)[:, ::254, ::254]
    counts = np.array([[1, size], [size, size * size]])[..., np.newaxis]
    expected = np.sign(sums) * ((2 * np.abs(sums) + counts) // (2 * counts))
    (actual,) = open_compiled(compile_model(text.encode(), config)).run(0, [x.astype(dtype)])
    np.testing.assert_array_equal(actual, expected)
