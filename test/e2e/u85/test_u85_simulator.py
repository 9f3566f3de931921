"""The Ethos-U85's simulator gives the reference's bytes on streams that Arm's compiler wrote."""

import csv
import itertools
import re

import pytest

from support.environment import ROOT, U85_CONFIGS, run_tool, shared, shared_model, try_tool
from support.harness import assert_exact, compile_with_vela, disassemble, reference
from support.tflite import graphs
from support.tflite.builder import Graph

# Each file, and a word of the disassembly that shows why it is here.
SAMPLES = [
    ("models/kws", "chain2"),
    ("models/resnet", "add"),
    ("models/mnist_lstm", "sigmoid"),
    ("cases/argmax_depth_200", "argmax_x"),
    ("cases/attention_4_heads", "matmul"),
    ("cases/conv_stride4_same", "start=kept"),
    ("cases/int16_conv_residual", "acc48"),
    ("cases/resize_bilinear_x4_half_pixel", "bilinear"),
    ("cases/transpose_nchw_around_conv", "transpose="),
    ("cases/conv_dilation3x5", "kernel=7x11"),
]


def published(name):
    return shared(f"precompiled/u85/pairs/{name}_u85_256/model.tflite")


@pytest.mark.parametrize(
    ("name", "feature", "config"),
    [(*sample, config) for sample, config in zip(SAMPLES, itertools.cycle(U85_CONFIGS))],
)
def test_vela_is_exact(name, feature, config):
    model = shared(f"{name}.tflite")
    compiled = compile_with_vela(model, config)
    assert feature in disassemble(compiled)
    assert not any("no proof" in each for each in assert_exact(model, compiled, 3).warnings)


def test_published_output(tmp_path):
    folder, output = shared("precompiled/u85/kws_cnn_small_u85_256"), tmp_path / "output.bin"
    files = ["--input", folder / "input0.bin", "--output", output]
    result = try_tool("ethosu-run", folder / "model.tflite", *files)
    assert output.read_bytes() == (folder / "expected0.bin").read_bytes()
    assert b"a defect of Vela 4.0" in result.stderr


@pytest.mark.parametrize("name", ["kws_micronet_m", "yolo_fastest_face"])
def test_published_model(name):
    assert assert_exact(shared_model(name), published(name), 2).npu_operators == 1


def test_state_that_vela_keeps_in_the_arena(tmp_path):
    model = graphs.accumulator()
    compiled = compile_with_vela(model, "ethos-u85-256")
    assert "READ_VARIABLE" not in disassemble(compiled)
    assert any("leave the arena alone" in need for need in assert_exact(model, compiled).needs)
    (tmp_path / "compiled.tflite").write_bytes(compiled)
    assert b"break no static rule" in run_tool("ethosu-run", tmp_path / "compiled.tflite")


def test_a_wrong_result_of_vela_is_reported():
    """Vela divides the raw integers of quantised tensors."""
    g = Graph()
    x = g.input([1, 4, 4, 8], "int8", scale=0.05, zero_point=0)
    divisor = g.constant([3] * 8, "int8", scale=0.25, zero_point=0)
    model = g.build(g.op("DIV", [x, divisor], scale=0.1, zero_point=0))
    report = reference(model, 2).verify(compile_with_vela(model, "ethos-u85-256"))
    assert "output 0 differs" in report.failure


def test_the_profile_is_near_the_published_counter():
    """The counter is for a later release of Vela, whose schedule is much the same."""
    with shared("hardware/measured_cycles.tsv").open() as file:
        rows = csv.DictReader(file, delimiter="\t")
        run = ("A", "kws_micronet_m (ML-zoo)", "U85-256")
        row = next(row for row in rows if (row["use"], row["model"], row["npu"]) == run)
    flags = ["--config", ROOT / "benchmarks/u85_boards.ini", "--system-config", "Fvp_Low"]
    text = run_tool("ethosu-run", "--profile", published("kws_micronet_m"), *flags).decode()
    cycles = int(re.search(r"estimated cycles: (\d+)", text)[1])
    assert cycles == pytest.approx(int(row["npu_active_cycles"]), rel=0.15)
