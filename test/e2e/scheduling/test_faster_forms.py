"""Rewrites that only save time or memory. Each must apply, and change no result."""

import re

import numpy as np
import pytest

from support.environment import run_tool
from support.harness import assert_exact, check, compile_model, disassemble
from support.tflite.cases import NARROW, SIGNED, Cases, types
from support.tflite.layers import batch_matmul, lstm


def run_checked(g, outputs, tmp_path):
    """Verifies a model, and lists its commands for an Ethos-U55-128."""
    outputs = list(outputs)
    g.check(outputs)
    (tmp_path / "model.tflite").write_bytes(compile_model(g.build(*outputs)))
    return run_tool("ethosu-run", "--disassemble", tmp_path / "model.tflite").decode()


@types(NARROW)
def test_first_layers(g, dtype):
    outputs = []
    for _ in range(12):
        kernel, stride = g.between(1, 11, 2), g.between(1, 3, 2)
        x = g.input([1, g.between(11, 40), 6 * g.between(2, 4), g.between(1, 4)], dtype)
        options = {"stride": stride, "padding": g.choose(["SAME", "VALID"])}
        outputs.append(g.conv2d(x, g.choose([8, 24, 64]), kernel, **options))
    g.check(outputs)


def test_first_layers_fill_the_lanes(g, tmp_path):
    gathered = g.conv2d(g.input([1, 49, 10, 1]), 64, (10, 4), stride=2)
    folded = g.conv2d(g.input([1, 32, 32, 3]), 16, 3, stride=2)
    whole = g.conv2d(g.input([1, 6, 72, 1]), 20, (6, 72), padding="VALID")
    commands = run_checked(g, [gathered, folded, whole], tmp_path)
    assert set(re.findall(r"kernel=(\w+)", commands)) == {"2x4", "5x1", "3x2", "6x1"}


@types(NARROW)
def test_channel_shuffles(g, dtype, tmp_path):
    outputs = []
    for groups in (2, 2, 3, 4):
        x = g.conv2d(g.input([1, *g.between(4, 9, 2), 8], dtype), groups * 2 * g.between(2, 9))
        split = g.op("RESHAPE", [x, [*x.shape[:3], groups, -1]])
        shuffled = g.op("RESHAPE", [g.op("TRANSPOSE", [split, [0, 1, 2, 4, 3]]), x.shape])
        halves = g.op("SPLIT", [3, shuffled], 2, num_splits=2) if groups == 2 else [shuffled] * 2
        outputs += [g.conv2d(halves[0], 5), g.conv2d(halves[0], 9, 3), g.depthwise(halves[1])]
    assert "average_pool" not in run_checked(g, outputs, tmp_path)


@types(NARROW)
def test_transposes(g, dtype, tmp_path):
    outputs = []
    for order in ([0, 2, 3, 1], [0, 3, 1, 2], [0, 1, 3, 2], [3, 2, 1, 0]):
        outputs.append(g.op("TRANSPOSE", [g.input([2, 2, *g.between(16, 40, 2)], dtype), order]))
    pairs = g.input([g.between(2, 50), g.between(16, 40), 2], dtype)
    outputs.append(g.op("TRANSPOSE", [pairs, [2, 1, 0]]))
    planes = g.op("TRANSPOSE", [g.input([1, 3, 20, 21], dtype), [0, 2, 3, 1]])
    commands = run_checked(g, [*outputs, g.conv2d(planes, 8)], tmp_path)
    assert re.search(r"conv +ifm\(3x420x1x.*ofm\(1x420x3x", commands)


@types(["int8", "uint8"])
def test_products_with_a_constant_for_each_channel(g, dtype, tmp_path):
    outputs = []
    for name in ("MUL", "PRELU") * 3:
        x = g.input([1, *g.between(16, 20, 2), g.between(8, 20)], dtype)
        outputs.append(g.op(name, [x, g.random_constant([x.shape[3]], dtype)]))
    assert " mul " not in run_checked(g, outputs, tmp_path)


@types(["int8", "uint8"])
def test_prelu_is_a_filter_of_its_input_and_the_positive_part(g, dtype, tmp_path):
    outputs = []
    for steepest in (0.3, 0.8, 1.2, 2):
        x = g.conv2d(g.input([1, 24, 24, 4], dtype), 16)
        alpha = g.random_constant([16], dtype, steepest / 128, np.iinfo(dtype).min + 128)
        outputs.append(g.op("PRELU", [x, alpha]))
    assert run_checked(g, outputs, tmp_path).count("kernel=1x2") >= 3


@pytest.mark.parametrize("config", ["ethos-u55-64", "ethos-u55-128", "ethos-u65-512"])
@types(["int8", "uint8"])
def test_squeeze_and_excite_is_a_convolution(g, dtype, config):
    outputs = []
    for depth in (64, 41):
        x = g.conv2d(g.input([1, 96, 96, 2], dtype), depth)
        gates = g.op("LOGISTIC", [g.input([1, 1, 1, depth], dtype)])
        outputs.append(g.conv2d(g.op("MUL", [x, gates][:: g.choose([1, -1])]), 4))
    model = g.build(*outputs)
    compiled = compile_model(model, config, "--arena-cache-size=2000000")
    assert_exact(model, compiled, inferences=3)
    assert " depthwise " in disassemble(compiled)


def test_narrow_products_of_matrices(g, tmp_path):
    outputs = [batch_matmul(g, "int8", [[2], [2]], *g.between(16, 60, 3)) for _ in range(3)]
    for zero_points in [(-128, -128), (-128, 127), (127, 127), (0, 0)]:
        x, y = (g.input([20, 20], "int8", None, zero_point) for zero_point in zero_points)
        outputs.append(g.op("BATCH_MATMUL", [x, y]))
    assert "xi32" not in run_checked(g, outputs, tmp_path)


@types(SIGNED)
def test_smallest_lstm_holds_one_gate_at_a_time(g, dtype):
    outputs = [lstm(g, g.input([*g.between(1, 4, 2), 9], dtype), 12, flag) for flag in (0, 1)]
    assert check(g.build(*outputs), "ethos-u55-128", "--optimise", "Smallest") == []

    h = Cases(g.rng)
    steps, depth, units = 12, 16, 64
    model = h.build(lstm(h, h.input([1, steps, depth], dtype), units))
    edges = np.dtype(dtype).itemsize * (steps * (depth + units) + units)
    gates = 7 * 2 * units
    assert check(model, "ethos-u55-128", f"--arena-cache-size={edges + gates}") == []


@types(["int8", "uint8"])
def test_search_of_classes(g, dtype, tmp_path):
    outputs = []
    for name in ("ARG_MAX", "ARG_MIN"):
        for classes in (2, 3, 21, 128):
            x = g.input([1, *g.between(2, 12, 2), classes], dtype)
            outputs.append(g.op(name, [x, 3], output_type="INT32"))
    commands = run_checked(g, outputs, tmp_path)
    assert "depthwise" in commands
    assert "kernel=1x3 stride=1x3" in commands


@pytest.mark.parametrize("mode", [{}, {"half_pixel_centers": True}])
def test_resizes_run_in_stripes(g, mode):
    x = g.conv2d(g.input([1, 32, 32, 1]), 32, 3)
    model = g.build(g.conv2d(g.op("RESIZE_BILINEAR", [x, [64, 64]], **mode), 1, 3))
    assert check(model, "ethos-u55-128", "--arena-cache-size=16000") == []
