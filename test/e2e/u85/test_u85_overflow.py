"""The dialect's ops saturate at 32 bits, though a U85 wraps. Python's integers are the oracle."""

import itertools
import operator

import numpy as np
import pytest

from ethosu_mlir.verify.formats import open_compiled
from support.environment import assert_one_line_error, try_tool
from support.harness import compile_model, disassemble

LOW, HIGH = -(2**31), 2**31 - 1
_POWERS = [2**n + step for n in (1, 15, 16, 29, 30) for step in (-1, 0, 1)]
_MAGNITUDES = [*_POWERS, 46340, 46341, 715827883, 1431655765, HIGH - 1, HIGH]
EDGES = [LOW, 0, *_MAGNITUDES, *(-n for n in _MAGNITUDES)]
VALUES = [*EDGES, *np.random.default_rng(0).integers(LOW, HIGH, 20).tolist()]
A, B = np.int32(list(itertools.product(VALUES, repeat=2))).T
KINDS = {"add": operator.add, "sub": operator.sub, "mul": operator.mul}

roundings = pytest.mark.parametrize("rounding", ["natural", "tfl"])
# The bits of a result, and its zero point.
outputs = pytest.mark.parametrize(("bits", "zero_point"), [(32, 0), (16, 0), (8, 100), (8, -100)])


def scale(value, multiplier, shift, rounding):
    """TOSA's `apply_scale`, without a limit. Rounding twice is as in TFLite."""
    half = 1 << shift >> 1
    if rounding == "tfl" and shift > 31:
        half += 2**30 if value >= 0 else -(2**30)
    return value * multiplier + half >> shift


def store(values, bits, zero_point=0):
    return [min(max(value + zero_point, -(1 << bits - 1)), (1 << bits - 1) - 1) for value in values]


def stage(rounding, zero_point=0):
    return f"output <zero_point = {zero_point}, rounding = {rounding}>"


def type_of(shape, bits):
    return f"tensor<{'x'.join(map(str, shape))}xi{bits}>"


def function(op, operands, result):
    """`op` uses %0, %1 and so on. An operand that is a list is a constant, and else an input."""
    inputs, lines, types = [], [], []
    for index, operand in enumerate(operands):
        values, dtype = operand if isinstance(operand, list) else (operand, operand.dtype)
        types.append(type_of(np.shape(values), np.iinfo(dtype).bits))
        if isinstance(operand, list):
            lines.append(f"%{index} = ethosu.constant dense<{values}> : {types[-1]}")
        else:
            inputs.append(f"%{index}: {types[-1]}")
    lines += [f"%y = ethosu.{op} : ({', '.join(types)}) -> {result}", f"return %y : {result}"]
    body = "\n".join(lines)
    return f"func.func @main({', '.join(inputs)}) -> {result} {{\n{body}\n}}".encode()


def constant(values, dtype="int32"):
    return [values, dtype]


def check(op, operands, expected, bits=32, shape=None):
    """Returns the disassembly."""
    text = function(op, operands, type_of(shape or [len(expected)], bits))
    compiled = compile_model(text, "ethos-u85-256")
    (actual,) = open_compiled(compiled).run(0, [x for x in operands if not isinstance(x, list)])
    np.testing.assert_array_equal(actual.ravel(), expected, err_msg=text.decode())
    return disassemble(compiled)


def combine(kind, a, b):
    return list(map(KINDS[kind], *(each.tolist() for each in np.broadcast_arrays(a, b))))


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("shift", [0, 1, 2, 15, 31, 32])
@outputs
def test_two_tensors(kind, shift, bits, zero_point):
    exact = [scale(value, 1, shift, "natural") for value in combine(kind, A, B)]
    op = f"binary_elementwise {kind} %0, %1 scale <1, {shift}> {stage('natural', zero_point)}"
    check(op, [A, B], store(exact, bits, zero_point), bits)


@pytest.mark.parametrize(
    ("kind", "shift"), [("add", 1), ("add", 31), ("sub", 7), ("mul", 31), ("mul", 32), ("mul", 40)]
)
def test_two_tensors_with_double_rounding(kind, shift):
    exact = [scale(value, 1, shift, "tfl") for value in combine(kind, A, B)]
    check(f"binary_elementwise {kind} %0, %1 scale <1, {shift}>", [A, B], store(exact, 32))


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("value", [LOW, -1, 3, HIGH])
def test_tensor_and_constant(kind, value):
    x, op = np.int32(VALUES), f"binary_elementwise {kind} %0, %1"
    check(op, [x, constant([value])], store(combine(kind, x, value), 32))
    check(op, [constant([value]), x], store(combine(kind, value, x), 32))


@pytest.mark.parametrize("zero_point", [100, -100])
def test_only_the_zero_point_overflows(zero_point):
    op = f"identity %0 {stage('natural', zero_point)}"
    check(op, [np.int32(VALUES)], store(VALUES, 8, zero_point), 8)


@pytest.mark.parametrize("shift", [1, 9, 31])
@outputs
def test_subtracting_half_a_step_is_a_shift_that_rounds_down(shift, bits, zero_point):
    op = f"binary_elementwise sub %0, %1 scale <1, {shift}> {stage('natural', zero_point)}"
    expected = store([value >> shift for value in VALUES], bits, zero_point)
    commands = check(op, [np.int32(VALUES), constant([1 << shift - 1])], expected, bits)
    assert " shr " in commands
    assert " sub " not in commands


@pytest.mark.parametrize(("multiplier", "shift"), [(1, 1), (3, 0), (HIGH, 30), (HIGH, 33)])
@roundings
@outputs
def test_scaled_copy(multiplier, shift, rounding, bits, zero_point):
    exact = [scale(value, multiplier, shift, rounding) for value in VALUES]
    op = f"identity %0 scale <{multiplier}, {shift}> {stage(rounding, zero_point)}"
    check(op, [np.int32(VALUES)], store(exact, bits, zero_point), bits)


