"""TOSA's convolutions, products, pools and resizes give the reference model's bytes."""

import numpy as np
import pytest

from support.tosa.builder import Graph
from support.tosa.cases import NARROW, exact, narrow
from support.tosa.host import Host
from support.tosa.runner import run_in_turn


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
def test_many_overlapping_rows_of_large_stride(g, dtype):
    x = g.input((1, g.size(110, 120), g.size(30, 40), 2), dtype)
    for kernel, stride, pad in [
        ((7, 7), (4, 4), (6, 3, 2, 5)),
        ((3, 9), (5, 1), (1, 2, 4, 4)),
        ((11, 3), (5, 2), (0, 10, 1, 0)),
    ]:
        narrow(g, g.conv(x, 16, kernel, stride, pad=pad), 2 * np.prod(kernel), dtype)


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


def test_padding_joins_a_convolution_behind_a_slice():
    g = Graph()
    padded = g.pad(g.input((1, 8, 8, 4)), [(0, 0), (1, 1), (1, 1), (0, 0)], 5)
    narrow(g, g.conv(g.slice(padded, (0, 0, 0, 0), (1, 9, 9, 4)), 4, (3, 3), (2, 2)), 36, "i8")
    assert Host.compile(str(g).encode()).count_kernels() == 1
