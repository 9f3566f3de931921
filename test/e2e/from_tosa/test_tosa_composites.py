"""Functions that exporters spell out in TOSA are exact, and take few NPU operations."""

import numpy as np
import pytest

from support.harness import check_tosa
from support.tosa.builder import Graph
from support.tosa.cases import exact, lower, softmax, widen
from support.tosa.host import Host


@exact()
def test_functions_of_one_byte(g):
    x = g.input((8, 64))
    wide = widen(g, x)
    positive = g.op("greater_equal", wide, g.scalar(0, wide), dtype="i1")
    g.rescale(g.op("select", positive, widen(g, wide, 1.4), widen(g, wide, 0.2), dtype="i32"), 1.0)
    g.rescale(g.mul(wide, widen(g, g.table(x))), 0.007)
    g.op("intdiv", g.transpose(widen(g, x, 1e4), (1, 0)), g.scalar(-77, wide))
    for name in ("and", "or", "xor"):
        g.op(f"bitwise_{name}", x, g.scalar(0x5A, x))
        g.op(f"bitwise_{name}", widen(g, x, 999.0), wide)


def floor_division(g, x):
    """As tosa-converter-for-tflite writes it: one less if it is inexact and negative."""
    divisor = g.scalar(7, x)
    quotient = g.op("intdiv", x, divisor)
    exact = g.op("equal", g.mul(quotient, divisor), x, dtype="i1")
    negative = g.op("greater", g.scalar(0, x), g.mul(x, divisor), dtype="i1")
    lowers = g.op("logical_and", g.op("logical_not", exact), negative)
    return g.op("select", lowers, g.op("sub", quotient, g.scalar(1, x)), quotient, dtype="i32")


@exact()
def test_tests_that_bounds_decide(g):
    index = g.argmax(g.input((40, 9)), 1)
    floor_division(g, index)
    floor_division(g, widen(g, g.input([40])))
    for limit in (-1, 0, 1, 8, 9):
        for name in ("greater", "greater_equal"):
            test = g.op(name, index, g.scalar(limit, index), dtype="i1")
            g.op("logical_or", test, g.input([40], "i1"))


def test_floor_division_of_an_index_needs_no_correction():
    floor, plain = Graph(), Graph()
    floor_division(floor, floor.argmax(floor.input((4, 90)), 1))
    index = plain.argmax(plain.input((4, 90)), 1)
    plain.op("intdiv", index, plain.scalar(7, index))
    assert len({Host.compile(str(g).encode()).count_kernels() for g in (floor, plain)}) == 1


@exact()
def test_softmax(g):
    softmax(g, widen(g, g.input((7, 12))))
    softmax(g, widen(g, g.input((70, 64))))


@pytest.mark.parametrize(("shape", "tables"), [((7, 12), 1), ((70, 64), 2)])
def test_large_softmax_looks_up_its_exponentials_twice(shape, tables):
    g = Graph()
    softmax(g, widen(g, g.input(shape)))
    assert lower(g, "--ethosu-simplify").count("activation = table") == tables


@pytest.mark.parametrize(("entries", "tables"), [(np.clip, 0), (lambda x, *_: x // 2, 1)])
def test_table_that_only_clamps_is_dropped(entries, tables):
    g = Graph()
    x = g.input((4, 8))
    g.op("table", x, g.const(entries(np.arange(-128, 128), -5, 90), "i8"), shape=x.shape)
    assert lower(g, "--ethosu-simplify").count("activation = table") == tables
    assert check_tosa(str(g), "ethos-u55-128") == {}


def all_pairs(g):
    """Every pair of bytes, in a tensor that is no constant."""
    ramp = g.reshape(g.concat([g.const(np.arange(-128, 128), "i8"), g.input([1])], 0), (257, 1, 1))
    rows = g.tile(ramp, (1, 257, 1))
    return g.reshape(g.concat([rows, g.transpose(rows, (1, 0, 2))], 2), (-1, 2))


@exact(width=[5, 60])
def test_softmax_of_two_classes(g, width):
    softmax(g, widen(g, all_pairs(g)), width)


@pytest.mark.parametrize(("width", "kernels"), [(5, 1), (60, 3)])
def test_softmax_of_two_classes_is_looked_up(width, kernels):
    g = Graph()
    softmax(g, widen(g, g.input((3, 2))), width)
    assert Host.compile(str(g).encode()).count_kernels() == kernels


@exact()
def test_functions_of_two_bytes(g):
    pairs = all_pairs(g)
    for x in (
        widen(g, pairs),
        widen(g, g.rescale(pairs, 1.0, zero_points=(0, -128), unsigned=(True, False))),
        # More than the difference matters.
        widen(g, pairs, 0.7),
    ):
        above = g.op("sub", x, g.reduce("min", x, 1))
        square = g.mul(above, above)
        g.rescale(g.op("sub", g.mul(square, g.scalar(3, x)), g.reduce("sum", square, 1)), 0.002)


def prelu(g, least, most):
    x = g.input((64, 16))
    wide = widen(g, x)
    slopes = g.const(g.rng.integers(least, most, (1, 16)), "i32")
    sides = [
        g.rescale(y, scale, zero_points=(0, 7))
        for y, scale in [(wide, 1.1), (g.mul(wide, slopes), 0.02)]
    ]
    g.op("select", g.op("greater_equal", wide, g.scalar(0, wide), dtype="i1"), *sides, dtype="i8")


@exact()
def test_prelu(g):
    for slopes in [(-40, 50), (60, 127), (-127, 127)]:
        prelu(g, *slopes)


@pytest.mark.parametrize(("slopes", "kernels"), [((-40, 50), 3), ((60, 127), 3), ((-127, 127), 4)])
def test_prelu_is_an_extremum_or_a_sum(slopes, kernels):
    g = Graph()
    prelu(g, *slopes)
    # With room to spare, no operation is cut into stripes.
    assert Host.compile(str(g).encode(), "--arena-cache-size=65536").count_kernels() == kernels
