"""--resident-size: weights that stay in the arena between inferences."""

import pytest

import ethosu_mlir
from support import board
from support.environment import assert_one_line_error, run_tool, try_tool
from support.harness import assert_exact, check, compile_model
from support.tflite.builder import Graph
from support.tflite.graphs import dense_layers, loop, two_signatures

U55 = "--accelerator-config=ethos-u55-128"
FLASH = ("--system-config=Ethos_U85_SYS_Flash_High", "--memory-mode=Shared_Sram")


def measure(model, budget, *flags):
    compiled = ethosu_mlir.compile(model, *flags, f"--resident-size={budget}")
    assert_exact(model, bytes(compiled), 3)
    assert compiled.report["memory"]["resident_bytes"] <= budget
    return compiled.report["estimate"]["cycles"], compiled.report["memory"]


@pytest.mark.parametrize(
    "flags", [(U55,), ("--accelerator-config=ethos-u85-256", *FLASH)], ids=["u55", "u85"]
)
def test_half_the_room_gives_about_half_the_gain(flags):
    model = dense_layers(width=128)
    slow, memory = measure(model, 0, *flags)
    half, _ = measure(model, memory["constant_bytes"] // 2, *flags)
    fast, _ = measure(model, 1 << 20, *flags)
    assert fast < 0.4 * slow
    assert (slow - half) / (slow - fast) == pytest.approx(0.5, abs=0.15)


def test_weights_whose_copies_are_hidden_take_no_room():
    g = Graph()
    x = g.input([1, 32, 32, 16])
    for _ in range(6):
        x = g.conv2d(x, 16, 3)
    _, memory = measure(g.build(x), 1 << 20, U55, "--arena-cache-size=200K")
    assert memory["resident_bytes"] < memory["constant_bytes"] / 2


@pytest.mark.parametrize("model", [loop, two_signatures])
def test_other_subgraphs(model):
    assert "CALL_ONCE" in check(model(), "ethos-u55-128", "--resident-size=1M")


def test_in_arms_firmware_with_a_kernel_that_takes_temporaries():
    g = Graph()
    model = g.build(g.op("MEAN", [g.fully_connected(g.input([4, 96]), 96), [0]]))
    compiled = compile_model(model, "ethos-u55-128", "--resident-size=1M", "--ignore-ops=MEAN")
    assert "CALL_ONCE" in assert_exact(model, compiled, 3).cpu_operators
    board.assert_exact(model, compiled)


def test_the_simulator_counts_one_inference_without_the_loading(tmp_path):
    compiled = ethosu_mlir.compile(dense_layers(), U55, "--resident-size=1M")
    (tmp_path / "out.tflite").write_bytes(compiled)
    profile = run_tool("ethosu-run", "--profile", tmp_path / "out.tflite").decode()
    assert f"estimated cycles: {compiled.report['estimate']['cycles']} " in profile


@pytest.mark.parametrize(
    ("flag", "reason"),
    [
        ("--separate-io-regions", "both need region 3"),
        ("--output-format=raw", "raw output has no way to load"),
        ("--accelerator-config=ethos-u65-256", "is not the fast memory"),
    ],
)
def test_refusals(flag, reason, tmp_path):
    (tmp_path / "net.tflite").write_bytes(dense_layers())
    arguments = (tmp_path / "net.tflite", "--resident-size=1M", flag, "-o", tmp_path / "out")
    assert_one_line_error(try_tool("ethosu-compile", *arguments), reason)
