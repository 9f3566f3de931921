"""Each TOSA operator, in each type, gives the reference model's bytes, wholly on the NPU."""

import zlib

import numpy as np
import pytest

from environment import run_tool
from harness import assert_exact, check_tosa, compile_model
from tosa_builder import Graph
from tosa_host import Host
from tosa_runner import run_in_turn

NARROW = ["i8", "i16"]
NUMBERS = [*NARROW, "i32"]
CONFIGS = ["ethos-u55-32", "ethos-u55-128", "ethos-u55-256", "ethos-u65-256", "ethos-u65-512"]


def exact(**parameters):
    """Makes a test of a function that adds to a graph. Its name gives the seed and the NPU."""

    def decorate(build):
        def test(request, case):
            seed = zlib.crc32(request.node.name.encode())
            graph = Graph(seed)
            build(graph, **case)
            assert check_tosa(str(graph), CONFIGS[seed % len(CONFIGS)], inferences=4) == {}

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


@exact(dtype=NARROW)
def test_conv2d(g, dtype):
    x = g.input((2, g.size(12, 16), g.size(12, 16), g.size()), dtype)
    taps = 9 * x.shape[3]
    g.clamp(narrow(g, g.conv(x, 17, (3, 3), pad=(1, 1, 0, 2)), taps, dtype), -50, 90)
    narrow(g, g.conv(x, 5, (3, 2), stride=(4, 5), pad=(2, 0, 1, 0)), taps, dtype, per_channel=False)
    narrow(g, g.conv(x, 4, (2, 3), stride=(1, 2), dilation=(3, 5), pad=(5, 0, 0, 1)), taps, "i8")
    narrow(g, g.conv(g.input((1, 70, 3, 2), dtype), 3, (67, 2)), 268, dtype)
    narrow(g, g.conv(g.input((1, 2, 3, 1500), dtype), 3, (2, 1)), 3000, dtype)
    narrow(g, g.conv(x, 3, (1, 1)), 1e-3, "i32")
    narrow(g, g.conv(g.input((1, 3, 2, 900), dtype), 3, (2, 2), pad=(1, 0, 0, 0)), 0.02, "i32")
    # As tosa-converter-for-tflite does, even to int48.
    g.rescale(g.conv(x, 3, (1, 2)), 0.0013, dtype, double=True, scale32=True)
    if dtype == "i8":
        g.table(narrow(g, g.reshape(g.conv(x, 6, (1, 1)), (-1, 6)), 4, "i8"))


@exact(dtype=NARROW)
def test_conv2d_with_computed_weights(g, dtype):
    x = g.input((2, g.size(5, 7), g.size(5, 7), g.size()), dtype)
    narrow(g, g.conv(x, 4, (1, 1), computed=True), 5, dtype, per_channel=False)
    narrow(g, g.conv(x, 3, (3, 2), (2, 1), (1, 3), (1, 0, 0, 2), computed=True), 30, dtype)
    volume = g.input((2, 4, 3, 4, 2), dtype)
    narrow(g, g.conv(volume, 3, (2, 2, 3), pad=(1, 0, 0, 1, 1, 0), computed=True), 24, dtype)


@exact()
def test_depthwise_conv2d_with_computed_weights(g):
    x = g.input((2, g.size(5, 7), g.size(7, 9), g.size()))
    narrow(g, g.conv(x, 1, (3, 3), pad=(1, 1, 1, 1), depthwise=True, computed=True), 9, "i8")
    g.conv(x, 3, (2, 3), (4, 1), (1, 3), depthwise=True, computed=True)


def grouped(g, dtype, starts, depth=1, filters=1):
    """As tosa-converter-for-tflite splits a convolution into groups, which add their biases."""
    x = g.input((1, 5, 6, max(starts) + depth), dtype)
    padded = g.pad(x, [(0, 0), (1, 1), (0, 2), (0, 0)], 0)
    zero_point, groups = int(dtype == "i8"), []
    for index, start in enumerate(starts):
        part = g.slice(padded, (0, 0, 0, start), (1, 7, 7, depth))
        sums = g.conv(part, filters, (3, 3), (2, 2), zero_points=(0, 3 * zero_point))
        sums = g.rescale(sums, 1.0, "i32", scale32=True)
        sums = g.op("add", sums, g.const(g.random((1, 1, 1, filters), x.bits + 5), "i32"))
        # The first scale is too large for a second rounding.
        scale = g.rng.uniform(0.5, 1, filters) / (700 * depth if index else 1)
        short = dtype == "i16"
        result = g.rescale(
            sums, scale, dtype, double=not short, scale32=not short, zero_points=(0, zero_point)
        )
        groups.append(g.clamp(result, -100, 1 << x.bits - 2))
    g.concat(groups, 3)


