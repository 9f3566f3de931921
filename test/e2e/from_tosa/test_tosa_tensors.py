"""TOSA's reductions, data movement, indices and types give the reference model's bytes."""

import pytest

from support.harness import assert_exact, compile_model
from support.tosa.builder import Graph
from support.tosa.cases import NARROW, NUMBERS, exact


@exact(dtype=NUMBERS)
def test_reductions(g, dtype):
    x = g.input((3, 2, g.size(), 4, g.size()), dtype)
    for axis in (0, 2, 4):
        g.reduce("max", x, axis)
        g.reduce("min", x, axis)
        g.reduce("sum", g.shift_right(x, 4) if dtype == "i32" else g.cast(x, "i32"), axis)
        if dtype != "i32":
            g.argmax(g.shift_right(x, x.bits - 3), axis)
    g.reduce("max", g.reduce("max", x, 1), 3)
    g.reduce("max", g.input((66001, 1), dtype), 0)


@exact(dtype=["i1", *NUMBERS])
def test_data_movement(g, dtype):
    x = g.input((2, 3, g.size(3, 5), 4, g.size(3, 5)), dtype)
    g.op("identity", x)
    g.reshape(x, (6, -1))
    g.transpose(x, g.rng.permutation(5))
    g.op("reverse", g.op("reverse", x, axis="4 : i32"), axis="1 : i32")
    g.slice(x, (1, 0, 1, 2, 1), (1, 2, 2, 2, 2))
    g.tile(x, (1, 2, 1, 1, 3))
    g.concat([x, g.pad(x, [(0, 0), (0, 0), (1, 2), (0, 0), (0, 0)], 1), x], 2)
    g.pad(x, g.rng.integers(0, 3, (5, 2)), 1 if dtype == "i1" else -7)
    for start in [(0, 1, 0, 2, 1), (0, 0, 0, 0, 0)]:
        g.slice(g.pad(x, [(0, 0), (2, 0), (1, 1), (0, 3), (1, 0)], 1), start, (1, 2, 5, 4, 2))
    if dtype != "i1":
        g.gather(g.reshape(x, (2, 12, -1)), [[0, 2, 4, 11, 3], [7, 7, 1, 0, 5]])


@exact()
def test_unsigned_types(g):
    x = g.input((3, 5), "ui8")
    g.rescale(x, 1.0, zero_points=(0, 0), unsigned=(True, False))
    g.rescale(x, 1.0, zero_points=(100, -28), unsigned=(True, False))
    g.rescale(g.input((3, 5)), 1.0, "ui8", zero_points=(-28, 100), unsigned=(False, True))


@pytest.mark.parametrize("dtype", NARROW)
def test_types_beyond_the_profile_act_as_if_cast(dtype):
    """The reference model refuses these types, so it runs the same graph with casts."""

    def build(casts):
        g = Graph()
        a, b = g.input((5, 30), dtype), g.input((1, 30), dtype)
        x, y = (g.cast(a, "i32"), g.cast(b, "i32")) if casts else (a, b)
        results = [g.op(name, x, y) for name in ("add", "sub", "minimum", "maximum")]
        for result in [*results, g.op("abs", x), g.reduce("sum", x, 1)]:
            g.keep(g.cast(result, dtype) if casts else result)
        for name in ("equal", "greater", "greater_equal"):
            g.op(name, x, y, dtype="i1")
        z = g.input((5, 30), "i32")
        if casts:
            g.op("minimum", g.op("maximum", z, g.scalar(-(10**9), z)), g.scalar(10**8, z))
            g.argmax(a, 1)
        else:
            g.clamp(z, -(10**9), 10**8)
            g.argmax(g.mul(g.cast(a, "i32"), g.scalar(999, z)), 1)
        return str(g).encode()

    assert_exact(build(casts=True), compile_model(build(casts=False), "ethos-u55-128"), 4)


@exact()
def test_argmax_to_int64(g):
    g.op("argmax", g.input((5, 7, 21)), shape=(5, 7), dtype="i64", axis="2 : i32")


@exact()
def test_arithmetic_on_indices(g):
    index = g.argmax(g.input((40, 300)), 1)
    large = g.op("logical_right_shift", g.input([40], "i32"), g.const([2], "i32"))
    large = g.op(
        "maximum", g.op("minimum", large, g.const([2**30 - 1], "i32")), g.const([0], "i32")
    )
    for divisor in (1, 7, 48, 2**30 - 1):
        g.op("intdiv", index, g.scalar(divisor, index))
        g.op("intdiv", large, g.scalar(divisor, index))
    g.mul(g.concat([index, g.const([-(2**24), 5], "i32")], 0), g.const([200], "i32"))
    g.mul(g.const(g.random(40, 16), "i32"), g.input([40], "i32"))


@exact()
def test_indices_computed_from_constants(g):
    pairs = g.concat([g.const(g.rng.integers(0, 4, (2, 5, 1)), "i32") for _ in range(2)], 2)
    flat = g.reduce("sum", g.mul(pairs, g.const([[[4, 1]]], "i32")), 2)
    g.op("gather", g.input((2, 16, 3)), g.reshape(flat, (2, 5)), shape=(2, 5, 3))
    g.reduce("min", pairs, 1)


@exact(dtype=NUMBERS)
def test_constants_as_outputs(g, dtype):
    g.const(g.random((3, 5), 8), dtype)
    g.concat([g.input([4], dtype), g.keep(g.const(g.random(7, 8), dtype))], 0)


@exact()
def test_long_boolean_constant(g):
    g.op("logical_xor", g.input((9, 23), "i1"), g.const(-g.random((9, 23), 1), "i1"))
