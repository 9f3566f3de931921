"""ethosu-compile and ethosu-verify take TOSA in each of its forms."""

import subprocess

import numpy as np
import pytest

from ethosu_mlir.errors import InputError
from ethosu_mlir.verify import Reference, verify
from ethosu_mlir.verify.formats import open_original
from ethosu_mlir.verify.inputs import generate
from ethosu_mlir.verify.network import TensorType
from ethosu_mlir.verify.tosa.domains import find_domains
from support.environment import assert_one_line_error, try_tool
from support.harness import assert_exact, check_tosa, compile_model
from support.tosa.builder import Const, Graph, serialize
from support.tosa.host import Host
from support.tosa.version_0_80 import OldBlock, old_file

CONFIG = "ethos-u55-128"


def clamp(high=90, type="3x40xi8"):
    text = Graph()
    text.add("clamp", [type], type, f"min_val = -5 : i8, max_val = {high} : i8")
    return str(text).encode()


def bytecode(text):
    return subprocess.check_output(["mlir-opt-22", "--emit-bytecode"], input=text)


@pytest.mark.parametrize("output", ["tflite", "raw"])
@pytest.mark.parametrize("form", [bytes, bytecode, lambda text: serialize(text.decode())])
def test_each_form(form, output):
    assert check_tosa(form(clamp()), CONFIG, "--output-format", output, inferences=2) == {}


@pytest.mark.parametrize("output", ["tflite", "raw"])
def test_any_rank_and_type(output):
    text = Graph()
    twice = text.add("logical_not", ["i1"], "i1")
    passed = text.keep(text.input((2, 3, 1, 2, 2, 2), "i32"))
    text.add("add", [passed, "2x3x1x2x2x2xi32"], "2x3x1x2x2x2xi32")
    text.add("identity", [Const([1, 2], "2xi16")], "2xi16")
    text.input((), "i16")
    text.keep(text.keep(twice))
    assert check_tosa(str(text), CONFIG, "--output-format", output, inferences=2) == {}


def test_mismatch_is_found():
    report = verify(clamp(90), compile_model(clamp(91)), inferences=2)
    assert "by at most 1 step" in report.failure


def test_inputs_keep_the_graph_defined():
    text = Graph()
    total = text.add("add", ["50xi32"] * 2, "50xi32")
    text.add("logical_right_shift", [total, "50xi32"], "50xi32")
    domains = open_original(str(text).encode()).domains(0)
    assert [(d.low, d.high) for d in domains] == [(-(2**30), 2**30 - 1)] * 2 + [(0, 31)]


@pytest.mark.parametrize(
    ("data", "words"),
    [
        (clamp()[:-20], "ethosu-opt refuses it"),
        (old_file(OldBlock(), version=(0, 60, 0)), r"0\.60\.0"),
        (clamp(type="?x4xi8"), "static shape"),
        (serialize(clamp().decode())[:100], "damaged"),
    ],
    ids=["syntax", "old", "dynamic", "truncated"],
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
    text = Graph()
    x = text.add("abs", ["4x5xi32"], "4x5xi32")
    real = text.add("cast", [x], "4x5xf32")
    y = text.add("cast", [text.add("tanh", [real], "4x5xf32")], "4x5xi32")
    text.add("sub", [y, x], "4x5xi32")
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


STATEFUL = """
!t = tensor<2x3xi16>
tosa.variable @"last/two" = dense<[[1, -2, 3], [400, 5, -6]]> : !t
tosa.variable @flipped = dense<-128> : tensor<1x3xi8>
func.func @main(%x: tensor<1x3xi16>) -> (!t, tensor<1x3xi8>) {
  %read = tosa.variable_read @"last/two" : !t
  %old = builtin.unrealized_conversion_cast %read : !t to !t
  %all = tosa.concat %old, %x {axis = 0 : i32} : (!t, tensor<1x3xi16>) -> tensor<3x3xi16>
  %start = tosa.const_shape {values = dense<[1, 0]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %size = tosa.const_shape {values = dense<[2, 3]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %new = tosa.slice %all, %start, %size : (tensor<3x3xi16>, !tosa.shape<2>, !tosa.shape<2>) -> !t
  tosa.variable_write @"last/two", %new : !t
  %before = tosa.variable_read @flipped : tensor<1x3xi8>
  %low = tosa.cast %x : (tensor<1x3xi16>) -> tensor<1x3xi8>
  %flipped = tosa.bitwise_not %low : (tensor<1x3xi8>) -> tensor<1x3xi8>
  tosa.variable_write @flipped, %flipped : tensor<1x3xi8>
  %y = tosa.reverse %old {axis = 1 : i32} : (!t) -> !t
  return %y, %before : !t, tensor<1x3xi8>
}
"""


def test_variables_in_the_host_function():
    graph = STATEFUL.encode()
    assert not Host.compile(graph).compare(Reference(graph, inferences=4))


def test_variables_become_those_of_tflite():
    graph = STATEFUL.encode()
    report = assert_exact(graph, compile_model(graph), 4)
    assert {"READ_VARIABLE", "ASSIGN_VARIABLE", "CALL_ONCE"} <= set(report.cpu_operators)


def test_program_inside_a_loop():
    text = """
    !t = tensor<3x5xi32>
    !n = tensor<i32>
    func.func @main(%x: !t, %y: !t) -> (!t, !t) {
      %zero = "tosa.const"() {values = dense<0> : !n} : () -> !n
      %r:3 = "tosa.while_loop"(%zero, %x, %y) ({
      ^bb0(%i: !n, %a: !t, %b: !t):
        %three = "tosa.const"() {values = dense<3> : !n} : () -> !n
        %go = tosa.greater %three, %i : (!n, !n) -> tensor<i1>
        tosa.yield %go : tensor<i1>
      }, {
      ^bb0(%i: !n, %a: !t, %b: !t):
        %one = "tosa.const"() {values = dense<1> : !n} : () -> !n
        %next = tosa.add %i, %one : (!n, !n) -> !n
        %larger = tosa.maximum %a, %b : (!t, !t) -> !t
        %flipped = tosa.bitwise_not %larger : (!t) -> !t
        tosa.yield %next, %flipped, %a : !n, !t, !t
      }) : (!n, !t, !t) -> (!n, !t, !t)
      return %r#1, %r#2 : !t, !t
    }"""
    assert check_tosa(text, inferences=2).keys() == {"WHILE_LOOP"}


def test_scales_and_zero_points_of_the_interface_are_read():
    text = b"""
    !a = tensor<2x!quant.uniform<i8:f32:0, {0.5:1, 12.5:-2}>>
    !b = tensor<2x!quant.uniform<u8:f32, 250.0:3>>
    func.func @main(%a: !a, %b: !b) -> (!a, !b) {
      %x = tosa.identity %a : (!a) -> !a
      %y = tosa.identity %b : (!b) -> !b
      return %x, %y : !a, !b
    }"""
    [entry] = open_original(text).entries
    for tensors in entry.inputs, entry.outputs:
        assert [(t.scales, t.zero_points) for t in tensors] == [
            ((0.5, 12.5), (1, -2)),
            ((250,), (3,)),
        ]


def test_largest_int64_input_does_not_wrap():
    tensors = [TensorType((4,), np.dtype(np.int64))]
    domains = find_domains(tensors, lambda arrays: True)
    stimuli = generate(tensors, domains, np.random.default_rng(0))
    highest = next(each for each in stimuli if each.name == "highest")
    assert highest.arrays[0].min() > 2**32
