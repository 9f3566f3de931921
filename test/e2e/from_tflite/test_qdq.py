"""--allow-inexact folds DEQUANTIZE, a float operator and QUANTIZE, within the bound it states."""

import numpy as np
import pytest

import ethosu_mlir
from ethosu_mlir.verify import Reference
from ethosu_mlir.verify.formats import open_compiled
from support.environment import assert_one_line_error, one_of_each, try_tool
from support.tflite.builder import Graph, window
from support.tflite.layers import real
from support.tflite.qdq import to_qdq

IMAGE = [1, 8, 8, 6]


def transpose_conv(g, x):
    weights = g.constant(g.rng.integers(-127, 128, [4, 3, 3, 6]), "int8", 0.004)
    return g.op("TRANSPOSE_CONV", [[1, 16, 16, 4], weights, x], **window(stride=2))


def anew(g, name, inputs, **options):
    """With a scale of its own, which the integer kernel may not allow."""
    scale = inputs[0].scale * g.rng.uniform(0.6, 1.5)
    return g.op(name, inputs, scale=scale, zero_point=inputs[0].zero_point + 3, **options)


def other(g, x):
    return g.input(x.shape, x.dtype)


def constant(g, *shape):
    return g.random_constant(shape, "int8")


POOL = window(filter_height=3, filter_width=3, stride=2)
INEXACT = {
    "conv": lambda g, x: g.conv2d(x, 8, kernel=3, activation="RELU6"),
    "conv with one scale": lambda g, x: g.conv2d(x, 8, kernel=3, per_channel=False, stride=2),
    "conv in groups": lambda g, x: g.conv2d(x, 4, groups=2, kernel=2, dilation=2),
    "depthwise": lambda g, x: g.depthwise(x, multiplier=2),
    "dense": lambda g, x: g.fully_connected(x, 5, per_channel=True),
    "dense without a bias": lambda g, x: g.fully_connected(x, 5, bias=False),
    "transposed conv": transpose_conv,
    "product": lambda g, x: g.op("BATCH_MATMUL", [x, other(g, x)], adj_y=True),
    "product with a matrix": lambda g, x: g.op("BATCH_MATMUL", [x, constant(g, 6, 9)]),
    "add": lambda g, x: g.op("ADD", [x, other(g, x)], fused_activation_function="RELU"),
    "sub from a constant": lambda g, x: g.op("SUB", [constant(g, 8, 6), x]),
    "mul": lambda g, x: g.op("MUL", [x, other(g, x)]),
    "mul by a constant": lambda g, x: g.op("MUL", [x, constant(g, 6)]),
    "prelu": lambda g, x: g.op("PRELU", [x, constant(g, 6)]),
    "average pool": lambda g, x: anew(g, "AVERAGE_POOL_2D", [x], **POOL),
    "mean": lambda g, x: g.op("MEAN", [x, [1, 2]]),
    "sum": lambda g, x: g.op("SUM", [x, [3]]),
    "bilinear": lambda g, x: anew(g, "RESIZE_BILINEAR", [x, [16, 32]], half_pixel_centers=True),
    "softmax": lambda g, x: g.op("SOFTMAX", [x], beta=1.0, scale=1 / 400, zero_point=x.zero_point),
}
EXACT = {
    "max pool": lambda g, x: anew(g, "MAX_POOL_2D", [x], **POOL),
    "concatenation": lambda g, x: anew(g, "CONCATENATION", [x, other(g, x)], axis=3),
    "nearest": lambda g, x: anew(g, "RESIZE_NEAREST_NEIGHBOR", [x, [16, 16]]),
    "split": lambda g, x: g.op("SPLIT", [3, x], outputs=2, num_splits=2)[1],
    "maximum": lambda g, x: anew(g, "MAXIMUM", [x, other(g, x)]),
    "logistic": lambda g, x: g.op("LOGISTIC", [x]),
}


def left_on_cpu(compiled):
    return [op["kind"] for op in compiled.report["operators"] if op["runs_on"] == "CPU"]


def find_steps(model, compiled):
    """How far each output value is from the reference's."""
    reference = Reference(model, inferences=6)
    network = open_compiled(bytes(compiled))
    network.expect(reference.entries)
    return np.concatenate(
        [
            np.abs(got.astype(int) - want).ravel()
            for each in reference.inferences
            for got, want in zip(network.run(0, each.stimulus.arrays), each.outputs, strict=True)
        ]
    )


def check_folded(model, config="ethos-u55-128"):
    """Returns the stated bound."""
    compiled = ethosu_mlir.compile(model, accelerator_config=config, allow_inexact=True)
    assert left_on_cpu(compiled) == []
    bound = max((op["steps"] for op in compiled.report["inexact_operators"]), default=0)
    assert find_steps(model, compiled).max() <= bound <= 2
    return bound


@pytest.mark.parametrize("dtype", ["int8", "uint8"])
@pytest.mark.parametrize(("seed", "name"), list(enumerate(INEXACT | EXACT)))
def test_each_kind(seed, name, dtype):
    g = Graph(seed)
    model = to_qdq(g.build((INEXACT | EXACT)[name](g, g.input(IMAGE, dtype))))
    for config in one_of_each(seed):
        assert (check_folded(model, config) > 0) == (name in INEXACT)


def network(g):
    x = g.conv2d(g.op("PAD", [g.input(IMAGE), [[0, 0], [1, 1], [1, 1], [0, 0]]]), 8, kernel=3)
    x = g.op("ADD", [x, g.depthwise(x, activation="RELU")])
    return g.build(
        g.fully_connected(g.op("MEAN", [g.op("TRANSPOSE", [x, [0, 3, 1, 2]]), [2, 3]]), 9)
    )


