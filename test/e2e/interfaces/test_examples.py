"""The examples, and the manual's first steps, run as written. test/package has the others."""

import importlib.util
import os
import re
import subprocess
import sys

import pytest

from support.environment import BUILD, ROOT


def run(folder, *command):
    paths = [ROOT / "python", ROOT / "test/e2e", *os.environ.get("PYTHONPATH", "").split(":")]
    environment = os.environ | {
        "PATH": f"{BUILD}/bin:{os.environ['PATH']}",
        "PYTHONPATH": ":".join(map(str, paths)),
    }
    return subprocess.check_output(command, cwd=folder, env=environment, text=True)


def read_block(page, language, word):
    """The one block of code on a page of the manual that has `word`."""
    blocks = re.findall(f"```{language}\n(.*?)```", (ROOT / "docs" / page).read_text(), re.DOTALL)
    [block] = (block for block in blocks if word in block)
    return block


@pytest.fixture(scope="module")
def checkout(tmp_path_factory):
    """With the model that the quick start leaves."""
    folder = tmp_path_factory.mktemp("checkout")
    (folder / "build/examples").mkdir(parents=True)
    run(folder, sys.executable, ROOT / "examples/small_cnn.py", "build/examples/small_cnn.tflite")
    return folder


def test_getting_started(checkout):
    printed = run(checkout, "sh", "-ec", read_block("getting-started.md", "sh", "ethosu-verify"))
    assert "CPU operators = 0" in printed
    assert "OK: identical" in printed
    assert "estimated cycles" in printed


def test_python_in_the_manual(checkout):
    script = read_block("embedding.md", "python", "ethosu_mlir.verify")
    assert "Total SRAM used" in run(checkout / "build/examples", sys.executable, "-c", script)


@pytest.mark.skipif(not importlib.util.find_spec("executorch"), reason="needs ExecuTorch")
def test_executorch(tmp_path):
    script, flags = (
        ROOT / "examples/executorch/export.py",
        ("--max-scratch-size=7000", "--firmware"),
    )
    printed = run(tmp_path, sys.executable, script, "network.pte", *flags)
    # Only our summary has this line, so Vela was not at work.
    assert "NPU time:" in printed
    assert "OK: the stream in network.pte is exact" in printed
    assert "Firmware: ExecuTorch and the driver" in printed
    assert "OK: identical" in printed
