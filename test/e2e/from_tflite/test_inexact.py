"""Operators with only an inexact lowering need --allow-inexact, and keep to the printed bound."""

import re

import numpy as np
import pytest

from ethosu_mlir import run
from ethosu_mlir.verify import Reference
from ethosu_mlir.verify.formats import open_compiled
from support.environment import run_tool
from support.harness import assert_exact, compile_model
from support.tflite.builder import Graph
from support.tflite.layers import real

EVERY_INT16 = np.arange(-32768, 32768).astype("int16")


def summarise(model, folder, *flags):
    """The summary, and the compiled model."""
    source, output = folder / "model.tflite", folder / "out.tflite"
    source.write_bytes(model)
    return run_tool("ethosu-compile", source, *flags, "-o", output).decode(), output.read_bytes()


def measure(g, outputs, inputs, folder):
    """For each output, the printed bound and the largest error on `inputs`."""
    model = g.build(*outputs)
    reference = Reference(model, inputs=inputs, inferences=0)

    summary, compiled = summarise(model, folder)
    assert "--allow-inexact" in summary
    assert "Inexact" not in summary
    assert reference.verify(compiled).ok

    summary, compiled = summarise(model, folder, "--allow-inexact")
    assert "CPU operators = 0" in summary
    bounds = dict(re.findall(r"'t0_(\d+)': off by at most (\d+) step", summary))
    network = open_compiled(compiled)
    network.expect(reference.entries)
    results = zip(network.run(0, inputs), reference.inferences[0].outputs, strict=True)
    errors = [np.abs(got.astype(int) - want).max() for got, want in results]
    return [int(bounds.get(str(output.index), 0)) for output in outputs], errors


def island(g, x, name, **quantisation):
    return g.op("QUANTIZE", [g.op(name, [g.op("DEQUANTIZE", [x])])], **quantisation)


def test_int16_roots(tmp_path):
    g = Graph(1)
    outputs = []
    for name, scale in (("SQRT", 1e-4), ("SQRT", 0.01)):
        outputs.append(g.tensor([32768], "int16", scale))
        g.emit(name, [g.input([32768], "int16")], outputs[-1:])
    bounds, errors = measure(g, outputs, [EVERY_INT16[32768:]] * 2, tmp_path)
    assert errors == bounds


def test_float_islands_from_int16(tmp_path):
    g = Graph(2)
    x = g.input([65536], "int16")
    ends = [("SIN", "int16"), ("SIGN", "int16"), ("TANH", "int8"), ("SQUARE", "uint8")]
    outputs = [island(g, x, name, dtype=dtype) for name, dtype in ends]
    bounds, errors = measure(g, outputs, [EVERY_INT16], tmp_path)
    assert errors == bounds
    assert all(bound <= 2 for (name, _), bound in zip(ends, bounds, strict=True) if name != "SIGN")


def _summed(g, x):
    return g.op("MUL", [g.op("SUM", [x, [1, 2]], keep_dims=True), real(g, [0.01])])


def _variance(g, x):
    deviations = g.op("SQUARED_DIFFERENCE", [x, g.op("MEAN", [x, [3]], keep_dims=True)])
    return g.op("MEAN", [deviations, [3]], keep_dims=True)


FIXED_POINT = {
    "sum": ("int8", _summed),
    "mean of a function": ("int8", lambda g, x: g.op("MEAN", [g.op("HARD_SWISH", [x]), [1, 2]])),
    "variance": ("int16", _variance),
    "prelu": ("int16", lambda g, x: g.op("PRELU", [x, real(g, g.rng.uniform(-1, 2, [1, 1, 16]))])),
    "affine": (
        "int16",
        lambda g, x: g.op(
            "SUB", [real(g, g.rng.uniform(-1, 1, 16)), g.op("MUL", [x, real(g, [-3])])]
        ),
    ),
}


@pytest.mark.parametrize("name", FIXED_POINT)
def test_float_islands_in_fixed_point(name, tmp_path):
    dtype, compute = FIXED_POINT[name]
    g = Graph(4)
    x = g.input([40, 6, 7, 16], dtype)
    y = g.op("QUANTIZE", [compute(g, g.op("DEQUANTIZE", [x]))], dtype=dtype)
    limits = np.iinfo(dtype)
    noise = g.rng.integers(limits.min, limits.max + 1, x.shape).astype(dtype)
    [bound], [error] = measure(g, [y], [noise], tmp_path)
    assert error <= bound
    assert 1 <= bound <= 2


def test_an_exact_table_needs_no_flag(tmp_path):
    g = Graph(3)
    x = g.input([4096], "int16", 2.0**-12)
    model = g.build(island(g, x, "RELU6", dtype="int16", scale=2.0**-12))
    summary, compiled = summarise(model, tmp_path, "--allow-inexact")
    assert "Inexact" not in summary
    assert compiled == compile_model(model, "ethos-u55-256")
    assert assert_exact(model, compiled, 2).cpu_operators == []


def test_uint8_fully_connected(tmp_path):
    # The multiplier is so small that its 31 bits misplace some steps. Each channel spans one.
    g = Graph(4)
    x, y = g.input([256, 1], "uint8", 7.3e-4, 128), g.tensor([256, 254], "uint8", 0.9, 128)
    weights = g.constant(np.full([254, 1], 129), "uint8", 1.1e-4, 128)
    product = x.scale * float(np.float32(weights.scale))
    bias = g.constant((np.arange(-127, 127) + 0.5) * y.scale / product, "int32", product)
    g.emit("FULLY_CONNECTED", [x, weights, bias], [y])
    values = np.arange(256).astype("uint8").reshape(256, 1)
    assert measure(g, [y], [values], tmp_path) == ([1], [1])


