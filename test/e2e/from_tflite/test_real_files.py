"""Files as converters and other compilers really write them are compiled, run and verified."""

import numpy as np
import pytest
from ai_edge_litert import schema_py_generated as schema

from ethosu_mlir.verify import verify
from ethosu_mlir.verify.tflite.flatbuffer import pack, unpack
from ethosu_mlir.verify.tflite.model import NPU_OPERATOR, Model
from support.environment import assert_one_line_error, run_tool, try_tool
from support.harness import assert_exact, check, compile_model, compile_with_vela
from support.tflite.builder import Graph, window
from support.tflite.graphs import QUANTISATION, SHAPE, convolve
from support.tflite.schema import make_buffer
from support.tflite.surgery import negate_weights, operator_names


def as_int4(g, tensor):
    """Packs a constant whose values are within -8..7."""
    raw = g.raw.tensors[tensor.index]
    nibbles = g.model.buffers[raw.buffer].data & 15
    raw.type = schema.TensorType.INT4
    g.model.buffers[raw.buffer] = make_buffer(nibbles[::2] | nibbles[1::2] << 4)


@pytest.mark.parametrize("dtype", ["int8", "int16"])
@pytest.mark.parametrize("name", ["FULLY_CONNECTED", "DEPTHWISE_CONV_2D", "CONV_2D"])
def test_int4_weights(name, dtype):
    g = Graph()
    shape, axis, options = {
        "FULLY_CONNECTED": ([8, 8], 0, {}),
        "DEPTHWISE_CONV_2D": ([1, 3, 3, 8], 3, window(depth_multiplier=1)),
        "CONV_2D": ([8, 3, 3, 8], 0, window()),
    }[name]
    x = g.input([1, 6, 6, 8], dtype)
    scales = g.rng.uniform(0.02, 0.04, 8)
    weights = g.constant(g.rng.integers(-8, 8, shape), "int8", scales, 0, axis)
    bias = g.constant([9] * 8, "int32" if dtype == "int8" else "int64", x.scale * scales)
    y = g.op(name, [x, weights, bias], **options)
    as_int4(g, weights)
    assert check(g.build(y)) == []


def with_decoder():
    g = Graph()
    decoded = g.tensor([1, 3, 3, 2], **QUANTISATION)
    g.emit("MyDecoder", [convolve(g, 3)], [decoded])
    return g.build(g.conv2d(decoded, 4))


def test_what_reaches_an_unknown_custom_operator_is_compared():
    model = with_decoder()
    report = verify(model, compile_model(model))
    assert report.ok
    assert "Left out: MyDecoder x1" in str(report)
    assert "input 0 of MyDecoder" in verify(model, compile_model(negate_weights(model, 0))).failure
    assert "output 0 differs" in verify(model, compile_model(negate_weights(model, 2))).failure


@pytest.mark.parametrize("dtype", ["int32", "float32", "int8"])
def test_indices_of_an_embedding_stay_within_its_table(dtype):
    g = Graph()
    x = g.input([1, 16], dtype, *([0.5, -100] if dtype == "int8" else []))
    if dtype != "int32":
        x = g.op("CAST", [g.op("DEQUANTIZE", [x]) if dtype == "int8" else x], dtype="int32")
    # Keras lets a negative index count from the end.
    wrapped = g.op("SELECT", [g.op("LESS", [x, 0]), g.op("ADD", [x, 50]), x], dtype="int32")
    table, rows = g.random_constant([50, 8], **QUANTISATION), g.tensor([1, 16, 8], **QUANTISATION)
    g.emit("GATHER", [table, wrapped], [rows])
    model = g.build(g.fully_connected(rows, 4))
    report = verify(model, compile_model(model))
    assert report.ok
    assert not any("left out" in warning for warning in report.warnings)


@pytest.mark.parametrize(("name", "constant"), [("ADD", 30), ("SUB", 1), ("MUL", 3)])
def test_indices_stay_within_a_table_in_a_composite_after_arithmetic(name, constant):
    g = Graph()
    inner = g.subgraph()
    table = inner.random_constant([50, 8], **QUANTISATION)
    found, rows = (each.tensor([1, 16, 8], **QUANTISATION) for each in (inner, g))
    inner.emit("GATHER", [table, inner.input([1, 16], "int32")], [found])
    g.composite([g.op(name, [g.input([1, 16], "int32"), [constant]])], [rows], inner.finish(found))
    model = g.build(g.fully_connected(rows, 4))
    report = verify(model, compile_model(model))
    assert report.ok
    assert not any("left out" in warning for warning in report.warnings)


def test_input_that_is_refused_before_an_unknown_operator_is_left_out():
    g = Graph()
    root, y = g.tensor([1, 2], "int8", 0.02, -128), g.tensor([1, 4], **QUANTISATION)
    g.emit("RSQRT", [g.input([1, 2], "int8", 0.1, 0)], [root])
    g.emit("MyDecoder", [root], [y])
    model = g.build(y)
    report = verify(model, compile_model(model))
    assert report.ok
    assert any("left out" in warning for warning in report.warnings)


def with_composites(seed=0):
    """One composite is used twice, and holds another."""
    g = Graph()
    outer, inner = g.subgraph(), Graph(seed, g.model)
    inner.finish(convolve(inner, 3))
    y = outer.tensor(SHAPE, **QUANTISATION)
    outer.composite([convolve(outer, 1)], [y], inner.index)
    outer.finish(y)
    x = g.input(SHAPE, **QUANTISATION)
    for _ in range(2):
        g.composite([x], [x := g.tensor(SHAPE, **QUANTISATION)], outer.index)
    return g.build(x)


