"""Kinds of fault that other compilers for these NPUs have shipped. All must run on the NPU."""

import itertools

import numpy as np
import pytest

import ethosu_mlir
from ethosu_mlir.verify import Reference
from support.generators.tflite_branching import random_model
from support.harness import check, check_tosa, compile_model
from support.tflite.builder import window
from support.tflite.cases import NARROW, SIGNED, Cases, types
from support.tosa import builder as tosa_builder


def check_plans(g, *outputs):
    """The fastest plan and the smallest share memory in different ways."""
    for goal in ("Performance", "Smallest"):
        g.check(outputs, "--optimise", goal)


def layer(g, depth=16, dtype="int8", **quantisation):
    """A tensor that the compiler is free to place and lay out."""
    return g.conv2d(g.input([1, 12, 6, 8], dtype), depth, 3, **quantisation)


@pytest.mark.parametrize("depth", [5, 16])
def test_one_tensor_in_several_concatenations(g, depth):
    x = layer(g, depth)
    a, b = (layer(g, depth, **x.quantisation) for _ in range(2))
    joined = [
        g.op("CONCATENATION", pieces, axis=axis)
        for pieces, axis in (([x, a], 3), ([b, x], 3), ([a, x, b], 1), ([x, b], 2))
    ]
    check_plans(g, *joined[:2], *(g.depthwise(y) for y in joined[1:]))


@pytest.mark.parametrize("depth", [5, 16])
def test_one_tensor_twice_in_a_concatenation(g, depth):
    outputs = []
    for axis in range(4):
        x = layer(g, depth)
        twice = g.op("CONCATENATION", [x, layer(g, depth, **x.quantisation), x], axis=axis)
        outputs.append(g.conv2d(g.op("CONCATENATION", [twice, twice], axis=3), 4))
    check_plans(g, *outputs)


def test_consecutive_splits(g):
    outputs = []
    for first, second in ((3, 3), (1, 3), (3, 2), (1, 1)):
        left, right = g.op("SPLIT", [first, layer(g, 48)], 2, num_splits=2)
        thirds = g.op("SPLIT", [second, right], 3, num_splits=3)
        pieces = g.op("SPLIT_V", [thirds[1], [3, -1], 3], 2, num_splits=2)
        outputs += [thirds[2], *(g.conv2d(x, 4, 3) for x in (left, thirds[0], *pieces))]
    check_plans(g, *outputs)


def test_reshape_that_aliases_a_live_tensor(g):
    # An elementwise operator may overwrite its last operand, but the other name is still needed.
    outputs = []
    for x in (layer(g), layer(g, 6), g.input([1, 12, 6, 16])):
        alias = g.op("RESHAPE", [x, [1, 6, -1, 12]])
        changed = g.op("RESHAPE", [g.op("MUL", [alias, g.input(alias.shape)]), x.shape])
        outputs.append(g.op("SUB", [g.depthwise(changed), x]))
    x = layer(g)
    check_plans(g, *outputs, g.op("RESHAPE", [x, [-1]]), g.op("ADD", [x, g.input(x.shape)]))


@types(NARROW)
def test_grouped_convolution(g, dtype):
    check_plans(
        g,
        *(
            g.depthwise(g.conv2d(layer(g, depth, dtype), channels, 3, groups, stride=stride))
            for depth, channels, groups, stride in ((32, 32, 2, 1), (9, 21, 3, 2), (8, 16, 8, 1))
        ),
    )


@types(SIGNED)
def test_weights_shared_by_layers(g, dtype):
    # Their scales, biases, strides, dilations and even their kinds differ.
    weights = g.constant(g.rng.integers(-127, 128, [16, 3, 3, 16]), "int8", 0.002)
    x, outputs = layer(g, 16, dtype), []

    def bias(x):
        values = g.rng.integers(-9999, 9999, 16)
        return g.constant(values, "int64" if dtype == "int16" else "int32", x.scale * 0.002)

    for options in ({}, {}, {"dilation": 3}, {"stride": 2}):
        x = g.op("CONV_2D", [x, weights, bias(x)], **window(**options))
    outputs.append(g.op("TRANSPOSE_CONV", [[1, 12, 6, 16], weights, x, bias(x)], **window(2)))
    filters = g.constant(g.rng.integers(-127, 128, [1, 3, 3, 16]), "int8", 0.002)
    biases = bias(x)
    outputs.append(g.op("DEPTHWISE_CONV_2D", [x, filters, biases], **window(depth_multiplier=1)))
    outputs.append(g.op("CONV_2D", [x, weights, biases], **window()))
    single = g.constant([77], biases.dtype, biases.scale)
    check_plans(g, *outputs, g.op("CONV_2D", [x, filters, single], **window()))


