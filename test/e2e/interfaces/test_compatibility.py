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

RELEASES = sorted(path for path in (ROOT / "test/frozen").iterdir() if path.is_dir())
pytestmark = pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.name)

CODE_GENERATION = "--ethosu-to-npu --npu-encode-weights --npu-prefetch --npu-synchronize"
# The passes that each sample has yet to go through.
SAMPLES = {
    "legal": "--ethosu-simplify --ethosu-fit --ethosu-simplify --ethosu-outline "
    f"--ethosu-resolve-movement --ethosu-order --ethosu-cascade {CODE_GENERATION}",
    "planned": CODE_GENERATION,
    "finished": "",
}


@pytest.mark.parametrize("sample", ["ops", *SAMPLES])
def test_text_and_bytecode_say_the_same(release, sample):
    text, bytecode = (release / f"{sample}.{suffix}" for suffix in ("mlir", "mlirbc"))
    assert run_tool("ethosu-opt", text) == run_tool("ethosu-opt", bytecode)


@pytest.mark.parametrize("suffix", ["mlir", "mlirbc"])
@pytest.mark.parametrize("sample", SAMPLES)
def test_stored_ir_compiles_exactly(release, sample, suffix):
    finished = run_tool("ethosu-opt", release / f"{sample}.{suffix}", *SAMPLES[sample].split())
    compiled = run_tool("ethosu-translate", "--export-tflite", stdin=finished)
    assert assert_exact(release / "model.tflite", compiled).cpu_operators == ["TANH"]


def test_bytecode_of_a_later_release_is_refused(release, tmp_path):
    stored = (release / "ops.mlirbc").read_bytes()
    # A section of dialect versions, one byte long, which holds the varint 1.
    later, count = re.subn(b"\x07\x03\x03", b"\x07\x03\xff", stored, count=1)
    assert count
    (tmp_path / "later").write_bytes(later)
    result = try_tool("ethosu-compile", tmp_path / "later", "-o", tmp_path / "out.tflite")
    assert_one_line_error(result, "version 127", "newer")


@pytest.mark.parametrize("name", ["compiled.tflite", "compiled.npz"])
def test_compiled_model_runs_exactly(release, name):
    assert_exact(release / "model.tflite", (release / name).read_bytes())
    assert b"estimated cycles" in run_tool("ethosu-run", "--profile", release / name)


def test_configuration_keeps_every_value(release, tmp_path):
    flags = [
        "--config",
        release / "board.ini",
        "--system-config",
        "Board",
        "--memory-mode",
        "Cached",
    ]
    model, npu = release / "model.tflite", "ethos-u65-256"
    assert_exact(model, compile_model(model, npu, *flags))
    flags += ["--accelerator-config", npu, "--verbose-config", "-o", tmp_path / "out.tflite"]
    printed = run_tool("ethosu-compile", model, *flags).decode()

    def numbers(text):
        pairs = re.findall(r"^(\w+) *= *(\d[\d.e+]*)$", text, re.MULTILINE)
        return {key.lower(): float(value) for key, value in pairs}

    stored = numbers((release / "board.ini").read_text())
    assert len(stored) > 10
    assert stored.items() <= numbers(printed).items()


def test_flags_and_passes_keep_their_names(release):
    for line in (release / "flags.txt").read_text().splitlines():
        tool, *flags = line.split()
        assert set(flags) <= set(re.findall(r"--[\w-]+", run_tool(tool, "--help").decode()))


def test_python_client(release):
    environment = os.environ | {"PYTHONPATH": str(ROOT / "python")}
    printed = subprocess.check_output([sys.executable, release / "client.py"], env=environment)
    assert printed.startswith(b"refused: ")
