"""TOSA's elementwise operators, in each type, give the reference model's bytes."""

import numpy as np

from support.tosa.builder import Graph
from support.tosa.cases import NARROW, NUMBERS, exact, widen
from support.tosa.host import Host
from support.tosa.runner import run_in_turn


@exact(source=NUMBERS)
def test_rescale(g, source):
    x = g.input(g.shape(3), source)
    for target in NUMBERS:
        gain = 2.0 ** (min(int(target[1:]), 28) - x.bits)
        g.rescale(x, gain * g.rng.uniform(0.5, 2), target)
        g.rescale(x, gain * g.rng.uniform(0.01, 0.4), target, double=True)
        g.rescale(x, gain * g.rng.uniform(0.05, 2, x.shape[-1]), target, double=True)
        g.rescale(x, min(gain, 1000) * g.rng.uniform(0.5, 2), target, scale32=False)
    g.rescale(g.input((1, 66000), source), 2.0 ** (8 - x.bits) / 3, double=True)


@exact()
def test_unsigned_rescale(g):
    byte, word = g.input(g.shape(3)), g.input(g.shape(3), "i16")
    for scale in (1.0, g.rng.uniform(0.3, 2, byte.shape[-1])):
        g.rescale(byte, scale, zero_points=(-100, 5), unsigned=(True, False))
        g.rescale(byte, scale, zero_points=(5, -100), unsigned=(False, True))
        g.rescale(byte, scale * 99, "i16", zero_points=(17, 0), unsigned=(True, False))
    for zero in (0, -32768):
        for scale in (0.9, g.rng.uniform(0.3, 2, word.shape[-1])):
            g.rescale(word, scale, "i16", zero_points=(zero, 0), unsigned=(True, False))
            g.rescale(word, scale, "i16", zero_points=(0, zero), unsigned=(False, True))


@exact(dtype=NARROW)
def test_scaled_sums(g, dtype):
    a, b = g.input((24, 40), dtype), g.input((24, 40), dtype)
    row = g.const(g.random((1, 40), a.bits), dtype)
    unit = 2.0 ** (19 if dtype == "i8" else 14)
    if dtype == "i8":
        raised = widen(g, a, 2 * unit)
    else:
        raised = g.op("logical_left_shift", g.cast(a, "i32"), g.const([[15]], "i32"))
    for name, other in [("add", b), ("sub", b), ("add", row)]:
        ratio, back = g.rng.uniform(0.1, 1), g.rng.uniform(0.4, 1) / unit
        # As TFLite rounds, with one rounding, and without any headroom.
        twice = widen(g, raised, ratio / 2, double=True)
        g.rescale(g.op(name, twice, widen(g, other, unit)), back, dtype, double=True)
        g.rescale(g.op(name, widen(g, a, unit), widen(g, other, ratio * unit)), back, dtype)
        g.rescale(g.op(name, widen(g, a), widen(g, other, 1 / ratio)), ratio / 2, dtype)
    g.rescale(g.op("add", widen(g, a, unit), widen(g, b, unit)), 0.6 / unit, dtype, double=True)
    g.rescale(g.op("sub", widen(g, a, 3.0), widen(g, b, 5.0)), 0.2, dtype)


@exact()
def test_fused_sums_on_all_pairs_of_bytes(g):
    ramp = g.concat([g.const(np.arange(-128, 128), "i8"), g.input([1])], 0)
    a, b = g.reshape(ramp, (257, 1)), g.reshape(ramp, (1, 257))
    for name in ["add", "sub"] * 4:
        unit = 2.0**19 * g.rng.choice([1, g.rng.uniform(0.5, 1)])
        sums = g.op(name, widen(g, a, g.rng.uniform(0.1, 1) * unit), widen(g, b, unit))
        g.rescale(sums, g.rng.uniform(0.4, 1) / unit)


@exact(dtype=NARROW)
def test_widened_operands(g, dtype):
    a, b = widen(g, g.input((5, 1, 9), dtype)), widen(g, g.input((1, 7, 9), dtype))
    g.rescale(g.mul(a, b), 0.7 / 2 ** int(dtype[1:]), dtype, double=True)
    for name in ("minimum", "maximum"):
        g.rescale(g.keep(g.op(name, a, b)), 0.8, dtype)
    for name in ("equal", "greater", "greater_equal"):
        g.op(name, a, b, dtype="i1")
    g.rescale(g.op("abs", a), 0.9, dtype, double=True)
    g.rescale(g.reduce("sum", g.reduce("sum", a, 0), 2), 1 / 9, dtype, double=True)
    difference = g.op("sub", a, g.keep(g.reduce("min", a, 2)))
    g.rescale(g.mul(difference, difference), 0.4 / 2 ** int(dtype[1:]), dtype)
    g.op("add", g.transpose(a, (1, 0, 2)), g.const(g.random((1, 1, 9), 20), "i32"))


