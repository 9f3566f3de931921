"""What the tests of TOSA operators are written with."""

import zlib

import numpy as np
import pytest

from support.environment import one_of_each, run_tool
from support.harness import check_tosa
from support.tosa.builder import Graph

NARROW = ["i8", "i16"]
NUMBERS = [*NARROW, "i32"]


def exact(**parameters):
    """Makes a test of a function that adds to a graph. Its name gives the seed and the NPUs."""

    def decorate(build):
        def test(request, case):
            seed = zlib.crc32(request.node.name.encode())
            graph = Graph(seed)
            build(graph, **case)
            for config in one_of_each(seed):
                assert check_tosa(str(graph), config, inferences=4) == {}, config

        cases = [{key: value} for key, values in parameters.items() for value in values] or [{}]
        ids = ["".join(map(str, case.values())) for case in cases]
        return pytest.mark.parametrize("case", cases, ids=ids)(test)

    return decorate


def narrow(g, sums, taps, dtype, per_channel=True):
    """Rescales sums of `taps` products, so that few of them saturate."""
    scale = g.rng.uniform(0.1, 1, sums.shape[-1] if per_channel else None) / (100 * taps**0.5)
    return g.rescale(sums, scale, dtype, double=sums.bits == 32 and g.rng.random() < 0.5)


def widen(g, x, scale=1.0, double=False):
    return g.rescale(x, scale, "i32", double=double)


def softmax(g, x, width=30):
    """As tosa-converter-for-tflite writes it, with a reciprocal by Newton's method."""
    index = g.rescale(g.op("sub", x, g.reduce("max", x, 1)), 128.0, "i16")
    entries = g.const(np.int64(np.exp(np.minimum(np.arange(513) - 256, 0) / width) * 32767), "i16")
    powers = g.op("table", index, entries, shape=x.shape, dtype="i32")
    powers = g.op("logical_left_shift", powers, g.scalar(9, x))
    total = g.reduce("sum", g.shift_right(powers, 12, rounds=True), 1)
    zeros = g.op("clz", total)
    divisor = g.op("logical_left_shift", total, g.op("sub", zeros, g.scalar(1, x)))
    inverse = g.op("add", g.mul(divisor, g.scalar(-1010580540, x), 31), g.scalar(1515870810, x))
    for _ in range(3):
        error = g.op("sub", g.scalar(1 << 29, x), g.mul(inverse, divisor, 31))
        inverse = g.op("add", inverse, g.mul(g.mul(inverse, error, 31), g.scalar(4, x)))
    shift = g.op("sub", g.scalar(35, x), zeros)
    g.rescale(g.shift_right(g.mul(powers, inverse, 30), shift, True), 1.0, zero_points=(0, -128))


def lower(g, *passes):
    passes = ["--ethosu-attach-system", "--tosa-to-ethosu", *passes]
    return run_tool("ethosu-opt", *passes, stdin=str(g).encode()).decode()
