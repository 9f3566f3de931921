"""Logic, normalisations, and the less common forms of other operators."""

import numpy as np

from support.tflite.cases import COMPARISONS, NARROW, SIGNED, types
from support.tflite.layers import emit


def integers(g, shape):
    """A small int32 tensor, and one that spans the type."""
    small = g.op("CAST", [g.input(shape, "int8")], dtype="int32")
    return small, g.op("ADD", [g.op("MUL", [small, [2**24]]), g.between(0, 1, shape)])


@types(["int8", "uint8"])
def test_quantised_comparisons(g, dtype):
    outputs = [g.op(name, g.pair(dtype)) for name in COMPARISONS]
    for name in COMPARISONS:
        x = g.sweep(dtype, scale=2 ** g.rng.uniform(-10, -6))
        outputs.append(g.op(name, [x, g.input(x.shape, **x.quantisation)]))
    g.check(outputs)


def test_int32_comparisons(g):
    lhs, rhs = integers(g, [40, 1, 9]), integers(g, [5, 9])
    g.check(g.op(name, pair) for name in COMPARISONS for pair in zip(lhs, rhs, strict=True))


def test_logic(g):
    x, y = g.input([3, 1, 20], "bool"), g.input([4, 20], "bool")
    names = ("LOGICAL_AND", "LOGICAL_OR", "EQUAL", "NOT_EQUAL")
    g.check([*(g.op(name, [x, y]) for name in names), g.op("LOGICAL_NOT", [x])])


@types(NARROW)
def test_select(g, dtype):
    outputs = []
    for _ in range(4):
        x, y = g.pair(dtype)
        shape = np.broadcast_shapes(x.shape, y.shape)
        outputs.append(emit(g, "SELECT_V2", [g.input(shape[-2:], "bool"), x, y], shape, dtype))
    g.check(outputs)


@types(NARROW)
def test_select_without_broadcasting(g, dtype):
    shape = [5, 3, 5]
    x = g.input(shape, dtype)
    y = g.input(shape, **x.quantisation)
    masks = [g.input(each, "bool") for each in (shape, [5], [])]
    g.check(g.op("SELECT", [mask, x, y]) for mask in masks)


@types(NARROW)
def test_top_k(g, dtype):
    """Long rows of 8 bits have many ties."""
    outputs = []
    for shape, k in (([1, 1000], 5), ([2, 3, 7], 7), ([1], 1), ([4, 16], 3), ([32768], 2)):
        x = g.input(shape, dtype)
        results = [
            g.tensor([*shape[:-1], k], **x.quantisation),
            g.tensor([*shape[:-1], k], "int32"),
        ]
        g.emit("TOPK_V2", [x, k], results)
        outputs += results
    g.check(outputs)


def test_floor_division(g):
    ends = g.constant([-(2**31), 2**31 - 1, -1, 0] * 10)
    dividends = [*integers(g, [7, 40]), ends]
    g.check(
        g.op(name, [x, [divisor]])
        for name in ("FLOOR_DIV", "FLOOR_MOD")
        for divisor in (1, 2, 3, 48, g.between(2, 2**31 - 1), 2**31 - 1)
        for x in dividends
    )


def test_quantised_indices(g):
    indices = g.op("MUL", [integers(g, [20, 50])[0], [3]])
    reals = g.op("CAST", [indices], dtype="float32")
    g.check(
        emit(g, "QUANTIZE", [reals], reals.shape, dtype, g.rng.uniform(0.05, 0.99))
        for dtype in ("int8", "uint8") * 3
    )


@types(["int8", "uint8"])
def test_l2_normalization(g, dtype):
    shapes = [[500, 1], [500, 2], [9, 9, 3], g.shape(4), [30, 128], [2, 20000]]
    g.check(g.op("L2_NORMALIZATION", [g.input(shape, dtype)]) for shape in shapes)


