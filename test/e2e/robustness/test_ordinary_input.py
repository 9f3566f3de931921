"""What users ordinarily write is accepted, what is hopeless is refused, and advice helps."""

import csv
import subprocess

import numpy as np
import pytest

import ethosu_mlir
from support.environment import STUBS, assert_one_line_error, run_tool, try_tool
from support.harness import check, check_tosa, compile_model, run_vela
from support.tflite.builder import Graph, window
from support.tflite.graphs import loop, two_towers
from support.tflite.surgery import operator_names
from support.tosa import builder as tosa_builder


@pytest.fixture
def model(tmp_path):
    path = tmp_path / "model.tflite"
    path.write_bytes(two_towers())
    return path


def read_csv(model, *flags):
    run_tool("ethosu-compile", model, "--output-dir", model.parent, *flags)
    [path] = model.parent.glob("*.csv")
    [row] = csv.DictReader(path.read_text().splitlines())
    return row


@pytest.mark.parametrize(
    ("text", "size"), [("020000", 20000), ("1M", 2**20), ("64KiB", 2**16), ("0x8000", 2**15)]
)
def test_sizes(model, text, size):
    assert float(read_csv(model, "--arena-cache-size", text)["arena_cache_size"]) == size / 1024


def test_size_in_the_pipeline_is_decimal(model):
    source = run_tool("ethosu-translate", "--import-tflite", model)
    result = try_tool("ethosu-opt", "--ethosu-pipeline=arena-cache-size=010", stdin=source)
    assert b"the limit is 10;" in result.stderr


@pytest.mark.parametrize("suffix", [".cc", ".cpp", ".h", ".hpp", ".C"])
def test_suffixes_of_c_sources(model, suffix):
    run_tool("ethosu-compile", model, "-o", model.with_name(f"net{suffix}"))
    source = model.with_name("net.c" if suffix in (".h", ".hpp") else f"net{suffix}")
    command = ["clang-22", "-fsyntax-only", "-Wall", "-Werror", f"-I{STUBS}"]
    subprocess.run([*command, source], check=True)


def test_source_beside_a_named_header_is_not_replaced(model):
    source = model.with_name("net.c")
    source.write_text("int main() {}")
    assert_one_line_error(try_tool("ethosu-compile", model, "-o", source.with_suffix(".h")), source)
    assert source.read_text() == "int main() {}"


@pytest.mark.parametrize("name", ["=x", "+x", "-x", "@x"])
def test_name_is_no_formula_in_the_csv(model, name):
    assert read_csv(model.rename(model.with_name(f"{name}.tflite")))["network"] == f"'{name}"


def test_velas_names_have_velas_meaning(tmp_path):
    """The layer waits for its weights, and multiplies meanwhile."""
    g = Graph()
    model = tmp_path / "model.tflite"
    model.write_bytes(g.build(g.conv2d(g.input([1, 2, 2, 256]), 256)))
    row = read_csv(model, "--accelerator-config=ethos-u55-256")
    assert int(row["nn_macs"]) / 256 <= int(row["cycles_npu"]) < int(row["cycles_total"])
    assert float(row["off_chip_flash_memory_used"]) * 1024 == int(row["total_npu_encoded_weights"])


def test_layers_have_velas_columns_and_add_up(tmp_path):
    g = Graph()
    x = g.conv2d(g.conv2d(g.input([1, 16, 16, 4]), 32, kernel=3), 8, stride=2)
    model = tmp_path / "model.tflite"
    model.write_bytes(g.build(g.op("SOFTMAX", [x], beta=1.0)))
    flags = ["--verbose-performance", "--accelerator-config=ethos-u55-128", "--output-dir"]
    run_tool("ethosu-compile", model, "--ignore-ops=SOFTMAX", *flags, tmp_path / "ours")
    run_vela(model, *flags, tmp_path / "vela")

    def read(pattern):
        [path] = tmp_path.glob(pattern)
        return list(csv.DictReader(path.read_text().splitlines()))

    layers, [summary] = read("ours/model_per-layer.csv"), read("ours/*summary*")
    assert list(layers[0]) == list(read("vela/model_per-layer.csv")[0])
    assert [layer["Target"] for layer in layers] == ["NPU", "NPU", "CPU"]
    for column, total in [
        ("Op Cycles", "cycles_total"),
        ("NPU", "cycles_npu"),
        ("MAC Count", "nn_macs"),
    ]:
        assert sum(int(layer[column]) for layer in layers) == int(summary[total])
    for column, total in [("SRAM AC", "sram"), ("OffFlash AC", "off_chip_flash")]:
        cycles = sum(int(layer[column]) for layer in layers)
        assert 0 < cycles <= int(summary[f"cycles_{total}_access"])
    assert max(float(layer["Peak% (Staging)"]) for layer in layers) == 100
    assert int(layers[-1]["Staging Usage"]) == 2 * 8 * 8 * 8


def test_hints_do_not_depend_on_the_report(tmp_path):
    g = Graph()
    x = g.conv2d(g.conv2d(g.input([1, 16, 16, 4]), 32, kernel=3), 32, kernel=3, stride=2)
    model = tmp_path / "model.tflite"
    model.write_bytes(g.build(g.fully_connected(x, 64)))
    summary = run_tool("ethosu-compile", model, "-o", tmp_path / "out").decode()
    hints = ethosu_mlir.compile(model).report["hints"]
    assert any("--arena-cache-size" in hint for hint in hints)
    assert all(hint in summary for hint in hints)


