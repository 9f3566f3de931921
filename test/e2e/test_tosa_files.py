"""ethosu-compile and ethosu-verify take TOSA in each of its forms."""

import subprocess

import numpy as np
import pytest

from environment import assert_one_line_error, run_tool, try_tool
from ethosu_mlir.errors import InputError
from ethosu_mlir.verify import Reference, verify
from ethosu_mlir.verify.formats import open_original
from harness import assert_exact, check_tosa, compile_model
from tosa_graphs import Const, OldBlock, Text, old_file, serialize

CONFIG = "ethos-u55-128"


def clamp(high=90, type="3x40xi8"):
    text = Text()
    text.op("clamp", [type], type, f"min_val = -5 : i8, max_val = {high} : i8")
    return str(text).encode()


def bytecode(text):
    return subprocess.check_output(["mlir-opt-22", "--emit-bytecode"], input=text)


@pytest.mark.parametrize("output", ["tflite", "raw"])
@pytest.mark.parametrize("form", [bytes, bytecode, lambda text: serialize(text.decode())])
def test_each_form(form, output):
    assert check_tosa(form(clamp()), CONFIG, "--output-format", output, inferences=2) == {}


@pytest.mark.parametrize("output", ["tflite", "raw"])
def test_any_rank_and_type(output):
    text = Text()
    text.op("logical_not", ["i1"], "i1")
    text.op("add", ["2x3x1x2x2x2xi32"] * 2, "2x3x1x2x2x2xi32")
    text.op("identity", [Const([1, 2], "2xi16")], "2xi16")
    text.arguments.append(("%unused", "tensor<i16>"))
    text.results += [text.arguments[1], text.results[0]]
    assert check_tosa(str(text), CONFIG, "--output-format", output, inferences=2) == {}


def test_version_0_80():
    rng, block = np.random.default_rng(0), OldBlock()
    scale = np.int32([2**30]), np.int32([30])
    x = block.op("RESCALE", ["3x20xui8"], "3x20xi8", "Rescale", 128, 0, *scale, True)
    weights = Const(rng.integers(-127, 128, (5, 20), np.int8), "5x20xi8")
    bias = Const(rng.integers(-999, 999, 5, np.int32), "5xi32")
    y = block.op("FULLY_CONNECTED", [x, weights, bias], "3x5xi32", "FullyConnected", -3, 0)
    scale = np.int32([2**30 + 12345]), np.int32([39])
    block.op("RESCALE", [y], "3x5xi8", "Rescale", 0, 7, *scale, True, True)
    data = old_file(block)
    compiled = compile_model(data)
    assert_exact(run_tool("ethosu-translate", "--import-tosa", stdin=data), compiled)
    with pytest.raises(InputError, match=r"0\.80\.1.*--import-tosa"):
        verify(data, compiled)


def test_mismatch_is_found():
    report = verify(clamp(90), compile_model(clamp(91)), inferences=2)
    assert "by at most 1 step" in report.failure


def test_inputs_keep_the_graph_defined():
    text = Text()
    total = text.op("add", ["50xi32"] * 2, "50xi32")
    text.op("logical_right_shift", [total, "50xi32"], "50xi32")
    domains = open_original(str(text).encode()).domains(0)
    assert [(d.low, d.high) for d in domains] == [(-(2**30), 2**30 - 1)] * 2 + [(0, 31)]


@pytest.mark.parametrize(
    ("data", "words"),
    [
        (clamp()[:-20], "ethosu-opt refuses it"),
        (clamp(type="?x4xi8"), "static shape"),
        (serialize(clamp().decode())[:100], "damaged"),
    ],
    ids=["syntax", "dynamic", "truncated"],
)
def test_bad_original(data, words):
    with pytest.raises(InputError, match=words):
        Reference(data)


@pytest.mark.parametrize(
    ("data", "words"),
    [
        (clamp().replace(b"clamp", b"clam"), "at 2:"),
        (clamp(-9), "min_val"),
        (bytecode(clamp())[:-9], "model"),
        (old_file(OldBlock(), version=(0, 60, 0)), "0.60.0"),
    ],
    ids=["syntax", "invalid", "truncated", "version"],
)
def test_bad_model(data, words, tmp_path):
    (tmp_path / "model").write_bytes(data)
    result = try_tool("ethosu-compile", tmp_path / "model", "-o", tmp_path / "out")
    assert_one_line_error(result, words)
    assert not (tmp_path / "out").exists()


def test_host_operators_between_programs():
    text = Text()
    x = text.op("abs", ["4x5xi32"], "4x5xi32")
    real = text.op("cast", [x], "4x5xf32")
    y = text.op("cast", [text.op("tanh", [real], "4x5xf32")], "4x5xi32")
    text.op("sub", [y, x], "4x5xi32")
    assert check_tosa(str(text), inferences=2).keys() == {"CAST", "TANH"}


def test_programs_inside_control_flow():
    text = """
    !t = tensor<3x5xi32>
    func.func @main(%c: tensor<i1>, %x: !t, %y: !t) -> !t {
      %larger = tosa.maximum %x, %y : (!t, !t) -> !t
      %chosen = "tosa.cond_if"(%c, %larger, %y) ({
      ^bb0(%a: !t, %b: !t):
        %zeros = tosa.clz %a : (!t) -> !t
        tosa.yield %zeros : !t
      }, {
      ^bb0(%a: !t, %b: !t):
        %smaller = tosa.minimum %a, %b : (!t, !t) -> !t
        tosa.yield %smaller : !t
      }) : (tensor<i1>, !t, !t) -> !t
      %result = tosa.minimum %chosen, %x : (!t, !t) -> !t
      return %result : !t
    }"""
    assert check_tosa(text, inferences=4).keys() == {"COND_IF"}