@pytest.mark.parametrize(("multiplier", "shift"), [(1, 0), (1, 1), (3, 2), (5, 1)])
@pytest.mark.parametrize(("bits", "zero_point"), [(32, 0), (8, 100)])
def test_absolute_value(multiplier, shift, bits, zero_point):
    exact = [scale(abs(value), multiplier, shift, "natural") for value in VALUES]
    op = f"unary_elementwise abs %0 scale <{multiplier}, {shift}> {stage('natural', zero_point)}"
    check(op, [np.int32(VALUES)], store(exact, bits, zero_point), bits)


@outputs
def test_shift_right_then_zero_point(bits, zero_point):
    amounts = np.int32(np.arange(A.size) % 32)
    exact = [scale(a, 1, n, "natural") for a, n in zip(A.tolist(), amounts.tolist(), strict=True)]
    op = f"binary_elementwise shr %0, %1 {stage('natural', zero_point)}"
    check(op, [A, amounts], store(exact, bits, zero_point), bits)


@pytest.mark.parametrize("kind", ["min", "max"])
@outputs
def test_extreme_then_zero_point(kind, bits, zero_point):
    exact = (np.minimum if kind == "min" else np.maximum)(A, B).tolist()
    op = f"binary_elementwise {kind} %0, %1 {stage('natural', zero_point)}"
    check(op, [A, B], store(exact, bits, zero_point), bits)


@roundings
@outputs
def test_scales_for_each_channel(rounding, bits, zero_point):
    channels = [(1, 0), (5, 1), (HIGH, 12), (HIGH, 35)]
    multipliers, shifts = map(list, zip(*channels, strict=True))
    exact = [scale(value, *channel, rounding) for value in VALUES for channel in channels]
    op = f"rescale %0 multiplier {multipliers} shift {shifts} {stage(rounding, zero_point)}"
    x = np.int32(VALUES).repeat(4).reshape(-1, 4)
    check(op, [x], store(exact, bits, zero_point), bits, x.shape)


@pytest.mark.parametrize("kind", KINDS)
@outputs
def test_narrow_operands_with_a_large_scale(kind, bits, zero_point):
    edges = [-32768, -32767, -256, -2, -1, 0, 1, 2, 255, 32767]
    a, b = np.int16(list(itertools.product(edges, repeat=2))).T
    exact = [scale(value, HIGH, 10, "natural") for value in combine(kind, a, b)]
    op = f"binary_elementwise {kind} %0, %1 scale <{HIGH}, 10> {stage('natural', zero_point)}"
    check(op, [a, b], store(exact, bits, zero_point), bits)


@roundings
@outputs
def test_convolution_with_a_large_scale(rounding, bits, zero_point):
    x = np.arange(-128, 128, dtype=np.int8).reshape(1, 16, 16, 1)
    channels = [(127, 5, 2), (-1, 0, 31), (1, -3, 6)]
    weights, biases, shifts = map(list, zip(*channels, strict=True))
    exact = [
        scale(value * weight + bias, HIGH, shift, rounding)
        for value in x.ravel().tolist()
        for weight, bias, shift in channels
    ]
    op = f"conv2d %0, %1 bias {biases} multiplier [{HIGH}] shift {shifts}"
    operands = [x, constant([[[[weight]]] for weight in weights], "int8")]
    expected = store(exact, bits, zero_point)
    check(f"{op} {stage(rounding, zero_point)}", operands, expected, bits, [1, 16, 16, 3])


@pytest.mark.parametrize("kind", KINDS)
def test_promise_of_no_overflow_leaves_one_operation(kind):
    a, b = A >> 17, B >> 17
    op = f"binary_elementwise {kind} %0, %1 {{ethosu.no_overflow}}"
    assert check(op, [a, b], combine(kind, a, b)).count(" ofm(") == 1


def test_operands_that_are_seen_to_be_small_need_no_saturation():
    narrow, wide = "tensor<256xi8>", "tensor<256xi32>"
    text = f"""func.func @main(%x: {narrow}) -> {wide} {{
      %a = ethosu.identity %x scale <255, 0> : ({narrow}) -> {wide}
      %b = ethosu.binary_elementwise mul %a, %a : ({wide}, {wide}) -> {wide}
      %c = ethosu.binary_elementwise add %b, %a : ({wide}, {wide}) -> {wide}
      return %c : {wide}
    }}"""
    compiled, x = compile_model(text.encode(), "ethos-u85-256"), np.arange(-128, 128)
    (actual,) = open_compiled(compiled).run(0, [np.int8(x)])
    np.testing.assert_array_equal(actual, (255 * x) ** 2 + 255 * x)
    assert disassemble(compiled).count(" ofm(") <= 3


@pytest.mark.parametrize(
    ("op", "operands", "result", "words"),
    [
        ("binary_elementwise add %0, %1 scale <1, 32>", [A, A], type_of(A.shape, 32), "33 bits"),
        (
            f"rescale %0 multiplier [32767] shift [2] {stage('natural')}",
            [np.int64(A)],
            type_of(A.shape, 16),
            "where the NPU wraps",
        ),
    ],
    ids=["double-rounding", "wide-sums"],
)
def test_what_cannot_be_saturated_is_refused(op, operands, result, words, tmp_path):
    source = tmp_path / "model.mlir"
    source.write_bytes(function(op, operands, result))
    flags = "--accelerator-config=ethos-u85-256", "-o", tmp_path / "out"
    assert_one_line_error(try_tool("ethosu-compile", source, *flags), words)
