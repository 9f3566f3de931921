"""ethosu-verify --firmware: compiled models in Arm's images for the Ethos-U85, on QEMU."""

import functools
import importlib.util
import re
import subprocess
import sys

import pytest

from ethosu_mlir import FirmwareLimitError
from ethosu_mlir.verify.tflite.flatbuffer import pack, unpack
from support.board import (
    FAST_SCRATCH,
    assert_exact,
    edit_npu_operand,
    flip_payload_bits,
    prepend_to_invoke,
    run,
    write_sources,
)
from support.environment import ROOT, shared, shared_model
from support.harness import compile_model, compile_with_vela, disassemble, reference
from support.tflite.builder import Graph
from support.tflite.graphs import two_towers
from support.tflite.surgery import move_bias

CONFIG_WORD, ID_WORD = 2, 3
U85 = "--accelerator-config=ethos-u85-256"


@functools.cache
def towers(macs=256, mode="Dedicated_Sram_384KB"):
    system = ("--config=Arm/vela.ini", "--system-config=Ethos_U85_SYS_DRAM_Mid")
    return compile_with_vela(two_towers(), f"ethos-u85-{macs}", *system, f"--memory-mode={mode}")


def with_fast_bytes(compiled, size):
    return edit_npu_operand(compiled, FAST_SCRATCH, lambda _, t: setattr(t, "shape", [size]))


@pytest.mark.parametrize(
    ("macs", "mode"),
    [
        (128, "Sram_Only"),
        (256, "Dedicated_Sram_384KB"),
        (512, "Shared_Sram"),
        (1024, "Dedicated_Sram_256KB"),
        (2048, "Shared_Sram"),
    ],
)
def test_each_size_and_memory_mode(macs, mode):
    report = assert_exact(two_towers(), towers(macs, mode))
    assert (report.npu_operators, report.cpu_operators) == (1, [])
    assert f"simulated ethos-u85-{macs}" in str(report)


def test_published_model():
    compiled = shared("precompiled/u85/pairs/kws_micronet_m_u85_256/model.tflite")
    assert assert_exact(shared_model("kws_micronet_m"), compiled).npu_operators == 1


def test_cpu_kernels_survive_the_move():
    """They reach their tables and each other through addresses that the verifier has changed."""
    g = Graph()
    x = g.conv2d(g.input([1, 6, 6, 16]), 16, kernel=3)
    real = g.op("SIN", [g.op("DEQUANTIZE", [x], dtype="float32")])
    model = g.build(g.op("L2_NORMALIZATION", [x]), g.op("QUANTIZE", [real], dtype="int8", scale=1))
    report = assert_exact(model, compile_with_vela(model, "ethos-u85-256"))
    assert {"SIN", "L2_NORMALIZATION"} <= set(report.cpu_operators)


def test_wrong_result():
    wrong = compile_with_vela(move_bias(two_towers(), channel=1, steps=9), "ethos-u85-256")
    failure = run(two_towers(), wrong).failure
    assert "output 1 differs" in failure
    assert "Cause: the file" in failure


@pytest.mark.parametrize(
    ("word", "bits", "of_driver", "of_model"),
    [
        (CONFIG_WORD, 0xE, "npu.macs_per_cc=7, optimizer.macs_per_cc=6", "unknown NPU"),
        (CONFIG_WORD, 1 << 4, "optimizer.cmd_stream_version=0", "unknown NPU"),
        (CONFIG_WORD, 3 << 8, "optimizer.num_axi_sram=4", "unknown NPU"),
        (CONFIG_WORD, 1 << 10, "optimizer.num_axi_ext=2", "unknown NPU"),
        (CONFIG_WORD, 1 << 27, "optimizer.custom_dma=1", "unknown NPU"),
        (CONFIG_WORD, 1 << 28, "npu.product=0, optimizer.product=3", "unknown NPU"),
        (ID_WORD, 1 << 20, "optimizer.arch=2.1.0", "architecture 2.1"),
    ],
)
def test_wrong_word_is_refused_with_and_without_firmware(word, bits, of_driver, of_model):
    compiled = flip_payload_bits(towers(), word, bits)
    assert of_driver in run(two_towers(), compiled).failure
    assert of_model in reference(two_towers(), 3).verify(compiled).failure


def test_number_of_weight_decoders_is_not_compared():
    compiled = flip_payload_bits(towers(), CONFIG_WORD, 1 << 12)
    assert_exact(two_towers(), compiled)
    assert not reference(two_towers(), 3).verify(compiled).failure