@exact(dtype=NARROW)
def test_grouped_convolution(g, dtype):
    grouped(g, dtype, range(1, 6))
    grouped(g, dtype, [0, 12], depth=12, filters=5)
    for unmerged in ([0, 2, 1], [0, 0], [0, 2]):
        grouped(g, dtype, unmerged)


@pytest.mark.parametrize("dtype", NARROW)
def test_groups_are_joined(dtype):
    g = Graph()
    grouped(g, dtype, range(8))
    assert Host.compile(str(g).encode()).count_kernels() == 1


@exact()
def test_biases_behind_the_sums(g):
    def add(sums, *shape):
        return g.op("add", g.const(g.random(shape, 14), "i32"), sums)

    x = g.input((1, 4, 4, 4))
    narrow(g, add(g.reshape(g.conv(x, 4, (1, 1)), (16, 4)), 1, 4), 4, "i8")
    narrow(g, add(g.transpose(g.conv(x, 4, (1, 1)), (0, 3, 1, 2)), 1, 1, 1, 4), 4, "i8")
    narrow(g, add(g.conv(x, 4, (1, 1)), 1, 1, 4, 1), 4, "i8")
    add(g.conv(x, 1, (1, 1)), 1, 1, 1, 4)
    add(g.matmul(g.input((2, 3, 5)), g.input((2, 5, 6))), 1, 1, 6)


def test_slice_of_int48():
    """The reference model has no such SLICE."""
    g = Graph()
    sums = g.conv(g.input((1, 4, 4, 3), "i16"), 4, (1, 1))
    narrow(g, g.slice(sums, (0, 1, 0, 0), (1, 2, 3, 4)), 3, "i16")
    graph, inputs = str(g).encode(), [np.int16(g.random((1, 4, 4, 3), 16))]
    [[expected]] = run_in_turn(graph, [inputs])
    np.testing.assert_array_equal(Host.compile(graph).run(inputs)[0].ravel(), expected)


@exact(dtype=NARROW)
def test_depthwise_conv2d_and_conv3d(g, dtype):
    x = g.input((2, g.size(9, 12), g.size(9, 12), g.size()), dtype)
    narrow(g, g.conv(x, 1, (3, 3), pad=(1, 1, 1, 1), depthwise=True), 9, dtype)
    narrow(g, g.conv(x, 3, (2, 3), (4, 1), (1, 3), depthwise=True), 6, dtype)
    volume = g.input((2, g.size(5, 7), g.size(5, 7), g.size(5, 7), 3), dtype)
    narrow(g, g.conv(volume, 4, (2, 3, 2), (2, 1, 4), (3, 1, 1), (1, 2, 1, 1, 0, 1)), 36, dtype)
    narrow(g, g.conv(volume, 5, (1, 1, 3)), 9, dtype)
    deep = g.input((2, 3, 2, 3, 300), dtype)
    narrow(g, g.conv(deep, 2, (2, 2, 2), pad=(1, 0, 0, 1, 0, 0)), 1, "i32")


@exact(dtype=NARROW)
def test_transpose_conv2d(g, dtype):
    x = g.input((2, g.size(3, 5), g.size(3, 5), g.size()), dtype)
    narrow(g, g.transpose_conv(x, 5, (3, 3), (2, 2), (0, -1, -1, 0)), 20, dtype)
    narrow(g, g.transpose_conv(x, 3, (2, 5), (4, 3), (1, 2, -2, 1)), 20, dtype)


@exact()
def test_int4_weights(g):
    x = g.input((1, g.size(4), g.size(4), g.size()))
    narrow(g, g.conv(x, 7, (3, 3), weight_bits=4), 1, "i8")
    narrow(g, g.conv(x, 2, (3, 2), weight_bits=4, depthwise=True), 0.1, "i8")
    narrow(g, g.conv(g.reshape(x, (1, *x.shape)), 2, (1, 2, 2), weight_bits=4), 1, "i8")
    narrow(g, g.transpose_conv(x, 3, (3, 3), (2, 2), (0, 0, 0, 0), weight_bits=4), 1, "i8")


@exact()
def test_sums_that_are_not_fused(g):
    x = g.input((1, g.size(4), g.size(4), g.size()))
    shared = g.keep(g.conv(x, 6, (3, 3)))
    narrow(g, shared, 50, "i8")
    narrow(g, shared, 0.01, "i16", per_channel=False)
    narrow(g, g.transpose(g.conv(x, 6, (1, 1)), (0, 3, 1, 2)), 5, "i8")
    narrow(g, g.conv(x, 4, (2, 2), bias=g.cast(g.input([4], "i16"), "i32")), 20, "i8")


@exact(dtype=NARROW)
def test_matmul(g, dtype):
    rows, depth, columns = g.size(), g.size(10, 40), g.size()
    a, b = g.input((2, rows, depth), dtype), g.input((2, depth, columns), dtype)
    weight = depth if dtype == "i8" else depth << 16
    narrow(g, g.matmul(a, b), weight, dtype, per_channel=False)
    narrow(g, g.matmul(a, g.const(g.random(b.shape, b.bits), dtype)), weight, dtype)
    if dtype == "i8":
        g.matmul(a, b)


