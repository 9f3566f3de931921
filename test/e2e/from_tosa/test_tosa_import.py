"""--import-tosa gives back the graph that the official serialiser, or version 0.80, wrote."""

import re

import numpy as np
import pytest
from tosa_tools import tosa_serializer as official

from ethosu_mlir.verify.tosa.mlir import to_generic
from support.environment import assert_one_line_error, run_tool, try_tool
from support.tosa.builder import Const, Graph, Shape, lists, serialize
from support.tosa.version_0_80 import OldBlock, old_file

IMAGE = "1x6x8x2xi8"
WINDOW = {"pad": [0, 1, 2, 0], "stride": [1, 2]}
DEPTH = {"pad": [0, 0, 0, 1, 2, 0], "stride": [1, 1, 2], "dilation": [1, 2, 1]}
TABLE = list(range(127, -129, -1))

# Operators without attributes: their names, the types of their operands, and their result's.
PLAIN = [
    ("erf sigmoid tanh ceil exp floor log reciprocal rsqrt", ["2xf32"], "2xf32"),
    ("abs bitwise_not clz identity", ["2xi32"], "2xi32"),
    ("add sub intdiv maximum minimum bitwise_and bitwise_or bitwise_xor", ["2xi32"] * 2, "2xi32"),
    ("logical_left_shift logical_right_shift", ["2xi8", "1xi8"], "2xi8"),
    ("logical_and logical_or logical_xor", ["2xi1"] * 2, "2xi1"),
    ("equal greater greater_equal", ["2xi32"] * 2, "2xi1"),
    ("logical_not", ["i1"], "i1"),
    ("pow", ["2xf16"] * 2, "2xf16"),
    ("select", ["2xi1", "2xi8", "2xi8"], "2xi8"),
    ("cast", ["2xi16"], "2xbf16"),
    ("gather", ["1x4x2xi8", "1x3xi32"], "1x3x2xi8"),
    ("scatter", ["1x4x2xi8", "1x3xi32", "1x3x2xi8"], "1x4x2xi8"),
    ("rfft2d", ["1x4x4xf32"], "1x4x3xf32 1x4x3xf32"),
]
ALONG_AXIS = [
    ("argmax", ["2x3xi8"], "2xi32"),
    ("reduce_all reduce_any", ["2x3xi1"], "2x1xi1"),
    ("reduce_max reduce_min reduce_product reduce_sum", ["2x3xf32"], "2x1xf32"),
    ("concat", ["2x3xi8", "2x1xi8", "2x2xi8"], "2x6xi8"),
    ("reverse", ["2x3xi8"], "2x3xi8"),
]


def zero_points(*values):
    return [Const(value, "1xi8") for value in values]


def floats(value):
    return np.float32([value]).view(np.uint8)