def test_cache_larger_than_the_firmwares_is_a_limit():
    with pytest.raises(FirmwareLimitError, match="393216 bytes of fast memory"):
        run(two_towers(), with_fast_bytes(towers(), 512 * 1024))


def test_large_unused_fast_region_is_refused_with_and_without_firmware():
    raw = unpack(towers(512, "Shared_Sram"))
    # The verifier excuses Vela, whose firmware has no fast memory in this mode.
    raw.description = "another compiler"
    graph = raw.subgraphs[0]
    scratch, fast = graph.operators[0].inputs[FAST_SCRATCH - 1 : FAST_SCRATCH + 1]
    graph.tensors[scratch].shape = graph.tensors[fast].shape = [400_000]
    assert "Fast memory area too small" in run(two_towers(), pack(raw)).failure
    assert "Fast memory area too small" in reference(two_towers(), 3).verify(pack(raw)).failure


def chain():
    g = Graph()
    x = g.input([1, 12, 10, 16])
    return g.build(g.op("MUL", [g.op("ADD", [g.conv2d(x, 16, 3), x]), g.random_constant([16])]))


def gather():
    g = Graph()
    indices = g.op("ARG_MAX", [g.input([9, 12]), 1], output_type="INT32")
    return g.build(g.op("GATHER", [g.input([12, 20]), indices]))


@pytest.mark.parametrize(
    ("build", "feature", "macs", "mode"),
    [
        (chain, "chain1", 128, "Sram_Only"),
        (chain, "chain1", 1024, "Dedicated_Sram_384KB"),
        (gather, " gather ", 512, "Shared_Sram"),
        (two_towers, " conv ", 2048, "Dedicated_Sram_256KB"),
    ],
)
def test_our_own_output(build, feature, macs, mode):
    compiled = compile_model(build(), f"ethos-u85-{macs}", f"--memory-mode={mode}")
    assert feature in disassemble(compiled)
    report = assert_exact(build(), compiled)
    assert (report.npu_operators, report.cpu_operators) == (1, [])


@pytest.mark.parametrize(
    ("build", "mode"), [(two_towers, "Dedicated_Sram_384KB"), (gather, "Shared_Sram")]
)
def test_entry_point_runs_on_the_driver(build, mode, tmp_path):
    report = assert_exact(build(), write_sources(tmp_path, build(), U85, f"--memory-mode={mode}"))
    assert re.search("net_invoke and the driver .* simulated ethos-u85-256", str(report))


@pytest.mark.parametrize(
    ("statement", "message"),
    [("arena += 8;", "not aligned to 16 bytes"), ("__builtin_trap();", "crashed with a")],
)
def test_faulty_entry_point(statement, message, tmp_path):
    source = write_sources(tmp_path, two_towers(), U85, edit=prepend_to_invoke(statement))
    assert message in run(two_towers(), source).failure


EXPORT_WITH_VELA = """
import sys
from pathlib import Path

import torch
from export import EthosUCompileSpec, export

from ethosu_mlir import FirmwareLimitError
from ethosu_mlir.verify import Reference

folder, mode, side = Path(sys.argv[1]), sys.argv[2], int(sys.argv[3])
layers = torch.nn.Conv2d(3, 16, 3), torch.nn.Conv2d(16, 8, 3)
spec = EthosUCompileSpec("ethos-u85-512", "Ethos_U85_SYS_DRAM_Mid", mode)
spec.dump_intermediate_artifacts_to(str(folder))
program = export(torch.nn.Sequential(*layers).eval(), torch.randn(1, 3, side, side), spec)
try:
    print(Reference(folder / "out.tosa", inferences=3).verify(bytes(program), firmware=True))
except FirmwareLimitError as error:
    print(error)
"""


@pytest.mark.skipif(not importlib.util.find_spec("executorch"), reason="needs ExecuTorch")
@pytest.mark.parametrize(
    ("mode", "side", "pattern"),
    [
        ("Dedicated_Sram_384KB", 16, "ExecuTorch and the .* ethos-u85-512.*OK: identical"),
        ("Dedicated_Sram_512KB", 170, "393216 bytes of fast memory"),
    ],
)
def test_executorch_with_a_cache(mode, side, pattern, tmp_path):
    command = [sys.executable, "-B", "-c", EXPORT_WITH_VELA, tmp_path, mode, str(side)]
    printed = subprocess.check_output(command, cwd=ROOT / "examples/executorch", text=True)
    assert re.search(pattern, printed, re.S), printed