def float_edges(g):
    x = g.op("QUANTIZE", [g.input([1, 4, 4, 4], "float32")], dtype="int8")
    return g.op("DEQUANTIZE", [g.conv2d(x, 4)])


def float_middle(g):
    x = g.op("TRANSPOSE", [g.op("DEQUANTIZE", [g.input([1, 4, 4, 4])]), [0, 3, 1, 2]])
    return g.conv2d(g.op("QUANTIZE", [x], dtype="int8"), 4)


@pytest.mark.parametrize("build", [float_edges, float_middle])
def test_io_type_is_advised_only_where_it_helps(build):
    g = Graph()
    model = g.build(build(g))
    plain, advised = ethosu_mlir.compile(model), ethosu_mlir.compile(model, io_type="int8")
    helps = len(operator_names(bytes(advised))) < len(operator_names(bytes(plain)))
    assert helps == (build is float_edges) == ("--io-type" in str(plain.report))


@pytest.mark.parametrize("name", ["ARGMAX", "arg_max"])
def test_either_spelling_is_ignored_in_tosa(name):
    g = tosa_builder.Graph()
    g.argmax(g.input([4, 10]), 1)
    text = run_tool("ethosu-opt", f"--ethosu-pipeline=ignore-ops={name}", stdin=str(g).encode())
    assert b"tosa.argmax" in text


def test_name_of_tosa_is_ignored_in_tflite():
    assert "CONV_2D" in check(two_towers(), "ethos-u55-128", "--ignore-ops=CONV2D")


def test_counters_of_a_float_model_stay_on_the_cpu(capfd):
    g = Graph()
    count = g.op("ADD", [g.input([1], "int32"), [1]])
    model = g.build(g.op("TANH", [g.input([1, 8], "float32")]), g.op("LESS", [count, [5]]))
    assert operator_names(bytes(ethosu_mlir.compile(model))) == ["ADD", "TANH", "LESS"]
    assert "the model computes in float32" in capfd.readouterr().err
    assert "ADD" not in check(loop())


@pytest.mark.parametrize("name", ["ELU", "EXP", "GELU", "LOG"])
@pytest.mark.parametrize("scale", [1e8, 1e34])
def test_table_whose_results_pass_32_bits(name, scale):
    g = Graph()
    y = g.tensor([256], scale=0.03, zero_point=-7)
    g.emit(name, [g.input([256], scale=scale, zero_point=0)], [y])
    check(g.build(y))


@pytest.mark.parametrize(("name", "size"), [("AVERAGE_POOL_2D", 1000), ("MAX_POOL_2D", 4000)])
def test_hopeless_pool_stays_on_the_cpu(name, size):
    g = Graph()
    x = g.input([1], scale=0.05, zero_point=0)
    y = g.tensor([1], **x.quantisation)
    for tensor in g.raw.tensors:
        tensor.shape = [1, size, size, 1]
    g.emit(name, [x], [y], filter_height=size, filter_width=size, **window())
    assert operator_names(compile_model(g.build(y))) == [name]


def test_transposed_convolution_sums_only_the_taps_that_meet():
    g = Graph()
    x = g.input([1, 1, 2, 264], scale=0.05, zero_point=-128)
    weights = g.constant(np.full([1, 1, 256, 264], 127), "int8", 0.01)
    y = g.tensor([1, 1, 384, 1], scale=60.0, zero_point=0)
    g.emit("TRANSPOSE_CONV", [[1, 1, 384, 1], weights, x], [y], **window((1, 128), padding="VALID"))
    assert check(g.build(y)) == []


FAR_APART = """
func.func @main(%x: tensor<1x3x2x4xi8>, %w: tensor<3x2x2x4xi8>) -> tensor<1x3x2x3xi32> {
  %b = "tosa.const"() <{values = dense<5> : tensor<1xi32>}> : () -> tensor<1xi32>
  %z = "tosa.const"() <{values = dense<3> : tensor<1xi8>}> : () -> tensor<1xi8>
  %r = tosa.conv2d %x, %w, %b, %z, %z {acc_type = i32, dilation = array<i64: 1001, 1000>,
      pad = array<i64: 2000, 999, 1000, 999>, stride = array<i64: 1000, 1000>}
    : (tensor<1x3x2x4xi8>, tensor<3x2x2x4xi8>, tensor<1xi32>, tensor<1xi8>, tensor<1xi8>)
    -> tensor<1x3x2x3xi32>
  return %r : tensor<1x3x2x3xi32>
}"""


def test_padding_that_no_window_reads_takes_no_memory():
    assert check_tosa(FAR_APART) == {}
    assert ethosu_mlir.compile(FAR_APART.encode()).report["memory"]["arena_bytes"] < 4096


def test_npz_past_a_limit_is_named(model):
    path = model.with_suffix(".npz")
    run_tool("ethosu-compile", model, "-o", path)
    np.savez(path, **dict(np.load(path)) | {"scratch_shape": np.array([2**30])})
    assert_one_line_error(try_tool("ethosu-run", path), "536870912 bytes", "limit")
