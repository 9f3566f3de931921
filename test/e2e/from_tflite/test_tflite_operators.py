"""Each TFLite operator, on random shapes, scales and zero points, against its reference kernel.

A model holds many independent operators, because starting the tools costs more than running them.
ETHOSU_SEEDS=N tries more seeds.
"""

import numpy as np

from support.tflite.cases import ACTIVATIONS, NARROW, RELUS, SIGNED, UNARY, types
from support.tflite.layers import real, weighting

# Operators with weights, and pools.


def dilated_window(g):
    kernel, dilation = g.between(1, 4, 2), g.between(1, 3, 2)
    options, least = g.window((max(kernel) - 1) * max(dilation) + 1)
    return options | {"kernel": kernel, "dilation": dilation}, least


@types(NARROW)
def test_conv_2d(g, dtype):
    outputs = []
    for groups in (1, 1, 1, 1, 1, 2, 3):
        options, least = dilated_window(g)
        x = g.image(dtype, groups * g.between(1, 9), least)
        channels = groups * g.between(1, 12)
        outputs.append(g.conv2d(x, channels, groups=groups, **options, **weighting(g, dtype)))
    g.check(outputs)


@types(NARROW)
def test_depthwise_conv_2d(g, dtype):
    outputs = []
    for multiplier in (1, 1, 1, 1, 2, 5):
        options, least = dilated_window(g)
        x = g.image(dtype, least=least)
        options |= {"multiplier": multiplier, "per_channel": g.choose([True, False])}
        outputs.append(g.depthwise(x, **options))
    g.check(outputs)


@types(NARROW)
def test_fully_connected(g, dtype):
    g.check(
        g.fully_connected(
            g.input([*g.shape(g.between(1, 3)), g.between(1, 90)], dtype),
            g.between(1, 40),
            activation=g.choose(ACTIVATIONS),
            keep_num_dims=g.choose([True, False]),
            **weighting(g, dtype, False),
        )
        for _ in range(8)
    )


@types(NARROW)
def test_pools(g, dtype):
    outputs = []
    for name in ("AVERAGE_POOL_2D", "MAX_POOL_2D") * 5:
        kernel = g.between(1, g.choose([4, 12]), 2)
        options, least = g.window(max(kernel))
        outputs.append(g.pool(name, g.image(dtype, least=least), kernel, **options))
    g.check(outputs)


@types(NARROW)
def test_reductions(g, dtype):
    outputs = []
    for name in ("MEAN", "MEAN", "SUM", "REDUCE_MAX", "REDUCE_MIN") * 3:
        x = g.input(g.shape(), dtype)
        axes = g.between(-len(x.shape), len(x.shape) - 1, g.between(1, 3))
        outputs.append(g.op(name, [x, axes], keep_dims=g.choose([True, False])))
    x = g.image(dtype)
    g.check([*outputs, g.op("MEAN", [x, [1, 2]], keep_dims=True, **x.quantisation)])


def test_sums_that_can_overflow(g):
    outputs = []
    for name, shape, axes, gain in (
        ("MEAN", [1, 260, 257, 2], [1, 2], 0.3),
        ("MEAN", [2, 70001], [1], 0.02),
        ("SUM", [300, 2, 230], [0, 2], 3000),
        ("SUM", [3, 40000], [1], 1),
        ("SUM", [90, 3], [1], 2**-16),
    ):
        x = g.input(shape, "int16")
        outputs.append(g.op(name, [x, axes], scale=x.scale * gain))
    # The last two inputs are all the minimum and all the maximum, which make the sums wrap.
    g.check(outputs, inferences=10)


# Elementwise operators.


@types(NARROW)
def test_arithmetic(g, dtype):
    g.check(
        g.op(name, g.pair(dtype), fused_activation_function=g.choose(ACTIVATIONS))
        for name in ("ADD", "SUB", "MUL") * 5
    )


@types(NARROW)
def test_minimum_and_maximum(g, dtype):
    g.check(g.op(name, g.pair(dtype)) for name in ("MINIMUM", "MAXIMUM") * 3)


def test_int32_arithmetic(g):
    def operand(shape):
        return g.op("CAST", [g.input(shape, "int8")], dtype="int32")

    names = ("ADD", "SUB", "MUL", "MINIMUM", "MAXIMUM")
    outputs = [g.op(name, [operand([3, 1, 9]), operand([5, 9])]) for name in names]
    g.check([*outputs, g.op("NEG", [operand([40])])])


@types(SIGNED)
def test_squared_difference(g, dtype):
    g.check(g.op("SQUARED_DIFFERENCE", g.pair(dtype)) for _ in range(8))


