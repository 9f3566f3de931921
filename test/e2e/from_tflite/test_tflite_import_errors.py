"""A file that is not a sound model is refused in one line."""

import numpy as np
import pytest
from ai_edge_litert import schema_py_generated as schema

from ethosu_mlir.verify.tflite.flatbuffer import pack
from support.environment import assert_one_line_error, try_tool
from support.tflite.builder import Graph
from support.tflite.schema import make_buffer


@pytest.fixture
def g():
    """Tensors 0 to 4 are the input, a filter, a bias and the results of two operators."""
    g = Graph()
    g.finish(g.op("TANH", [g.conv2d(g.input([1, 4, 4, 2]), 3)]), signature="key")
    return g


def try_import(data):
    return try_tool("ethosu-translate", "--import-tflite", stdin=data)


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "empty"),
        (b"abc", "not a TFLite model"),
        (b"version https://git-lfs.github.com/spec/v1\n", "Git LFS pointer"),
        (b"\n<!DOCTYPE html>", "HTML page"),
        (b"PK\3\4" + bytes(30), "zip archive"),
        (b"\x89HDF\r\n\x1a\n", "Keras"),
        (b"\x08\x07\x12\x07pytorch", "ONNX"),
        (b"\x20\0\0\0ET12", "ExecuTorch"),
        (b"\x20\0\0\0TFL3", "truncated"),
    ],
)
def test_other_bytes(data, cause):
    assert_one_line_error(try_import(data), cause)


def conv(g):
    return g.raw.operators[0]


@pytest.mark.parametrize(
    ("part", "field", "value", "cause"),
    [
        (lambda g: g.model, "subgraphs", [], "has no subgraph"),
        (lambda g: g.model, "metadata", [schema.MetadataT("m", 9)], "buffer 9 does not exist"),
        (lambda g: g.model.buffers[1], "data", [1, 2], "2 bytes of data, but its shape needs 6"),
        (lambda g: g.model.buffers[1], "offset", 2**20, "truncated"),
        (lambda g: g.model.signatureDefs[0], "subgraphIndex", 1, "subgraph 1 does not exist"),
        (lambda g: g.model.signatureDefs[0].inputs[0], "tensorIndex", 5, "tensor 5 does not"),
        (lambda g: g.raw, "inputs", [5], "inputs: tensor 5 does not exist"),
        (lambda g: g.raw, "outputs", [-1], "outputs: tensor -1 does not exist"),
        (lambda g: g.raw.tensors[1], "buffer", 9, "tensor 1: buffer 9 does not exist"),
        (lambda g: g.raw.tensors[0], "shape", [1, -4], "negative extent -4"),
        (lambda g: g.raw.tensors[0], "shape", [2**31 - 1] * 4, "more than"),
        (lambda g: g.raw.tensors[0], "type", 99, "element type, 99, is unknown"),
        (conv, "opcodeIndex", 2, "operator 0: operator code 2 does not exist"),
        (conv, "inputs", [0, 1, -2], "tensor -2 does not exist"),
        (conv, "inputs", [4, 1, 2], "operator 0: tensor 4 is read before it is written"),
        (conv, "inputs", [0, 1, 2, 2], "expected 3 operands"),
        (conv, "inputs", [-1, 1, 2], "operand #0"),
        (conv, "outputs", [0], "tensor 0 is written twice"),
        (conv, "outputs", [1], "tensor 1 is a constant"),
        (conv, "intermediates", [7], "tensor 7 does not exist"),
        (conv, "builtinOptionsType", 250, "newer than this compiler"),
        (conv, "builtinOptionsType", schema.BuiltinOptions.PadOptions, "newer than this compiler"),
        (lambda g: conv(g).builtinOptions, "strideW", 0, "stride_w"),
        (lambda g: conv(g).builtinOptions, "fusedActivationFunction", 77, "fused_activation"),
    ],
)
def test_wrong_field(g, part, field, value, cause):
    setattr(part(g), field, value)
    assert_one_line_error(try_import(pack(g.model)), cause)


def test_call_of_a_missing_subgraph(g):
    g.emit("CALL_ONCE", [], [], init_subgraph_index=1)
    assert_one_line_error(try_import(pack(g.model)), "operator 2: subgraph 1 does not exist")


def test_custom_options_that_were_cut_off(g):
    conv(g).largeCustomOptionsOffset, conv(g).largeCustomOptionsSize = 2**20, 4
    assert_one_line_error(try_import(pack(g.model)), "beyond the end of the file")


def test_arena_plan_of_another_model(g):
    g.model.buffers.append(make_buffer(np.int32([0, 1, 2, 0, 16])))
    g.model.metadata = [schema.MetadataT("OfflineMemoryAllocation", len(g.model.buffers) - 1)]
    assert_one_line_error(try_import(pack(g.model)), "does not match the model's 5 tensors")


def test_any_damaged_byte_is_survived(g):
    data, rng = pack(g.model), np.random.default_rng(0)
    for position in rng.choice(len(data), 100, replace=False):
        damaged = bytearray(data)
        damaged[position] = rng.integers(256)
        if (result := try_import(damaged)).returncode != 0:
            assert_one_line_error(result)