@exact(dtype=NARROW)
def test_pools(g, dtype):
    x = g.input((2, 13, 17, g.size()), dtype)
    for kind in ("max", "avg"):
        g.pool(kind, x, (3, 3), (2, 2), (1, 1, 1, 1))
        g.pool(kind, x, (10, 11), (4, 5), (3, 4, 2, 2))
        g.rescale(g.pool(kind, x, (2, 2)), 0.7, dtype)
        g.pool(kind, g.input((1, 300, 70, 1), dtype), (299, 70))
        g.pool(kind, g.input((2, 95, 92, 2), dtype), (93, 91), (2, 1), (3, 1, 1, 2))


@exact(dtype=NARROW)
def test_resize(g, dtype):
    x = g.input((2, g.size(3, 5), g.size(3, 5), g.size()), dtype)
    for scale, offset in [((4, 2, 4, 2), (-1, -1)), ((3, 1, 7, 4), (0, 2)), ((2, 3, 1, 1), (0, 0))]:
        g.resize(x, "NEAREST_NEIGHBOR", scale, offset)
        g.rescale(g.resize(x, "BILINEAR", scale, offset), 1 / (scale[0] * scale[2]), dtype)
    narrow(g, g.resize(x, "BILINEAR", (2, 1, 2, 1)), 0.001, dtype)
    # The units have a common factor, which a shift can absorb.
    for scale, gain in [((8, 2, 16, 4), 1.0), ((32, 2, 32, 16), 0.7), ((4, 4, 2, 2), 1.0)]:
        g.rescale(g.resize(x, "BILINEAR", scale), gain / (scale[0] * scale[2]), dtype)


def blow_up(g, dtype):
    """One pixel to an image, as after the global pool of a segmentation network."""
    x = g.input((1, 1, 1, 24), dtype)
    shapes = (g.const(values, "index") for values in ((33, 1, 21, 1), (0, 0), (32, 20)))
    wide, mode = "i32" if x.bits == 8 else "i48", "#tosa.resize_mode<BILINEAR>"
    return g.op("resize", x, *shapes, shape=(1, 33, 21, 24), dtype=wide, mode=mode)


@exact(dtype=NARROW)
def test_resize_of_one_pixel(g, dtype):
    g.rescale(blow_up(g, dtype), g.rng.uniform(0.5, 2) / (33 * 21), dtype)
    blow_up(g, "i8")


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


def test_table_with_steps_beyond_int16():
    """The reference model stops at such a step."""
    g = Graph()
    x, entries = g.input([1 << 16], "i16"), g.const(np.r_[-32768, 32767, g.random(511, 16)], "i16")
    g.rescale(g.keep(g.op("table", x, entries, shape=x.shape, dtype="i32")), 2.0**-7, "i16")
    graph, inputs = str(g).encode(), [np.arange(-32768, 32768, dtype=np.int16)]
    [expected] = run_in_turn(graph, [inputs])
    np.testing.assert_array_equal(Host.compile(graph).run(inputs), expected)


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


@exact()
def test_softmax(g):
    softmax(g, widen(g, g.input((7, 12))))
    softmax(g, widen(g, g.input((70, 64))))


def lower(g, *passes):
    passes = ["--ethosu-attach-system", "--tosa-to-ethosu", *passes]
    return run_tool("ethosu-opt", *passes, stdin=str(g).encode()).decode()


@pytest.mark.parametrize(("shape", "tables"), [((7, 12), 1), ((70, 64), 2)])
def test_large_softmax_looks_up_its_exponentials_twice(shape, tables):
    g = Graph()
    softmax(g, widen(g, g.input(shape)))
    assert lower(g).count("activation = table") == tables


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

    assert_exact(build(casts=True), compile_model(build(casts=False), CONFIGS[1]), 4)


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
    assert Host.compile(str(g).encode()).count_kernels() == kernels


def test_padding_joins_a_convolution_behind_a_slice():
    g = Graph()
    padded = g.pad(g.input((1, 8, 8, 4)), [(0, 0), (1, 1), (1, 1), (0, 0)], 5)
    narrow(g, g.conv(g.slice(padded, (0, 0, 0, 0), (1, 9, 9, 4)), 4, (3, 3), (2, 2)), 36, "i8")
    assert Host.compile(str(g).encode()).count_kernels() == 1


@exact(dtype=NUMBERS)
def test_constants_as_outputs(g, dtype):
    g.const(g.random((3, 5), 8), dtype)
    g.concat([g.input([4], dtype), g.keep(g.const(g.random(7, 8), dtype))], 0)


@exact()
def test_long_boolean_constant(g):
    g.op("logical_xor", g.input((9, 23), "i1"), g.const(-g.random((9, 23), 1), "i1"))