@exact()
def test_int32_arithmetic(g):
    x, y = g.input((2, 1, 3, 4, 5), "i32"), g.input((2, 3, 1, 4, 1), "i32")
    a, b = g.shift_right(x, 2), g.shift_right(y, 2)
    for name in ("add", "sub"):
        g.op(name, a, b)
    for name in ("minimum", "maximum"):
        g.op(name, x, y)
    for name in ("equal", "greater", "greater_equal"):
        g.op(name, x, y, dtype="i1")
        g.op(name, g.shift_right(x, 30), g.shift_right(y, 30), dtype="i1")
    g.op("abs", a)
    g.op("clz", g.shift_right(x, g.const(g.rng.integers(0, 32, x.shape), "i32")))
    g.op("add", *(g.cast(g.input((70000,)), "i32") for _ in range(2)))
    g.mul(a, b, 30)


@exact(dtype=NUMBERS)
def test_mul_negate_select_and_not(g, dtype):
    a, b = g.input((3, 1, 8), dtype), g.input((3, 7, 8), dtype)
    g.mul(a, b)
    g.op("select", g.input((1, 7, 8), "i1"), a, b, dtype=dtype)
    g.op("bitwise_not", b)
    half = g.shift_right(b, int(dtype == "i32"))
    g.op("negate", half, g.zero_point(b), g.zero_point(b), shape=b.shape)


@exact(dtype=NUMBERS)
def test_shifts(g, dtype):
    x = g.input((6, 40), dtype)
    amounts = g.op(
        "logical_right_shift", g.input(x.shape), g.const([[8 - int(np.log2(x.bits))]], "i8")
    )
    amounts = amounts if dtype == "i8" else g.cast(amounts, dtype)
    for amount in (amounts, *(g.scalar(n, x) for n in (0, 3, x.bits - 1))):
        g.shift_right(x, amount)
        g.shift_right(x, amount, rounds=True)
        g.op("logical_left_shift", x, amount)
        g.op("logical_right_shift", x, amount)


@exact()
def test_logic(g):
    a, b = g.input((4, 1, 9), "i1"), g.input((4, 6, 9), "i1")
    for name in ("and", "or", "xor"):
        g.op(f"logical_{name}", a, b)
    g.op("logical_not", b)
    g.op("select", g.input((4, 6, 1), "i1"), a, b)
    for axis in range(3):
        g.reduce("any", g.op("logical_and", a, b), axis)
        g.reduce("all", g.op("logical_or", a, b), axis)


@exact(source=["i1", *NUMBERS])
def test_cast(g, source):
    x = g.input(g.shape(3), source)
    for target in {"i1": NUMBERS}.get(source, ["i1", *NUMBERS]):
        if target != source:
            g.cast(x, target)
    if source != "i1":
        g.cast(g.shift_right(x, x.bits - 2), "i1")


@exact(dtype=NARROW)
def test_clamp_and_table(g, dtype):
    x = g.input((9, 200), dtype)
    g.clamp(x, -100, 27)
    g.table(g.clamp(x, -120, 110))
    if dtype == "i16":
        g.rescale(g.table(x), 2.0**-7, "i16")
        g.rescale(g.table(x), 2.0**-7, "i16", double=True)
        g.rescale(g.table(x), 1.3 * 2.0**-15)


@exact(dtype=["i16"])
def test_table_that_is_steep_only_where_no_input_falls(g, dtype):
    x = g.clamp(g.input((9, 2000), dtype), 128, 32767)
    entries = np.r_[np.full(256, -32768), 32767 // np.arange(1, 258)]
    wide = g.op("table", x, g.const(entries, dtype), shape=x.shape, dtype="i32")
    g.rescale(wide, 2.0**-7, dtype)


def test_table_with_steps_beyond_int16():
    """The reference model stops at such a step."""
    g = Graph()
    x, entries = g.input([1 << 16], "i16"), g.const(np.r_[-32768, 32767, g.random(511, 16)], "i16")
    g.rescale(g.keep(g.op("table", x, entries, shape=x.shape, dtype="i32")), 2.0**-7, "i16")
    graph, inputs = str(g).encode(), [np.arange(-32768, 32768, dtype=np.int16)]
    [expected] = run_in_turn(graph, [inputs])
    np.testing.assert_array_equal(Host.compile(graph).run(inputs), expected)