@types(NARROW)
def test_prelu(g, dtype):
    outputs = []
    for steepest in (0.5, 0.9, 1, 3) * 2:
        x = g.image(dtype)
        kind = "uint8" if dtype == "uint8" else "int8"
        make = g.choose([g.random_constant, g.random_constant, g.input])
        alpha = make([1, 1, x.shape[3]], kind, steepest / np.iinfo(kind).max)
        outputs.append(g.op("PRELU", [x, alpha], **g.choose([{}, x.quantisation])))
    g.check(outputs)


@types(["int8", "uint8"])
def test_div_with_a_scalar(g, dtype):
    outputs = []
    for divisor in (-90, -1, 7, 64):
        x = g.sweep(dtype)
        middle = np.iinfo(dtype).min + 128
        scalar = g.constant([middle + divisor], dtype, 0.03, middle)
        # The reference is undefined for much less than a step of the result to one of the input.
        scale = x.scale / (0.03 * abs(divisor)) * g.rng.uniform(0.3, 0.9)
        outputs.append(g.op("DIV", [x, scalar], scale=scale))
        # The reference has no answer for a divisor of 0.
        positive = g.op("MAXIMUM", [x, g.constant([x.zero_point + 1], **x.quantisation)])
        outputs.append(g.op("DIV", [g.constant(middle + 100, dtype, 0.02, middle), positive]))
    g.check(outputs)


@types(NARROW)
def test_unary_operators(g, dtype):
    outputs = [g.op(name, [g.sweep(dtype)]) for name in UNARY[dtype] * 2]
    outputs += [g.op("GELU", [g.sweep(dtype)], approximate=flag) for flag in (False, True)]
    outputs += [g.like(name, g.sweep(dtype)) for name in ("RELU", "RELU6")]
    for alpha in (0.1, 0.0, -0.4, 1.7):
        outputs.append(g.op("LEAKY_RELU", [g.sweep(dtype)], alpha=alpha))
        outputs.append(g.like("LEAKY_RELU", g.sweep(dtype), alpha=alpha))
    g.check(outputs)


def test_operators_of_positive_numbers(g):
    outputs = [g.op(name, [g.sweep("int8", zero_point=-128)]) for name in ("RSQRT", "SQRT") * 4]
    g.check([*outputs, g.op("LOG", [g.sweep("int16")], scale=g.rng.uniform(10, 20) / 32768)])


def test_int16_sigmoids_near_powers_of_two(g):
    g.check(
        g.op(name, [g.sweep("int16", scale=2.0**exponent * factor)])
        for name in ("LOGISTIC", "TANH")
        for exponent in (-13, -12, -11)
        for factor in (1, 1.0005, 1.002)
    )


@types(NARROW)
def test_quantize(g, dtype):
    targets = {"int8": [*NARROW, "int32"], "uint8": NARROW[:2], "int16": [*SIGNED, "int32"]}
    outputs = []
    for target in targets[dtype] * 2:
        x = g.sweep(dtype)
        if target == "int32":
            wide = g._add(x.shape, target, x.scale * g.rng.uniform(0.01, 1), 0)
            g.emit("QUANTIZE", [x], [wide])
            outputs += [wide, g.tensor(x.shape, dtype, x.scale * 1.3)]
            g.emit("QUANTIZE", [wide], outputs[-1:])
        else:
            outputs.append(g.op("QUANTIZE", [x], dtype=target))
    g.check(outputs)


@types(NARROW)
def test_softmax(g, dtype):
    outputs = []
    for rows, depth in ((1, 1), (300, 2), (300, 2), (1, 2), (40, 3), (1, 10), (9, 70), (50, 100)):
        x = g.input([*g.choose([[], [1, 1]]), rows, depth], dtype, g.sweep(dtype).scale)
        outputs.append(g.op("SOFTMAX", [x], beta=g.choose([1.0, 0.5, 3.0])))
    g.check(outputs)


def test_softmax_into_int16(g):
    wide = {"dtype": "int16", "scale": 1 / 65536, "zero_point": -32768}
    outputs = [g.op("SOFTMAX", [g.input([30, depth])], beta=1.0, **wide) for depth in (2, 21)]
    g.check([*outputs, g.op("QUANTIZE", outputs[1:], dtype="int8")])


# Chains that become one table.


