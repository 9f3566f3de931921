"""Compiles models and verifies the results. A model is a path or bytes."""

import functools
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from ethosu_mlir.verify import Reference
from support.environment import run_tool, try_tool
from support.tflite.surgery import read
from support.tosa.host import Host


def check(model, config="ethos-u55-128", *flags, inferences=8):
    """Asserts that `model` compiles exactly, and returns the operators left on the CPU."""
    return assert_exact(model, compile_model(model, config, *flags), inferences).cpu_operators


def check_tosa(graph, config="ethos-u55-128", *flags, inferences=8):
    """Asserts that a TOSA graph compiles exactly, and returns the operators left on the host.

    The graph may also be MLIR text. The operators are a dictionary from kinds to reasons.
    No file can hold them, so a graph that has any is run from its IR, unless `inferences` is 0.
    """
    graph = graph.encode() if isinstance(graph, str) else read(graph)
    with tempfile.TemporaryDirectory() as folder:
        source, output = _place(graph, folder), Path(folder, "out")
        result = try_tool(
            "ethosu-compile", source, "--accelerator-config", config, *flags, "-o", output
        )
        error = result.stderr.decode()
        if listed := error.partition("stay on the host: ")[2]:
            if inferences:
                host = Host.compile(graph, "--accelerator-config", config, *flags)
                assert not host.compare(reference(graph, inferences))
            return dict(re.findall(r"(\S+)(?: x\d+)? \((.*?)\)(?:; |$)", listed))
        assert result.returncode == 0, error
        assert_exact(graph, output.read_bytes(), inferences)
    return {}


def assert_exact(model, compiled, inferences=8):
    report = reference(read(model), inferences).verify(compiled)
    # A few inferences need not exercise every layer.
    assert not report.failure, str(report)
    return report


@functools.lru_cache(maxsize=4)
def reference(model, inferences=None):
    """Shared by the tests that compile one model in several ways."""
    return Reference(model, inferences=inferences)


def compile_model(model, config="ethos-u55-128", *flags):
    with tempfile.TemporaryDirectory() as folder:
        source, output = _place(model, folder), Path(folder, "out.tflite")
        run_tool("ethosu-compile", source, "--accelerator-config", config, *flags, "-o", output)
        return output.read_bytes()


def disassemble(compiled):
    with tempfile.TemporaryDirectory() as folder:
        return run_tool("ethosu-run", "--disassemble", _place(compiled, folder)).decode()


def run_vela(*arguments):
    """Vela must succeed. Returns what it printed."""
    command = [sys.executable, "-m", "ethosu.vela", *map(str, arguments)]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def compile_with_vela(model, config="ethos-u55-128", *flags):
    with tempfile.TemporaryDirectory() as folder:
        flags += ("--accelerator-config", config, "--output-dir", folder)
        run_vela(_place(model, folder), *flags)
        return Path(folder, "model_vela.tflite").read_bytes()


def _place(model, folder):
    path = Path(folder, "model.tflite")
    path.write_bytes(read(model))
    return path
