"""Compiles and verifies TOSA graphs, and counts their kernel operations.

Usage: build/venv/bin/python benchmarks/tosa.py MODEL ... [--converter PROGRAM]

A .tflite model is first converted by tosa-converter-for-tflite, and also compiled as it is.
No file holds a graph that keeps TOSA operators on the host, so it is run from its IR.
So is one that the reference model refuses, against mlir-runner.
"""

import argparse
import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Container
from pathlib import Path

import numpy as np

ROOT = Path(__file__).resolve().parents[1]
TOOLS = Path(os.environ.get("ETHOSU_BUILD_DIR", ROOT / "build")) / "bin"
sys.path[:0] = [str(ROOT / "python"), str(ROOT / "test/e2e")]
os.environ.setdefault("ETHOSU_SIMULATOR_LIBRARY", str(TOOLS.parent / "lib/libEthosUSimulatorC.so"))

from ethosu_mlir.errors import InputError  # noqa: E402
from ethosu_mlir.verify import Reference  # noqa: E402
from ethosu_mlir.verify.formats import open_original  # noqa: E402
from ethosu_mlir.verify.report import compare_outputs  # noqa: E402
from ethosu_mlir.verify.tflite.flatbuffer import pack, unpack  # noqa: E402
from support.tosa.host import Host  # noqa: E402
from support.tosa.runner import run_in_turn  # noqa: E402

UNTIL_CASCADER = [
    "--tfl-resolve-shapes",
    "--tfl-to-ethosu",
    "--tosa-to-ethosu",
    "--ethosu-simplify",
    "--ethosu-fit",
    "--ethosu-simplify",
    "--ethosu-outline",
    "--ethosu-resolve-movement",
    "--mlir-elide-resource-strings-if-larger=0",
]
WHOLE_OPERATION = re.compile(r"= ethosu\.(?:\w*conv2d|pooling|\w+_elementwise|identity) ")


class StepError(Exception):
    pass


class ConversionError(StepError):
    """The converter gives no TOSA graph, which is no failure of the compiler."""


def run(program: Path, *arguments: object, passes: Container[int] = (0,)) -> str:
    command = [str(word) for word in (program, *arguments)]
    result = subprocess.run(command, capture_output=True, text=True, errors="replace", check=False)
    if result.returncode not in passes:
        lines = (result.stderr or result.stdout).splitlines() or ["it crashed"]
        cause = next((line for line in lines if re.search("error:|FAILED", line)), lines[-1])
        raise StepError(f"{program.name}: {cause.partition('error: ')[2] or cause}"[:400])
    return result.stdout


def convert(model: Path, converter: Path, folder: Path) -> Path:
    """The converter keeps an open batch size open, so it is first set to 1."""
    raw = unpack(model.read_bytes())
    for subgraph in raw.subgraphs:
        for tensor in subgraph.tensors:
            tensor.shapeSignature = None
    static, graph = folder / model.name, folder / f"{model.stem}.mlir"
    static.write_bytes(pack(raw))
    try:
        run(converter, static, "--text", "-o", graph)
    except StepError as error:
        raise ConversionError(error) from error
    if left := sorted(set(re.findall(r'= "?(tfl\.\w+)', graph.read_text()))):
        raise ConversionError(f"the converter leaves {', '.join(left)}")
    return graph


def count_whole(model: Path, accelerator: str, folder: Path) -> int:
    """The operations before the cascader cuts them into stripes and slices."""
    source = model
    if flag := {".tflite": "--import-tflite", ".tosa": "--import-tosa"}.get(model.suffix):
        source = folder / "imported.mlir"
        run(TOOLS / "ethosu-translate", flag, model, "-o", source)
    system = f"--ethosu-attach-system=accelerator-config={accelerator}"
    return len(WHOLE_OPERATION.findall(run(TOOLS / "ethosu-opt", source, system, *UNTIL_CASCADER)))


def measure(model: Path, accelerator: str, output: Path) -> str:
    run(TOOLS / "ethosu-compile", model, "--accelerator-config", accelerator, "-o", output)
    profile = run(TOOLS / "ethosu-run", "--profile", output)
    info = run(TOOLS / "ethosu-run", "--info", output)
    kernels = sum(map(int, re.findall(r"(\d+) kernel operation", info)))
    cycles = re.findall(r"^estimated cycles: (\d+)", profile, re.MULTILINE) or ["0"]
    return f"{kernels} operations, {cycles[-1]} cycles"


def compare_with_runner(graph: Path, host: Host, inferences: int) -> str:
    rng, types = np.random.default_rng(0), open_original(graph).entries[0].inputs
    series = [
        [rng.integers(-(2**31), 2**31, x.shape).astype(x.dtype) for x in types]
        for _ in range(inferences)
    ]
    for inputs, expected in zip(series, run_in_turn(graph.read_bytes(), series), strict=True):
        outputs = [array.ravel().astype(np.int32) for array in host.run(inputs)]
        if failure := compare_outputs(expected, outputs):
            return failure
    return "exact"


def verify_from_ir(graph: Path, options: argparse.Namespace) -> str:
    host = Host.compile(graph.read_bytes(), "--accelerator-config", options.accelerator_config)
    try:
        outcome = host.compare(Reference(graph, inferences=options.inferences)) or "exact"
    except InputError as error:
        outcome = f"{compare_with_runner(graph, host, options.inferences)} by mlir-runner ({error})"
    return f"{outcome}; from IR, {host.count_kernels()} operations"


def verify(graph: Path, options: argparse.Namespace, output: Path) -> str:
    try:
        figures = measure(graph, options.accelerator_config, output)
        # So few inferences leave parts of a network unexercised, which gives the status 3.
        inferences = "--inferences", options.inferences
        run(TOOLS / "ethosu-verify", graph, output, *inferences, passes=(0, 3))
    except StepError as error:
        if re.search("stay on the host|the original does not run", str(error)):
            return verify_from_ir(graph, options)
        raise
    return f"exact; {figures}"


def describe(model: Path, options: argparse.Namespace, folder: Path) -> str:
    output, accelerator = folder / "compiled.tflite", options.accelerator_config
    graph = convert(model, options.converter, folder) if model.suffix == ".tflite" else model
    outcome = f"{verify(graph, options, output)}, {count_whole(graph, accelerator, folder)} whole"
    if graph == model:
        return outcome
    direct = measure(model, accelerator, output)
    return f"{outcome}; as TFLite, {direct}, {count_whole(model, accelerator, folder)} whole"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("models", type=Path, nargs="+")
    parser.add_argument("--converter", type=Path, default=Path("tosa-converter-for-tflite"))
    parser.add_argument("--accelerator-config", default="ethos-u55-128")
    parser.add_argument("--inferences", type=int, default=2)
    options, failures = parser.parse_args(), []
    for model in options.models:
        with tempfile.TemporaryDirectory() as folder:
            try:
                outcome = describe(model, options, Path(folder))
                has_passed = outcome.startswith("exact")
            except (StepError, InputError) as error:
                outcome = str(error).replace(f"{folder}/", "")
                has_passed = isinstance(error, ConversionError)
        print(f"{model.stem}: {outcome}", flush=True)
        if not has_passed:
            failures.append(model.stem)
    if failures:
        sys.exit(f"not shown to be exact: {', '.join(failures)}")


if __name__ == "__main__":
    main()