def test_float_islands(g):
    def island(body, **quantisation):
        x = g.op("DEQUANTIZE", [g.sweep("int8", **quantisation)])
        return g.op("QUANTIZE", [body(x)], dtype=g.choose(NARROW[:2]))

    anywhere = ["ABS", "CEIL", "COS", "ELU", "EXP", "FLOOR", "GELU", "HARD_SWISH", "LOGISTIC"]
    anywhere += ["NEG", "ROUND", "SIGN", "SIN", "SQUARE", "TANH", *RELUS]
    binary = ["ADD", "SUB", "MUL", "DIV", "MAXIMUM", "MINIMUM", "SQUARED_DIFFERENCE"]
    binary += ["FLOOR_DIV", "FLOOR_MOD", "PRELU"]
    outputs = [island(lambda x, name=name: g.op(name, [x])) for name in anywhere]
    outputs += [
        island(lambda x, name=name: g.op(name, [x, real(g, [g.rng.uniform(-2, 2)])]))
        for name in binary
    ]
    outputs += [
        island(lambda x, name=name: g.op(name, [g.op("ADD", [x, real(g, 0.1)])]), zero_point=-128)
        for name in ("LOG", "SQRT", "RSQRT")
    ]
    outputs.append(island(lambda x: g.op("POW", [real(g, 1.5), x])))
    outputs.append(island(lambda x: g.op("MUL", [x, g.op("LEAKY_RELU", [x], alpha=0.3)])))
    g.check(outputs)


def test_float_islands_from_casts_and_into_int16(g):
    outputs = []
    for dtype in ("int8", "uint8"):
        plain = g._add([2, 17, 31], dtype, None, 0)
        g.raw.inputs.append(plain.index)
        for source, target in ((plain, "int8"), (plain, "int16"), (g.sweep(dtype), "uint8")):
            cast = g._add(source.shape, "float32", None, 0)
            g.emit("CAST", [source], [cast])
            outputs.append(g.tensor(cast.shape, target, 300 / 2 ** np.iinfo(target).bits))
            g.emit("QUANTIZE", [cast], outputs[-1:])
        x = g.op("DEQUANTIZE", [g.sweep(dtype)])
        outputs += [g.op("QUANTIZE", [g.op(name, [x])], dtype="int16") for name in ("SIN", "SIGN")]
    g.check(outputs)


@types(["int8", "uint8"])
def test_quantised_chains(g, dtype):
    binary = ["ADD", "SUB", "MUL", "MINIMUM"] + ["SQUARED_DIFFERENCE"] * (dtype == "int8")
    outputs = []
    for _ in range(8):
        values = [g.sweep(dtype)]
        for _ in range(g.between(1, 5)):
            other = g.choose([g.choose(values), g.random_constant([1], dtype)])
            operands = g.choose([[values[-1], other], [other, values[-1]]])
            name = g.choose([*binary, *binary, "LOGISTIC", "TANH", "RELU", "HARD_SWISH"])
            values.append(g.op(name, operands if name in binary else values[-1:]))
        outputs.append(values[-1])
    g.check(outputs)


# Data movement.


@types(NARROW)
def test_reordering(g, dtype):
    outputs = []
    for _ in range(3):
        x = g.input(g.shape(), dtype)
        rank = len(x.shape)
        outputs += [
            g.op("TRANSPOSE", [x, g.rng.permutation(rank)]),
            g.op("REVERSE_V2", [x, [g.between(0, rank - 1)]]),
            g.op("RESHAPE", [x, x.shape[::-1]]),
            g.op("SQUEEZE", [g.op("EXPAND_DIMS", [x, [g.between(0, rank)]])]),
            g.op("TILE", [x, g.between(1, 2, rank)]),
        ]
    outputs.append(g.op("BROADCAST_TO", [g.input([3, 1, 5], dtype), [2, 3, 4, 5]], version=2))
    g.check(outputs)


@types(NARROW)
def test_joining_and_splitting(g, dtype):
    outputs = []
    for _ in range(3):
        x = g.input(g.shape(g.between(1, 4)), dtype)
        axis = g.between(-len(x.shape), len(x.shape) - 1)
        size = x.shape[axis]
        twin = g.choose([g.input, g.random_constant])(x.shape, **x.quantisation)
        other = g.input(x.shape, dtype) if dtype == "uint8" else twin
        joined = g.op("CONCATENATION", [x, other, x], axis=axis)
        outputs += [joined, g.op("PACK", [x, twin], axis=axis, values_count=2)]
        outputs += g.op("SPLIT", [axis, joined], 3, num_splits=3)
        outputs += g.op("SPLIT_V", [joined, [1, -1, size], axis], 3, num_splits=3)
        outputs += g.op("UNPACK", [x], size, num=size, axis=axis)
    g.check(outputs)


