"""Float edges and islands, roots and SVDF, which all run on the NPU exactly."""

import numpy as np
import pytest

import ethosu_mlir
from ethosu_mlir.verify import Reference
from support.harness import check, compile_model
from support.tflite.builder import Graph
from support.tflite.graphs import loop
from support.tflite.layers import emit, real, svdf

NPUS = ["ethos-u55-128", "ethos-u85-256"]


def check_on(model, inputs, npu):
    report = Reference(model, inputs=inputs, inferences=0).verify(compile_model(model, npu))
    assert not report.failure, str(report)
    return report.cpu_operators


def every(dtype):
    return np.arange(np.iinfo(dtype).min, np.iinfo(dtype).max + 1).astype(dtype)


@pytest.mark.parametrize("npu", NPUS)
@pytest.mark.parametrize("dtype", ["int8", "uint8"])
def test_dequantize(dtype, npu):
    g = Graph()
    model = g.build(g.op("DEQUANTIZE", [g.input([256], dtype)]))
    assert not check_on(model, [every(dtype)], npu)


@pytest.mark.parametrize("npu", NPUS)
@pytest.mark.parametrize("scale", [0.5, 2e-3, 1e-4, 1e-6])
def test_int16_rsqrt(scale, npu):
    g = Graph(1)
    model = g.build(emit(g, "RSQRT", [g.input([32768], "int16")], [32768], "int16", scale))
    assert not check_on(model, [every("int16")[32768:]], npu)


def divide(g, divisor):
    dividend = g.op("DEQUANTIZE", [g.input([256, 1], scale=0.02, zero_point=-9)])
    return g.build(g.op("QUANTIZE", [g.op("DIV", [dividend, divisor])], dtype="int8", scale=0.013))


@pytest.mark.parametrize("npu", NPUS)
def test_division_of_every_pair(npu):
    g = Graph()
    divisor = g.op("DEQUANTIZE", [g.input([1, 256], "uint8", scale=0.031, zero_point=0)])
    model = divide(g, g.op("ADD", [divisor, real(g, [0.7])]))
    assert not check_on(model, [every("uint8")[None], every("int8")[:, None]], npu)


def test_division_stays_if_the_divisor_can_be_zero():
    g = Graph()
    model = divide(g, g.op("DEQUANTIZE", [g.input([1, 256], scale=0.031, zero_point=5)]))
    assert "no product of one tensor with a finite function" in ethosu_mlir.compile(model).summary


MARGINS = [[0, 0], [1, 2], [0, 1], [0, 0]]
MOVES = {
    "RESHAPE": [[6, -1]],
    "TRANSPOSE": [[0, 3, 1, 2]],
    "SLICE": [[0, 1, 0, 2], [1, 3, 5, 4]],
    "PAD": [MARGINS],
}


@pytest.mark.parametrize("move", MOVES)
@pytest.mark.parametrize("position", [0, 1, 2])
def test_movement_in_an_island(move, position):
    g = Graph()
    x = g.op("DEQUANTIZE", [g.input([1, 6, 5, 8])])
    steps = [("COS",), ("MUL", real(g, [3]))]
    steps.insert(position, (move, *MOVES[move]))
    for name, *operands in steps:
        x = g.op(name, [x, *operands])
    left = check(g.build(g.op("QUANTIZE", [x], dtype="int8")))
    # Between two functions, padding is no value that the integers have.
    assert bool(left) == ((move, position) == ("PAD", 1))


@pytest.mark.parametrize(("dtype", "move"), [("uint8", "PAD"), ("int16", "MIRROR_PAD")])
def test_movement_that_stays_on_the_cpu_keeps_its_type(dtype, move):
    """TFLite Micro has these kernels for floats, and not for the integers."""
    g = Graph()
    model = g.build(g.op(move, [g.op("DEQUANTIZE", [g.input([1, 6, 5, 8], dtype)]), MARGINS]))
    assert not ethosu_mlir.compile(model, f"--ignore-ops={move}").report["firmware_needs"]


@pytest.mark.parametrize("npu", NPUS)
@pytest.mark.parametrize(
    ("batch", "rank", "memory", "dtype"),
    [(1, 1, 8, "int16"), (3, 2, 5, "int16"), (2, 1, 1, "int16"), (1, 2, 17, "int8")],
)
def test_svdf(batch, rank, memory, dtype, npu):
    g = Graph(2)
    model = g.build(svdf(g, g.input([batch, 24]), 10, rank, memory, dtype))
    assert not check(model, npu, inferences=2 * memory + 2)


def test_a_lone_comparison_is_not_worth_a_call():
    """The body's subtraction shares the call of its convolution, and so is free."""
    assert sorted(check(loop())) == ["GREATER", "WHILE"]


def test_a_model_that_fits_the_npu_is_not_split():
    g = Graph()
    assert not check(g.build(g.op("ADD", [g.input([1], "int32"), [1]])))


def test_the_cpu_time_grows_with_the_work_that_is_left():
    def estimate(size, *flags):
        g = Graph()
        model = g.build(g.op("TANH", [g.fully_connected(g.input([1, 8]), size)]))
        return ethosu_mlir.compile(model, *flags).report["estimate"]["cpu_instructions"]

    assert estimate(16) == estimate(160)
    small, large = (estimate(size, "--ignore-ops=TANH") - estimate(size) for size in (16, 160))
    assert large == pytest.approx(10 * small, rel=0.1)