def test_composites_are_inlined():
    model, compiled = with_composites(), compile_model(with_composites())
    assert operator_names(compiled) == [NPU_OPERATOR]
    [graph] = Model(compiled).subgraphs
    assert graph.outputs[0].name == Model(model).subgraphs[0].outputs[0].name
    assert verify(model, compiled).ok
    assert "differs" in verify(model, compile_model(with_composites(seed=1))).failure


def test_ignored_composites_stay():
    left = check(with_composites(), "ethos-u55-128", "--ignore-ops=STABLEHLO_COMPOSITE")
    assert left == ["STABLEHLO_COMPOSITE"] * 3


def test_buffers_may_be_padded():
    g = Graph()
    model = g.build(g.conv2d(g.input([1, 5, 5, 3]), 5, kernel=3))
    raw = unpack(model)
    for buffer in raw.buffers[1:]:
        buffer.data = np.append(buffer.data, np.full(9, 77, np.uint8))
    assert compile_model(pack(raw)) == compile_model(model)


def test_empty_shapes_are_inferred():
    g = Graph()
    first = g.conv2d(g.input([1, 6, 6, 3]), 4, kernel=3, stride=2)
    second = g.op("ADD", [first, g.op("TANH", [first])])
    y = g.fully_connected(g.op("RESHAPE", [second, [1, 36]]), 5)
    for operator in g.raw.operators[:-1]:
        g.raw.tensors[operator.outputs[0]].shape = []
    assert check(g.build(y)) == []


def test_blockwise_weights_stay_on_the_cpu_with_their_scales():
    g = Graph()
    x = g.op("DEQUANTIZE", [g.fully_connected(g.input([1, 8]), 64)])
    scales = g.constant(g.rng.uniform(0.1, 0.2, [8, 2]), "float16")
    weights, y = g.constant(g.rng.integers(-8, 8, [8, 64]), "int8"), g.tensor([1, 8], "float32")
    as_int4(g, weights)
    g.raw.tensors[weights.index].quantization = schema.QuantizationParametersT(
        detailsType=schema.QuantizationDetails.BlockwiseQuantization,
        details=schema.BlockwiseQuantizationT(scales.index, -1, 32),
    )
    g.emit("FULLY_CONNECTED", [x, weights, None], [y])
    model = g.build(y)
    compiled = compile_model(model)
    assert operator_names(compiled) == [NPU_OPERATOR, "FULLY_CONNECTED"]
    [graph] = Model(compiled).subgraphs
    details = graph.operators[-1].inputs[1].raw.quantization.details
    assert (details.zeroPoints, details.blockSize) == (-1, 32)
    assert np.array_equal(graph.tensors[details.scales].constant(), scales.samples[0])
    assert_exact(model, compiled, 2)


# Other compilers' files.


def test_unproven_stream_of_vela_is_run_with_a_warning(tmp_path):
    g = Graph()
    x = g.input([1, 8, 8, 4], "int16", zero_point=100)
    model = g.build(g.op("ADD", [x, x], zero_point=0))
    path = tmp_path / "vela.tflite"
    path.write_bytes(compile_with_vela(model))
    result = try_tool("ethosu-run", path)
    assert result.returncode == 0
    assert b"warning" in result.stderr
    assert b"zero point 100 is unproven" in result.stderr
    assert b"estimated cycles" in run_tool("ethosu-run", "--profile", path)


def test_vela_may_give_an_operand_of_one_element_no_buffer():
    g = Graph()
    product = g.op("MUL", [g.input([1, 96, 96, 1]), g.input([1, 1, 1, 1])])
    model = g.build(g.conv2d(product, 8, kernel=3))
    report = verify(model, compile_with_vela(model))
    assert report.ok
    assert any("B3" in warning for warning in report.warnings)


def test_unknown_command_is_named(tmp_path):
    g = Graph()
    compiled = compile_with_vela(g.build(g.conv2d(g.input(SHAPE), 4)))
    stop = bytes.fromhex("02000000 0000ffff")
    assert compiled.count(stop) == 1
    (tmp_path / "odd.tflite").write_bytes(
        compiled.replace(stop, bytes.fromhex("77000000 0000ffff"))
    )
    assert_one_line_error(try_tool("ethosu-run", tmp_path / "odd.tflite"), "word", "77")


BOARD = """
[System_Config.Slow]
inherit=System_Config.Ethos_U55_Deep_Embedded
core_clock=77e6
"""


@pytest.mark.parametrize("suffix", ["tflite", "npz"])
@pytest.mark.parametrize("system", ["Ethos_U55_Deep_Embedded", "Slow"])
def test_file_records_its_compiler_and_system(system, suffix, tmp_path):
    g = Graph()
    model, path = tmp_path / "model", tmp_path / f"out.{suffix}"
    model.write_bytes(g.build(g.conv2d(g.input(SHAPE), 4)))
    (tmp_path / "board.ini").write_text(BOARD)
    flags = [
        "--config",
        tmp_path / "board.ini",
        "--system-config",
        system,
        "--memory-mode=Sram_Only",
    ]
    run_tool("ethosu-compile", model, "-o", path, *flags)
    assert run_tool("ethosu-compile", "--version") in run_tool("ethosu-run", "--info", path)
    profile = run_tool("ethosu-run", "--profile", path)
    assert f"{system}, Sram_Only".encode() in profile
    assert profile == run_tool("ethosu-run", "--profile", path, *flags)
    other = run_tool("ethosu-run", "--profile", path, "--system-config=Ethos_U55_High_End_Embedded")
    assert b"500 MHz" in other