def test_uint8_bilinear_resizes(tmp_path):
    g = Graph(6)
    inputs, outputs = [], []
    for size, target, options in (
        ([5, 7], [30, 42], {}),
        ([6, 4], [20, 40], {"half_pixel_centers": True}),
        ([2, 3], [3, 1100], {"align_corners": True}),
    ):
        x = g.input([1, *size, 8], "uint8")
        inputs.append(g.rng.integers(0, 256, x.shape).astype("uint8"))
        outputs.append(g.op("RESIZE_BILINEAR", [x, target], **options))
    bounds, errors = measure(g, outputs, inputs, tmp_path)
    assert bounds == [1, 1, 1]
    assert max(errors) == 1


DEAD = 2e-33
# What each computes from the real values of its inputs.
OVERFLOWING = {
    "MUL": lambda a, b: a * b,
    "ADD": lambda a, b: a + b,
    "SUB": lambda a, b: a - b,
    "SQUARED_DIFFERENCE": lambda a, b: (a - b) ** 2,
    "BATCH_MATMUL": lambda a, b: a @ b,
    "QUANTIZE": lambda a: a,
    "ABS": lambda a: np.maximum(a, -a),
    "RELU6": lambda a: np.clip(a, 0, 6),
    "LEAKY_RELU": lambda a: np.maximum(a, a / 4),
    "HARD_SWISH": lambda a: a * np.clip(a + 3, 0, 6),
    "MEAN": lambda a: a.mean(1),
    "FULLY_CONNECTED": lambda a: a @ np.eye(16),
}


@pytest.mark.parametrize(
    ("name", "dtype"),
    [("MUL", "uint8"), *((name, "int8") for name in OVERFLOWING)]
    + [(name, "int16") for name in OVERFLOWING if name != "HARD_SWISH"],
)
def test_a_dead_scale_saturates(name, dtype, tmp_path):
    """A result that calibration saw only as 0 has a scale at which the reference overflows."""
    g = Graph(7)
    function, limits = OVERFLOWING[name], np.iinfo(dtype)
    zero_point = {"uint8": 120, "int8": -3, "int16": 0}[dtype]
    operands = [
        g.input([16, 16], dtype, 2.0**-5, zero_point) for _ in range(function.__code__.co_argcount)
    ]
    steps = [g.rng.integers(-100, 100, x.shape) * g.rng.integers(0, 2, x.shape) for x in operands]
    reals = function(*(each * 2.0**-5 for each in steps))
    y = g.tensor(reals.shape, dtype, DEAD, zero_point)
    if name == "MEAN":
        operands.append([1])
    if name == "FULLY_CONNECTED":
        operands += [g.constant(np.eye(16), "int8", 1.0), None]
    g.emit(name, operands, [y], **({"alpha": 0.25} if name == "LEAKY_RELU" else {}))
    model = g.build(y)

    bound = f"{limits.max - limits.min} steps"
    assert f"up to {bound} with --allow-inexact" in summarise(model, tmp_path)[0]
    summary, compiled = summarise(model, tmp_path, "--allow-inexact")
    assert "CPU operators = 0" in summary
    assert f"off by at most {bound}" in summary
    (result,) = run(compiled, *[(each + zero_point).astype(dtype) for each in steps])
    assert np.array_equal(result, np.clip(reals / DEAD + zero_point, limits.min, limits.max))


def test_a_bias_that_overflows_only_the_reference(tmp_path):
    g = Graph(8)
    x, y = g.input([256, 1], "int8", 1.0, 0), g.tensor([256, 1], "int8", 2.0**25, 0)
    bias = g.constant([2**31 - 1], "int32", 1.0)
    g.emit("FULLY_CONNECTED", [x, g.constant([[127]], "int8", 1.0), bias], [y])
    summary, compiled = summarise(g.build(y), tmp_path, "--allow-inexact")
    assert "off by at most 255 steps" in summary
    (result,) = run(compiled, np.arange(-128, 128, dtype="int8").reshape(256, 1))
    assert np.all(result == 64)


def test_text_keeps_the_bounds(tmp_path):
    g = Graph(5)
    model = g.build(island(g, g.input([64], "int16"), "SIN", dtype="int16"))
    summary, compiled = summarise(model, tmp_path, "--allow-inexact")
    assert "Inexact operators = 1" in summary
    text = run_tool("ethosu-translate", "--import-tflite", "--mlir-print-debuginfo", stdin=model)
    lowered = run_tool("ethosu-opt", "--tfl-to-ethosu=allow-inexact", stdin=text)
    bound = re.search(r"Inexact operators.*\n.*", summary)[0]
    assert bound in summarise(lowered, tmp_path)[0]
    finished = run_tool("ethosu-opt", "--ethosu-pipeline=allow-inexact", stdin=text)
    assert run_tool("ethosu-translate", "--export-tflite", stdin=finished) == compiled


def test_every_operator_of_an_island_names_the_flag(tmp_path):
    g = Graph(6)
    model = g.build(island(g, g.input([64], "int16"), "SIN", dtype="int16"))
    named = [line for line in summarise(model, tmp_path)[0].splitlines() if "inexact" in line]
    assert [line.split()[0] for line in named[:3]] == ["DEQUANTIZE", "SIN", "QUANTIZE"]