@types(["int8", "uint8"])
def test_log_softmax(g, dtype):
    shapes = [[3, 1], [500, 2], [200, 3], g.shape(4), [40, 100], [2, 4000]]
    g.check(
        g.op("LOG_SOFTMAX", [g.input(shape, dtype, 2 ** g.rng.uniform(-8, 0))]) for shape in shapes
    )


@types(SIGNED)
def test_reduce_prod(g, dtype):
    cases = ([50, 2], [1]), ([3, 40, 5], [0]), ([2, 30, 2, 3], [2, 0]), ([20, 1], [-1])
    g.check(g.op("REDUCE_PROD", [g.input(shape, dtype), axes]) for shape, axes in cases)


def test_zeros_like(g):
    inputs = [g.input(g.shape()), g.input([1, 40, 40, 8]), g.input(g.shape(), "int32")]
    g.check(g.like("ZEROS_LIKE", x) for x in inputs)


@types(NARROW)
def test_gather_nd(g, dtype):
    outputs = []
    for _ in range(6):
        x = g.input(g.shape(), dtype)
        layout, sizes = g.shape(g.between(1, 2), 3), x.shape[: g.between(1, len(x.shape))]
        outputs.append(g.op("GATHER_ND", [x, g.rng.integers(0, sizes, [*layout, len(sizes)])]))
    g.check(outputs)


@types(NARROW)
def test_padding_with_a_computed_value(g, dtype):
    inputs = [g.input(g.shape(g.between(1, 4)), dtype) for _ in range(4)]
    g.check(
        g.op("PADV2", [x, g.between(0, 3, (len(x.shape), 2)), g.input([1], **x.quantisation)])
        for x in inputs
    )


def matrices(g, dtype):
    rows, depth, columns = g.between(1, 20, 3)
    make = g.choose([g.input, g.random_constant])
    rhs = make([depth, columns], "int8", zero_point=0 if dtype == "int16" else None)
    return g.input([2, rows, depth], dtype), rhs, [2, rows, columns]


def test_batch_matmul_into_int32(g):
    cases = [matrices(g, "int8") for _ in range(6)]
    g.check(emit(g, "BATCH_MATMUL", [x, y], shape, "int32") for x, y, shape in cases)


def test_batch_matmul_of_int16_and_int8(g):
    g.check(g.op("BATCH_MATMUL", matrices(g, "int16")[:2]) for _ in range(6))


@types(NARROW)
def test_computed_biases(g, dtype):
    outputs = []
    layers = [g.fully_connected, g.conv2d] + [g.depthwise] * (dtype != "int16")
    for layer in layers * 2:
        outputs.append(layer(g.image(dtype), 3, bias="int32", activation="RELU6"))
        operator = g.raw.operators[-1]
        constant = g.raw.tensors[operator.inputs[2]]
        bias = g.op("MUL", [integers(g, list(constant.shape))[0], [50]])
        g.raw.tensors[bias.index].quantization = None
        operator.inputs[2] = bias.index
        g.raw.operators.sort(key=lambda other, last=operator: other is last)
    g.check(outputs)


@types(["int8", "uint8", "int32"])
def test_scatter_nd(g, dtype):
    outputs = []
    for shape, count in (([9], 1), ([6, 5], 1), ([4, 3, 5], 2)):
        rows = g.rng.permutation(np.prod(shape[:count]))[:4]
        indices = np.stack(np.unravel_index(rows, shape[:count]), axis=-1)
        updates = g.input([4, *shape[count:]], dtype)
        outputs.append(g.tensor(shape, **updates.quantisation))
        g.emit("SCATTER_ND", [indices, updates, shape], outputs[-1:])
    g.check(outputs)


def test_int32_division_by_a_constant(g):
    g.check(
        emit(g, "DIV", [x, divisor], x.shape, "int32")
        for x in integers(g, [7, 19])
        for divisor in (1, 2, 7, 1000, 2**31 - 1)
    )