def every_operator():
    """The same graph in the dialect and in version 0.80."""
    new, old = Graph(), OldBlock()

    def both(name, operands, results, added=(), attributes="", kind="NONE", *fields):
        new.add(name, [*operands, *added], results, attributes)
        fields = (np.int32(field) if isinstance(field, list) else field for field in fields)
        old.op(name.upper(), operands, results, kind, *fields)

    for names, *types in PLAIN:
        for name in names.split():
            both(name, *types)
    for names, *types in ALONG_AXIS:
        for name in names.split():
            both(name, *types, [], "axis = 1 : i32", "Axis", 1)

    for name, operands, result, window in [
        ("conv2d", [IMAGE, "4x2x2x2xi8", "4xi32"], "1x5x5x4xi32", WINDOW | {"dilation": [2, 1]}),
        ("conv3d", ["1x1x6x8x2xi8", "4x1x2x2x2xi8", "4xi32"], "1x1x5x5x4xi32", DEPTH),
        (
            "depthwise_conv2d",
            [IMAGE, "2x2x2x3xi8", "6xi32"],
            "1x5x5x6xi32",
            WINDOW | {"dilation": [2, 1]},
        ),
    ]:
        new_form = zero_points(-3, 5), lists(**window) + ", acc_type = i32"
        both(name, operands, result, *new_form, "Conv", *window.values(), -3, 5)
    new_form = zero_points(-3, 5), lists(out_pad=[0, 1, -1, 0], stride=[1, 2]) + ", acc_type = i32"
    old_form = "TransposeConv", [0, 1, -1, 0], [1, 2], [1, 8, 15, 4], -3, 5
    both("transpose_conv2d", [IMAGE, "4x2x2x2xi8", "4xi32"], "1x8x15x4xi32", *new_form, *old_form)
    pool, old_form = lists(kernel=[2, 4], **WINDOW), ("Pool", WINDOW["pad"], [2, 4], [1, 2])
    both("max_pool2d", [IMAGE], "1x6x4x2xi8", [], pool, *old_form)
    new_form = zero_points(-3, 5), pool + ", acc_type = i32"
    both("avg_pool2d", [IMAGE], "1x6x4x2xi8", *new_form, *old_form, -3, 5, 6)
    both("matmul", ["1x2x3xi8", "1x3x4xi8"], "1x2x4xi32", zero_points(1, 2), "", "MatMul", 1, 2)
    both("negate", ["2xi8"], "2xi8", zero_points(1, 2), "", "Negate", 1, 2)
    both("mul", ["2xi32"] * 2, "2xi32", zero_points(7), "", "Mul", 7)
    old_form = "ArithmeticRightShift", True
    both("arithmetic_right_shift", ["2xi8"] * 2, "2xi8", [], "round = true", *old_form)
    both("table", ["2xi8"], "2xi8", [Const(TABLE, "256xi8")], "", "Table", np.int16(TABLE))
    bounds = "min_val = -300 : i16, max_val = 32767 : i16"
    both("clamp", ["2xi16"], "2xi16", [], bounds, "Clamp", -300, 10**6)
    bounds = "min_val = -0.5 : f16, max_val = 6.0 : f16"
    both("clamp", ["2xf16"], "2xf16", [], bounds, "Clamp", 0, 0, floats(-0.5), floats(6))
    both("pad", ["2xi8"], "5xi8", [Shape([1, 2]), Const(-4, "1xi8")], "", "Pad", [1, 2], -4)
    added = [Shape([1, 2]), Const(1.5, "1xf32")]
    both("pad", ["2xf32"], "5xf32", added, "", "Pad", [1, 2], 0, floats(1.5))
    both("reshape", ["6xi8"], "2x3xi8", [Shape([2, 3])], "", "Reshape", [2, 3])
    both("slice", ["6xi8"], "3xi8", [Shape([1]), Shape([3])], "", "Slice", [1], [3])
    both("tile", ["2x1xi8"], "4x3xi8", [Shape([2, 3])], "", "Tile", [2, 3])
    both("transpose", ["2x3xi8"], "3x2xi8", [], "perms = array<i32: 1, 0>", "Transpose", [1, 0])
    steps = [4, 2, 4, 1], [-1, 0], [1, 3]
    new_form = list(map(Shape, steps)), "mode = #tosa.resize_mode<BILINEAR>"
    both("resize", [IMAGE], "1x12x32x2xi32", *new_form, "Resize", *map(np.int16, steps), 2)
    for multiplier, width, rounding in [(2**30, 32, "DOUBLE"), (2**14, 16, "SINGLE")]:
        scales = [Const([multiplier, 5], f"2xi{width}"), Const([31, 9], "2xi8")]
        modes = f"scale32 = {str(width == 32).lower()}, per_channel = true, "
        modes += f"rounding_mode = #tosa.rounding_mode<{rounding}_ROUND>, "
        modes += "input_unsigned = false, output_unsigned = false"
        old_form = "Rescale", 3, -4, [multiplier, 5], [31, 9], width == 32, width == 32, True
        both("rescale", ["2xi8"], "2xi8", [*scales, *zero_points(3, -4)], modes, *old_form)
    both("fft2d", ["1x4x4xf32"] * 2, "1x4x4xf32 1x4x4xf32", [], "inverse = true", "FFT", True)
    custom = 'operator_name = "a", domain_name = "b", implementation_attrs = "c"'
    both("custom", ["2xi8"], "2xi8 i32", [], custom, "Custom", "a", "b", np.uint8([99]))
    return new, old


def imported(data):
    return run_tool("ethosu-translate", "--import-tosa", stdin=data)


def assert_imports_as(data, text):
    def normalise(source):
        return re.sub(r"(, )?local_bound = false", "", to_generic(source)).replace(" <{}>", "")

    assert normalise(imported(data)).splitlines() == normalise(str(text).encode()).splitlines()


