"""What each release stored, and what was written against it, still works.

Each folder in test/frozen belongs to one release, and is never edited.
"""

import os
import re
import subprocess
import sys

import pytest

from support.environment import ROOT, assert_one_line_error, run_tool, try_tool
from support.harness import assert_exact, compile_model

CODE_GENERATION = "--ethosu-to-npu --npu-encode-weights --npu-prefetch --npu-synchronize"
# The passes that each sample has yet to go through.
SAMPLES = {
    "legal": "--ethosu-simplify --ethosu-fit --ethosu-simplify --ethosu-outline "
    f"--ethosu-resolve-movement --ethosu-order --ethosu-cascade {CODE_GENERATION}",
    "planned": CODE_GENERATION,
    "finished": "",
}


def for_each(argument, *patterns):
    """Runs a test on each frozen file that matches, in every release that has one."""
    paths = sorted(path for each in patterns for path in ROOT.glob(f"test/frozen/*/{each}"))
    return pytest.mark.parametrize(argument, paths, ids=lambda x: f"{x.parent.name}/{x.name}")


@for_each("text", "*.mlir")
def test_text_and_bytecode_say_the_same(text):
    bytecode = text.with_suffix(".mlirbc")
    assert run_tool("ethosu-opt", text) == run_tool("ethosu-opt", bytecode)


@for_each("stored", *(f"{sample}.*" for sample in SAMPLES))
def test_stored_ir_compiles_exactly(stored):
    finished = run_tool("ethosu-opt", stored, *SAMPLES[stored.stem].split())
    compiled = run_tool("ethosu-translate", "--export-tflite", stdin=finished)
    assert assert_exact(stored.with_name("model.tflite"), compiled).cpu_operators == ["TANH"]


@for_each("bytecode", "ops.mlirbc")
def test_bytecode_of_a_later_release_is_refused(bytecode, tmp_path):
    stored = bytecode.read_bytes()
    # A section of dialect versions, one byte long, which holds the varint 1.
    later, count = re.subn(b"\x07\x03\x03", b"\x07\x03\xff", stored, count=1)
    assert count
    (tmp_path / "later").write_bytes(later)
    result = try_tool("ethosu-compile", tmp_path / "later", "-o", tmp_path / "out.tflite")
    assert_one_line_error(result, "version 127", "newer")


@for_each("compiled", "compiled.*")
def test_compiled_model_runs_exactly(compiled):
    assert_exact(compiled.with_name("model.tflite"), compiled.read_bytes())
    assert b"estimated cycles" in run_tool("ethosu-run", "--profile", compiled)


@for_each("board", "board.ini")
def test_configuration_keeps_every_value(board, tmp_path):
    flags = ["--config", board, "--system-config", "Board", "--memory-mode", "Cached"]
    model, npu = board.with_name("model.tflite"), "ethos-u65-256"
    assert_exact(model, compile_model(model, npu, *flags))
    flags += ["--accelerator-config", npu, "--verbose-config", "-o", tmp_path / "out.tflite"]
    printed = run_tool("ethosu-compile", model, *flags).decode()

    def numbers(text):
        pairs = re.findall(r"^(\w+) *= *(\d[\d.e+]*)$", text, re.MULTILINE)
        return {key.lower(): float(value) for key, value in pairs}

    stored = numbers(board.read_text())
    assert len(stored) > 10
    assert stored.items() <= numbers(printed).items()


@for_each("names", "flags.txt")
def test_flags_and_passes_keep_their_names(names):
    for line in names.read_text().splitlines():
        tool, *flags = line.split()
        assert set(flags) <= set(re.findall(r"--[\w-]+", run_tool(tool, "--help").decode()))


@for_each("client", "client.py")
def test_python_client(client):
    environment = os.environ | {"PYTHONPATH": str(ROOT / "python")}
    printed = subprocess.check_output([sys.executable, client], env=environment)
    assert printed.startswith(b"refused: ")