@types(NARROW)
def test_slices(g, dtype):
    outputs = []
    for _ in range(4):
        x = g.input(g.shape(), dtype)
        rank = len(x.shape)
        low = [g.between(0, size - 1) for size in x.shape]
        high = [g.between(first, size - 1) for first, size in zip(low, x.shape, strict=True)]
        sizes = [g.choose([-1, b - a + 1]) for a, b in zip(low, high, strict=True)]
        outputs.append(g.op("SLICE", [x, low, sizes]))

        steps = np.array([g.choose([1, 1, 2, 3, -1, -2]) for _ in x.shape])
        begin = np.where(steps > 0, low, high) - g.between(0, 1) * np.array(x.shape)
        end = np.where(steps > 0, np.add(high, 1), np.subtract(low, x.shape) - 1)
        masks = {name: g.between(0, 2**rank - 1) for name in ("begin_mask", "end_mask")}
        outputs.append(g.op("STRIDED_SLICE", [x, begin, end, steps], **masks))
    x = g.input([3, 4, 5, 6], dtype)
    for options in (
        {"shrink_axis_mask": 0b101},
        {"ellipsis_mask": 0b010, "shrink_axis_mask": 0b100},
        {"new_axis_mask": 0b010},
    ):
        outputs.append(g.op("STRIDED_SLICE", [x, [1, 0, 2], [2, 3, 3], [1, 1, 1]], **options))
    outputs.append(g.op("STRIDED_SLICE", [x, [1, 0, 2, 3], [2] * 4, [1] * 4], offset=True))
    g.check(outputs)


@types(NARROW)
def test_gather(g, dtype):
    outputs = []
    for indices in ([0, 2, 4], [5, 4, 3], [[0, 3], [1, 4], [2, 5]], 2, g.between(0, 5, 9)):
        shape = g.shape(g.between(1, 4))
        axis = g.between(0, len(shape) - 1)
        shape[axis] = 6
        outputs.append(g.op("GATHER", [g.input(shape, dtype), indices], axis=axis))
    batched = [g.input([2, 3, 6, 4], dtype), g.between(0, 5, (2, 3))]
    g.check([*outputs, g.op("GATHER", batched, axis=2, batch_dims=1)])


@types(NARROW)
def test_padding(g, dtype):
    outputs = []
    for _ in range(3):
        x = g.input(g.shape(g.between(1, 4)), dtype)
        margins = np.array([g.between(0, size - 1, 2) for size in x.shape])
        value = g.random_constant([], **x.quantisation)
        outputs += [g.op("PAD", [x, margins]), g.op("PADV2", [x, margins, value])]
        outputs.append(g.op("MIRROR_PAD", [x, margins], mode="REFLECT"))
        outputs.append(g.op("MIRROR_PAD", [x, margins + 1], mode="SYMMETRIC"))
    g.check(outputs)


@types(["int8", "uint8"])
def test_blocks_of_pixels(g, dtype):
    outputs = []
    for block in (2, 3):
        spread = g.op("DEPTH_TO_SPACE", [g.image(dtype, 2 * block**2)], block_size=block)
        x = g.input(spread.shape, dtype)
        outputs += [spread, g.op("SPACE_TO_DEPTH", [x], block_size=block)]
    for shape, block, margins in (
        ([2, 5, 7, 3], [2, 3], [[1, 0], [0, 2]]),
        ([1, 9, 4], [4], [[2, 1]]),
    ):
        dealt = g.op("SPACE_TO_BATCH_ND", [g.input(shape, dtype), block, margins])
        x = g.input(dealt.shape, dtype)
        outputs += [dealt, g.op("BATCH_TO_SPACE_ND", [x, block, np.flip(margins, 1)])]
    g.check(outputs)


@types(["int8", "uint8"])
def test_dilation_through_batches(g, dtype):
    outputs = []
    for convolve in (lambda x, **rest: g.conv2d(x, 5, 3, **rest), g.depthwise) * 2:
        x, block = g.image(dtype), np.array(g.between(1, 4, 2))
        extra = -np.array(x.shape[1:3]) % block
        dealt = g.op("SPACE_TO_BATCH_ND", [x, block, np.stack([block, block + extra], 1)])
        crops = np.stack([0 * extra, extra], 1)
        outputs.append(g.op("BATCH_TO_SPACE_ND", [convolve(dealt, padding="VALID"), block, crops]))
    g.check(outputs)


def test_booleans(g):
    x = g.input([3, 4, 5], "bool")
    joined = g.op("CONCATENATION", [x, g.constant(g.between(0, 1, (1, 4, 5)), "bool")])
    reduced = [g.op(name, [joined, [0]]) for name in ("REDUCE_ALL", "REDUCE_ANY")]
    g.check([*reduced, g.op("CAST", [x], dtype="int32")])


@types(NARROW)
def test_operators_on_constants(g, dtype):
    x = g.input([1, 4, 4, 3], dtype)
    first, second = (g.random_constant(x.shape, dtype) for _ in range(2))
    results = [
        g.op("MUL", [first, second]),
        g.op("TANH", [first]),
        g.op("TRANSPOSE", [first, [0, 2, 1, 3]]),
        g.conv2d(second, 3, 3),
    ]
    g.check([*results, *(g.op("ADD", [x, result]) for result in results)])