@types(NARROW)
def test_requantise_alone(g, dtype):
    for gain, shift in ((1, 0), (1, 9), (0.5, 0), (3.7, -5), (1 / 300, 0), (1 + 2**-20, 0)):
        h = Cases(g.rng)
        x = h.sweep(dtype)
        zero_point = x.zero_point + shift * (dtype != "int16")
        h.check([h.op("QUANTIZE", [x], scale=x.scale * gain, zero_point=zero_point)])


@types(NARROW)
def test_leaky_relu_of_negative_inputs(g, dtype):
    limits, outputs = np.iinfo(dtype), []
    for alpha in (0.01, 0.1, 0.5, 0.999, 1.5, -0.25):
        # With the zero point at the top, every 8-bit value is negative.
        x = g.sweep(dtype, zero_point=0 if dtype == "int16" else limits.max)
        outputs += [g.op("LEAKY_RELU", [x], alpha=alpha), g.like("LEAKY_RELU", x, alpha=alpha)]
        outputs.append(g.op("LEAKY_RELU", [layer(g, 4, dtype)], alpha=alpha))
    check_plans(g, *outputs)


@types(SIGNED)
def test_few_channels_across_a_change_of_layout(g, dtype):
    # Bricks have 16 channels, so here a brick's strides differ from those of NHWC.
    outputs = []
    for depth in (1, 3, 8, 15, 17):
        x = g.depthwise(layer(g, depth, dtype))
        views = [
            g.op("RESHAPE", [x, [1, 6, 6, 2 * depth]]),
            g.op("TRANSPOSE", [x, [0, 3, 1, 2]]),
            g.op("CONCATENATION", [x, x], axis=3),
            g.op("SLICE", [x, [0, 1, 1, depth // 2], [-1] * 4]),
        ]
        outputs += [g.conv2d(view, 2) for view in views]
    check_plans(g, *outputs)


def test_per_channel_scales_that_need_double_precision(g):
    """Each channel's one sum lands so near a tie that a scale from floats rounds it wrongly."""
    channels, x = 256, g.input([4, 1], scale=0.0123, zero_point=0)
    result_scale = np.float32(0.0771)
    scales = np.float32(g.rng.uniform(1, 2, channels) * 2.0**-22)
    exact = np.float64(np.float32(x.scale)) * scales / result_scale
    rough = np.float64(np.float32(x.scale) * scales) / result_scale
    biases = np.rint((g.rng.integers(20, 60, channels) + 0.5) / ((exact + rough) / 2))
    assert (np.rint(biases * exact) != np.rint(biases * rough)).sum() > channels // 4
    weights = g.constant(np.ones([channels, 1]), "int8", scales)
    operands = [x, weights, g.constant(biases, "int32", x.scale * scales)]
    model = g.build(g.op("FULLY_CONNECTED", operands, scale=result_scale, zero_point=0))
    report = Reference(model, inputs=[np.int8([[0], [1], [-1], [2]])]).verify(compile_model(model))
    assert report.ok, str(report)
    assert not report.cpu_operators


@types(SIGNED)
def test_neg_then_add(g, dtype):
    outputs = []
    for x in (g.sweep(dtype), g.sweep(dtype, zero_point=0), layer(g, 8, dtype)):
        negated, other = g.op("NEG", [x]), g.input(x.shape, dtype)
        outputs += [
            g.op("ADD", pair) for pair in ([negated, other], [other, negated], [negated, x])
        ]
        outputs.append(g.op("ADD", [g.like("NEG", x), other]))
    check_plans(g, *outputs)


@types(SIGNED)
def test_matrix_product_between_transposes_and_reshapes(g, dtype):
    x = g.input([1, 10, 24], dtype)

    def heads(order):
        projected = g.fully_connected(x, 24, keep_num_dims=True)
        return g.op("TRANSPOSE", [g.op("RESHAPE", [projected, [1, 10, 3, 8]]), order])

    scores = g.op("BATCH_MATMUL", [heads([0, 2, 1, 3]), heads([0, 2, 3, 1])])
    mixed = g.op("BATCH_MATMUL", [scores, heads([0, 2, 3, 1])], adj_y=True)
    check_plans(g, g.op("RESHAPE", [g.op("TRANSPOSE", [mixed, [0, 2, 1, 3]]), x.shape]), scores)


@types(SIGNED)
def test_decomposed_transposes(g, dtype):
    x = g.conv2d(g.input([2, 3, 5, 4], dtype), 18)
    outputs = [g.op("TRANSPOSE", [x, order]) for order in itertools.permutations(range(4))]
    deep = g.input([2, 3, 2, 4, 3, 5], dtype)
    outputs += [g.op("TRANSPOSE", [deep, g.rng.permutation(6)]) for _ in range(3)]
    check_plans(g, *outputs, g.op("TRANSPOSE", [g.input([2, 66000], dtype), [1, 0]]))


@types(SIGNED)
def test_decomposed_sums(g, dtype):
    # Sums that no one operation can do, by their axes or by their length.
    cases = [([3, 4, 5, 6], axes) for axes in ([0], [0, 3], [1, 3], [0, 1, 2, 3])]
    cases += [([1, 70, 70, 2], [1, 2]), ([2, 4100], [1]), ([300, 3], [0]), ([66000], [0])]
    check_plans(
        g,
        *(
            g.op(name, [g.input(shape, dtype), axes])
            for shape, axes in cases
            for name in ("SUM", "MEAN")
        ),
    )


def test_output_that_is_also_an_input_or_an_intermediate(g):
    x, idle = g.input([1, 24, 8, 16]), g.input([7])
    inner = g.conv2d(g.op("ADD", [x, g.input(x.shape)]), 16, 3)
    # These would fuse into their producers, or overwrite them, were those not outputs.
    clamped = g.like("RELU", inner)
    table = g.op("TANH", [clamped])
    padded = g.op("PAD", [table, [[0, 0], [1, 1], [1, 1], [0, 0]]])
    last = g.depthwise(padded, padding="VALID")
    check_plans(g, last, x, inner, idle, clamped, padded, table, inner, g.op("RESHAPE", [x, [-1]]))


def test_a_transpose_that_gains_on_neither_side_comes_to_rest():
    g = Cases()
    x, factor = g.input([1, 19, 8, 8], "int16"), g.input([1, 1, 1, 1], "int16")
    halves = g.op("TRANSPOSE", [g.op("RESHAPE", [x, [1, 19, 8, 4, 2]]), [0, 1, 2, 4, 3]])
    scaled = g.op("MUL", [factor, g.op("RESHAPE", [halves, [1, 19, 8, 8]])])
    turned = g.op("TRANSPOSE", [scaled, [0, 1, 3, 2]])
    product = g.op("MUL", [g.op("MUL", [turned, factor]), scaled])
    g.check([g.op("RESHAPE", [turned, [1, 16, 4, 19]]), product])


@pytest.mark.parametrize("dtype", ["int8", "uint8"])
def test_hard_swish_at_the_ends_of_its_16_bits(g, dtype):
    limits = np.iinfo(dtype)
    scales = [(1e-5, 0.01), (1e-5, 0.02), (1e-7, 1e-7), (1e-9, 1e-3), (0.1278, 0.001), (1e6, 1e6)]
    outputs = [
        g.op("HARD_SWISH", [g.sweep(dtype, scale=scale, zero_point=zero)], scale=to, zero_point=top)
        for scale, to in scales
        for zero, top in [(limits.min, limits.max), (limits.min + 100, limits.min + 9)]
    ]
    g.check(outputs)


def test_overwriting_a_tensor_that_others_read_as_one_row():
    g = tosa_builder.Graph(0)
    x = g.input((1, 3, 5, 4), "i32")
    maxima = g.op("reduce_max", g.input(x.shape, "i32"), shape=(1, 3, 1, 4), axis="2 : i32")
    g.op("greater", x, maxima, dtype="i1")
    for config in ("ethos-u55-64", "ethos-u85-128"):
        assert check_tosa(str(g), config, "--optimise", "Size") == {}


@pytest.mark.parametrize(
    ("name", "dtype", "scale", "to"),
    [
        ("SUB", "int8", 4.0, 4e-6),
        ("RSQRT", "int8", 153.0, 1286.0),
        ("RELU6", "int16", 5e-8, 9e-10),
        ("HARD_SWISH", "int8", 1e8, 1e8),
        ("LOGISTIC", "int16", 1e-15, 1 / 32768),
        ("LOGISTIC", "int8", 1e-11, 1 / 256),
    ],
)
def test_scales_at_which_a_kernel_is_undefined_stay_on_the_cpu(g, name, dtype, scale, to):
    x = g.sweep(dtype, scale=scale)
    y = g.tensor(x.shape, dtype, to, 0)
    g.emit(name, [x, x] if name == "SUB" else [x], [y])
    operators = ethosu_mlir.compile(g.build(y)).report["operators"]
    assert {"scale" in operator["reason"] for operator in operators} == {True}


def test_relu6_whose_top_is_beyond_32_bits(g):
    y = g.tensor([119], "int16", 1.2e-10, 0)
    g.emit("RELU6", [g.input([119], "int16", 1.6e-05, 0)], [y])
    assert check(g.build(y)) == ["RELU6"]


def test_int16_exponential_that_overflows_float32(g):
    y = g.tensor([2, 17, 31], "int16", 4e-4, 0)
    g.emit("EXP", [g.sweep("int16", scale=16.0)], [y])
    assert check(g.build(y)) == []


@pytest.mark.parametrize(("dtype", "length"), [("int8", 5000), ("uint8", 8000)])
def test_softmax_of_a_long_and_flat_row(g, dtype, length):
    x = g.input([2, length], dtype, scale=2.0 ** -(np.iinfo(dtype).bits + 6))
    assert check(g.build(g.op("SOFTMAX", [x], beta=1.0))) == []


def test_softmax_whose_sum_can_wrap_stays_on_the_cpu(g):
    model = g.build(g.op("SOFTMAX", [g.input([8264], "int8", scale=2.0**-14)], beta=1.0))
    assert check(model) == ["SOFTMAX"]
    assert ethosu_mlir.compile(model, "--allow-inexact").report["inexact_operators"]


@pytest.mark.parametrize(("dtype", "longest"), [("int16", 65538), ("int8", 4095)])
@pytest.mark.parametrize("excess", [0, 1])
def test_longest_softmax_with_an_int16_result(g, dtype, longest, excess):
    x = g.input([longest + excess], dtype, scale=2.0**-20, zero_point=0)
    scale, zero_point = (2.0**-15, 0) if dtype == "int16" else (2.0**-16, -32768)
    y = g.op("SOFTMAX", [x], beta=1.0, dtype="int16", scale=scale, zero_point=zero_point)
    assert check(g.build(y)) == ["SOFTMAX"] * excess


@pytest.mark.parametrize(("gain", "left"), [(0.99, []), (1.5, ["MUL"])])
def test_product_that_overflows_only_for_the_two_least_inputs(g, gain, left):
    x, y = g.input([64], "int16", 2.0**-12, 0), g.tensor([64], "int16", 2.0**-24 / gain, 0)
    g.emit("MUL", [x, x], [y])
    assert check(g.build(y)) == left


def test_last_point_of_a_table_that_overflows(g):
    y = g.tensor([18, 31], "int16", 2.0**113, 0)
    g.emit("EXP", [g.input([18, 31], "int16", 2.0**-8, 0)], [y])
    assert check(g.build(y)) == []


def test_band_whose_rows_wrap_in_a_rolling_buffer():
    """A U85 copies it with two commands."""
    g = tosa_builder.Graph()
    wide = g.cast(g.input([1, 18, 7, 17]), "i32")
    total = g.op("sub", g.cast(g.input([1, 18, 7, 17], "i16"), "i32"), wide)
    g.keep(wide)
    g.keep(g.reshape(g.slice(total, [0] * 4, [1, 17, 7, 17]), [1, 7, 17, 17]))
    assert check_tosa(str(g), "ethos-u85-1024", "--stream-output", "--band-rows", "2") == {}


def test_band_leaves_with_all_its_channels(g):
    model = g.build(g.conv2d(g.input([1, 5, 5, 1], "int16"), 48, kernel=(3, 10)))
    system = "--system-config=Ethos_U65_Embedded", "--memory-mode=Shared_Sram"
    assert not check(model, "ethos-u65-512", *system, "--stream-output")


def test_smallest_is_no_larger_than_another_goal():
    """For this graph, the search that aims at Vela's arena finds less than the wide one."""
    model = random_model(719752)
    flags = "--accelerator-config=ethos-u85-1024", "--system-config=Ethos_U85_SYS_Flash_High"
    arenas = [
        ethosu_mlir.compile(model, *flags, optimise=goal).report["memory"]["arena_bytes"]
        for goal in ("Smallest", "Size", "Performance")
    ]
    assert arenas[0] == min(arenas)