@pytest.mark.parametrize("spells_quantize", [False, True])
def test_needs_the_flag_which_the_summary_suggests(spells_quantize):
    model = to_qdq(network(Graph()), spells_quantize)
    compiled = ethosu_mlir.compile(model)
    assert "CONV_2D" in left_on_cpu(compiled)
    assert "--allow-inexact would place" in compiled.summary
    assert not Reference(model, inferences=4).verify(compiled).failure
    folded = ethosu_mlir.compile(model, allow_inexact=True)
    assert left_on_cpu(folded) == []
    assert find_steps(model, folded).mean() < 0.2


def test_a_convolution_rounds_as_the_floats_do():
    """The integer kernel rounds twice, and is off for several results in a thousand."""
    g = Graph()
    model = to_qdq(g.build(g.depthwise(g.input([1, 64, 64, 8]), per_channel=False)))
    assert find_steps(model, ethosu_mlir.compile(model, allow_inexact=True)).mean() < 1e-3


def float_conv(weights, bias):
    g = Graph()
    x = g.op("DEQUANTIZE", [g.input([1, 4, 4, weights.shape[-1]])])
    y = g.op("CONV_2D", [x, real(g, weights), real(g, bias)], **window())
    return g.build(g.op("QUANTIZE", [y], dtype="int8"))


def test_weights_that_were_never_quantised_stay_floats():
    weights = np.random.default_rng(0).normal(size=(4, 3, 3, 256))
    compiled = ethosu_mlir.compile(float_conv(weights, np.zeros(4)), allow_inexact=True)
    assert "CONV_2D" in left_on_cpu(compiled)


def test_channels_of_zeros_and_of_tiny_weights():
    weights = np.random.default_rng(0).integers(-127, 128, (3, 1, 1, 8)) / 64
    check_folded(float_conv(weights * np.reshape([1, 0, 1e-12], (3, 1, 1, 1)), [0.5, 1.5, -2]))


@pytest.mark.parametrize("flag", ["--ignore-ops=CONV_2D", "--ignore-ops=QUANTIZE"])
def test_ignored_operators_are_not_folded(flag):
    g = Graph()
    model = to_qdq(g.build(g.conv2d(g.input(IMAGE), 8)))
    compiled = ethosu_mlir.compile(model, flag, allow_inexact=True)
    assert "CONV_2D" in left_on_cpu(compiled)
    assert find_steps(model, compiled).max() == 0


def test_input_that_is_transposed_before_it_is_quantised():
    g = Graph()
    x = g.op("TRANSPOSE", [g.input(IMAGE, "float32"), [0, 3, 1, 2]])
    model = g.build(g.conv2d(g.op("QUANTIZE", [x], dtype="int8"), 4))
    compiled = ethosu_mlir.compile(model, allow_inexact=True, io_type="int8")
    assert left_on_cpu(compiled) == []
    assert compiled.report["inputs"][0]["shape"] == IMAGE


def test_onnx_file_gets_the_commands(tmp_path):
    (tmp_path / "model.onnx").write_bytes(b"\x08\x09\x12\x07pytorch" + bytes(32))
    result = try_tool("ethosu-compile", tmp_path / "model.onnx", "-o", tmp_path / "out")
    assert_one_line_error(result, "onnx2tf -i", "--allow-inexact")


def test_operator_that_feeds_several_groups_is_computed_once():
    g = Graph()
    weights = real(g, g.rng.integers(-127, 128, (8, 1, 1, 6)) / 256)
    y = g.op(
        "CONV_2D", [g.op("DEQUANTIZE", [g.input(IMAGE)]), weights, real(g, [0] * 8)], **window()
    )
    pieces = g.op("SPLIT", [3, y], outputs=4, num_splits=4)
    model = g.build(*(g.op("QUANTIZE", [x], dtype="int8", scale=0.1, zero_point=0) for x in pieces))
    assert check_folded(model) == 1
    report = ethosu_mlir.compile(model, allow_inexact=True).report
    assert [op["kind"] for op in report["inexact_operators"]] == ["CONV_2D"]


def test_spelled_quantize_stays_as_it_is_on_the_cpu():
    """The two differ for reals that are far out of range."""
    g = Graph()
    x = g.op("EXP", [g.op("MUL", [g.input(IMAGE, "float32"), real(g, [80])])])
    for name, number in [("DIV", 0.5), ("ROUND", None), ("MAXIMUM", -128), ("MINIMUM", 127)]:
        x = g.op(name, [x, real(g, [number])] if number else [x])
    y = g.tensor(IMAGE, "int8", 0.5, 0)
    g.emit("CAST", [x], [y])
    model = g.build(g.op("RELU", [y]))
    assert "--allow-inexact" not in ethosu_mlir.compile(model).summary
    assert find_steps(model, ethosu_mlir.compile(model, allow_inexact=True)).max() == 0


@pytest.mark.parametrize("kind", ["DIV", "ROUND", "CAST", "DEQUANTIZE"])
def test_ignored_part_of_a_spelled_group_keeps_it(kind):
    g = Graph()
    model = to_qdq(g.build(g.conv2d(g.input(IMAGE), 8)), spells_quantize=True)
    assert kind in left_on_cpu(ethosu_mlir.compile(model, ignore_ops=kind, allow_inexact=True))