def test_every_operator():
    text, _ = every_operator()
    for name in ("sin", "cos"):
        text.add(name, ["?x2xf32"], "?x2xf32")
    ignore = "nan_mode = #tosa.nan_mode<IGNORE>"
    text.add("maximum", ["2xf32"] * 2, "2xf32", ignore)
    text.add("reduce_min", ["2xf32"], "1xf32", f"axis = 0 : i32, {ignore}")
    assert_imports_as(serialize(text), text)


@pytest.mark.parametrize("patch", [0, 1])
def test_every_operator_of_0_80(patch):
    text, block = every_operator()
    assert_imports_as(old_file(block, version=(0, 80, patch)), text)


def test_constants_of_every_type():
    text = Graph()
    text.add("identity", [Const("[true, false, true]", "3xi1")], "3xi1")
    for width in (4, 8, 16, 32, 48, 64):
        values = [1, 1 - 2 ** (width - 1), 2 ** (width - 1) - 1]
        text.add("identity", [Const(values, f"3xi{width}")], f"3xi{width}")
    for real in ("f32", "f16", "bf16", "f8E4M3FN", "f8E5M2", "f6E2M3FN", "f6E3M2FN", "f4E2M1FN"):
        text.add("identity", [Const([1.0, -2.0, 3.0], f"3x{real}")], f"3x{real}")
    assert_imports_as(serialize(text), text)


def test_large_constant_is_a_blob():
    values = np.arange(-100, 100, dtype="<i2")
    text = Graph()
    text.add("identity", [Const(values.tolist(), "200xi16")], "200xi16")
    result = imported(serialize(text)).decode()
    assert "dense_resource" in result
    assert values.tobytes().hex().upper() in result


CONTROL_FLOW = """
tosa.variable @total = dense<[3, 4]> : tensor<2xi32>
func.func @main(%c: tensor<i1>, %x: tensor<2xi32>) -> tensor<2xi32> {
  %r:2 = "tosa.while_loop"(%c, %x) ({
  ^bb0(%go: tensor<i1>, %y: tensor<2xi32>):
    tosa.yield %go : tensor<i1>
  }, {
  ^bb0(%go: tensor<i1>, %y: tensor<2xi32>):
    %z = "tosa.cond_if"(%go, %y) ({
    ^bb0(%a: tensor<2xi32>):
      %b = tosa.abs %a : (tensor<2xi32>) -> tensor<2xi32>
      tosa.yield %b : tensor<2xi32>
    }, {
    ^bb0(%a: tensor<2xi32>):
      tosa.yield %a : tensor<2xi32>
    }) : (tensor<i1>, tensor<2xi32>) -> tensor<2xi32>
    %stop = tosa.logical_not %go : (tensor<i1>) -> tensor<i1>
    tosa.yield %stop, %z : tensor<i1>, tensor<2xi32>
  }) : (tensor<i1>, tensor<2xi32>) -> (tensor<i1>, tensor<2xi32>)
  %old = tosa.variable_read @total : tensor<2xi32>
  tosa.variable_write @total, %r#1 : tensor<2xi32>
  return %old : tensor<2xi32>
}
"""


def test_control_flow_and_variables():
    assert_imports_as(serialize(CONTROL_FLOW), CONTROL_FLOW)


def test_control_flow_of_0_80():
    main, then, otherwise = OldBlock(), OldBlock("then"), OldBlock("else")
    main.op("COND_IF", ["i1", "2xi32"], "2xi32", "CondIf", "then", "else")
    then.op("ABS", ["2xi32"], "2xi32")
    otherwise.op("CLZ", ["2xi32"], "2xi32")
    result = imported(old_file(otherwise, main, then)).decode()
    assert re.findall(r"tosa\.(\w+)", result) == ["cond_if", "abs", "yield", "clz", "yield"]


def test_fully_connected_becomes_a_convolution():
    old, new = OldBlock(), Graph()
    old.op("FULLY_CONNECTED", ["3x4xi8", "5x4xi8", "5xi32"], "3x5xi32", "FullyConnected", -3, 5)
    x = new.add("reshape", ["3x4xi8", Shape([3, 1, 1, 4])], "3x1x1x4xi8")
    weights = new.add("reshape", ["5x4xi8", Shape([5, 1, 1, 4])], "5x1x1x4xi8")
    window = lists(pad=[0] * 4, stride=[1, 1], dilation=[1, 1]) + ", acc_type = i32"
    y = new.add("conv2d", [x, weights, "5xi32", *zero_points(-3, 5)], "3x1x1x5xi32", window)
    new.add("reshape", [y, Shape([3, 5])], "3x5xi32")
    assert_imports_as(old_file(old), new)


def test_types_of_0_80():
    old = OldBlock()
    scale = np.int32([2**30]), np.int32([30])
    old.op("RESCALE", ["2xui8"], "2xi8", "Rescale", 200, 0, *scale, True)
    old.op("IDENTITY", [Const(np.float32([1.5, -2]), "2xbf16")], "2xbf16")
    old.op("DIM", ["2x7xi8"], "i64", "Axis", 1)
    result = imported(old_file(old)).decode()
    assert "input_unsigned = true, output_unsigned = false" in result
    assert "dense<200> : tensor<1xui8>" in result
    assert "dense<[1.500000e+00, -2.000000e+00]> : tensor<2xbf16>" in result
    assert "dense<7> : tensor<i64>" in result


def chain(links, major=1, minor=0):
    """A file from the official Python serialiser, with an ABS for each pair of names."""
    writer = official.TosaSerializer(targetMajor=major, targetMinor=minor, targetDraft=False)
    block = writer.currRegion.currBasicBlock
    for name in "xyz":
        block.addTensor(name, [2], official.DType.INT32)
    block.addInput("x")
    block.addOutput("z")
    for source, result in links.split():
        attributes = official.TosaSerializerAttribute()
        attributes.AbsAttribute()
        writer.addOperator(official.Op.ABS, [source], [result], attributes)
    return writer.serialize()


@pytest.mark.parametrize("minor", [0, 1])
def test_operators_out_of_order(minor):
    text = Graph()
    text.add("abs", [text.add("abs", ["2xi32"], "2xi32")], "2xi32")
    assert_imports_as(chain("yz xy", minor=minor), text)


def assert_refused(data, *words):
    assert_one_line_error(try_tool("ethosu-translate", "--import-tosa", stdin=data), *words)


@pytest.mark.parametrize("version", [(0, 70, 0), (0, 80, 2), (0, 100, 0), (1, 2, 0), (2, 0, 0)])
def test_other_version(version):
    assert_refused(old_file(OldBlock(), version=version), "{}.{}.{}".format(*version))


@pytest.mark.parametrize(
    ("links", "words"),
    [("yz", '"y": it has no data'), ("yz zy", "no earlier operator"), ("xz xz", "defined twice")],
)
def test_broken_graph(links, words):
    assert_refused(chain(links), words)


@pytest.mark.parametrize(
    ("operator", "words"),
    [
        (("RESERVED", ["2xi8"], "2xi8"), "no operator RESERVED"),
        (("ADD", ["2xi32"], "2xi32"), "expected 2 operands"),
        (("ABS", [Const(np.int32([1]), "2xi32")], "2xi32"), "4 bytes of data, but needs 8"),
        (("ABS", ["-5xi32"], "2xi32"), "extent -5"),
        (("NEGATE", ["2xi8"], "2xi8", "Negate", 300), "300 does not fit"),
        (("NEGATE", ["2xi8"], "2xi8", "Axis", 1), "another operator"),
        (("COND_IF", ["i1"], "i1", "CondIf", "main", "main"), "contains itself"),
        (("COND_IF", ["i1"], "i1", "CondIf", "absent", "absent"), "no region"),
    ],
)
def test_broken_operator(operator, words):
    block = OldBlock()
    block.op(*operator)
    assert_refused(old_file(block), words)


def test_file_of_another_kind():
    assert_refused(b"", "empty")
    assert_refused(b"func.func @main()", "not a TOSA file")
    assert_refused(b"<!DOCTYPE html>", "not a TOSA file: it looks like an HTML page")


def test_damaged_files():
    text, block = every_operator()
    rng = np.random.default_rng(0)
    for data in (serialize(text), old_file(block)):
        assert_refused(data[: len(data) // 2], "truncated")
        for _ in range(60):
            damaged = bytearray(data)
            damaged[rng.integers(len(data) // 4) * 4] = rng.integers(256)
            result = try_tool("ethosu-translate", "--import-tosa", stdin=damaged)
            if result.returncode:
                assert_one_line_error(result)
