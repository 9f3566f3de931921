"""Runs what Vela makes of the TOSA conformance suite for the Ethos-U85, to test the simulator.

Usage: build/venv/bin/python benchmarks/u85_conformance.py FOLDER

The five configurations take the tests in turn. Fails if a result differs from that of the TOSA
reference model. Streams that break a rule are listed, and are not run.
"""

import argparse
import json
import multiprocessing
import os
import resource
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from ethosu.vela import vela

ROOT = Path(__file__).resolve().parents[1]
sys.path.insert(0, str(ROOT / "python"))
os.environ.setdefault("ETHOSU_SIMULATOR_LIBRARY", str(ROOT / "build/lib/libEthosUSimulatorC.so"))

import ethosu_mlir  # noqa: E402
from ethosu_mlir.errors import ExecutionError, InputError  # noqa: E402
from ethosu_mlir.verify.network import Array, TensorType  # noqa: E402
from ethosu_mlir.verify.tosa.tools import bundled  # noqa: E402

MACS = [128, 256, 512, 1024, 2048]
# Vela takes a fraction of a second for most tests, and far longer for a few.
VELA_CPU_SECONDS = 3


def generate(folder: Path) -> None:
    """The valid tests of the integer profile. The generator's seed is fixed."""
    with tempfile.TemporaryDirectory() as work:
        command = [Path(sys.executable).with_name("tosa_verif_conformance_generator"), "-j", "1"]
        command += ["--profile=tosa-pro-int", "--tosa-version=1.0.2", "--output-type=binary"]
        command += ["--extension", "tosa-ext-int16", "tosa-ext-controlflow", "tosa-ext-doubleround"]
        command += ["--test-type", "positive"]
        command += ["--build-directory", f"{work}/build", "--output-directory", folder]
        subprocess.run(command, check=True, capture_output=True)


def run_vela(graph: Path, macs: int, folder: Path) -> None:
    """In a forked process, which Vela may crash, and which has imported it already."""
    resource.setrlimit(resource.RLIMIT_CPU, (VELA_CPU_SECONDS, VELA_CPU_SECONDS))
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    for stream in (sys.stdout, sys.stderr):
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
    flags = ["--accelerator-config", f"ethos-u85-{macs}", "--output-format", "raw"]
    vela.main([str(graph), *flags, "--output-dir", str(folder)])


def load(folder: Path, files: Sequence[str], tensors: Sequence[TensorType]) -> list[Array]:
    """Vela's files know only the widths of their tensors, and give them shapes of their own."""
    pairs = zip(files, tensors, strict=True)
    return [np.load(folder / file).astype(t.dtype).reshape(t.shape) for file, t in pairs]


def judge(test: Path, macs: int, folder: Path) -> tuple[str, str]:
    """A verdict, and the details if there are any."""
    description = json.loads((test / "desc.json").read_text())
    job = (test / description["tosa_file"], macs, folder)
    process = multiprocessing.get_context("fork").Process(target=run_vela, args=job)
    process.start()
    process.join()
    compiled = next(folder.glob("*.npz"), None)
    if not compiled:
        return "not compiled", ""
    try:
        model = ethosu_mlir.Model(compiled)
        if len(model.inputs) != len(description["ifm_file"]):
            return "compiled with other inputs", ""
        outputs = model.run(*load(test, description["ifm_file"], model.inputs))
    except (ExecutionError, InputError) as error:
        return "refused", str(error)

    command = [bundled("tosa_reference_model"), "--test_desc", test / "desc.json"]
    # With no path, it finds no debugger to start on an error.
    subprocess.run(
        [*command, "--output_dir", folder], env={"PATH": folder}, capture_output=True, check=True
    )
    expected = load(folder, description["ofm_file"], model.outputs)
    is_exact = all(map(np.array_equal, outputs, expected))
    return ("exact", "") if is_exact else ("wrong", "the outputs differ")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path, help="keeps the suite, which is generated if absent")
    suite = parser.parse_args().folder
    if not suite.exists():
        generate(suite)
    verdicts: Counter[str] = Counter()
    for index, path in enumerate(sorted(suite.rglob("desc.json"))):
        with tempfile.TemporaryDirectory() as folder:
            verdict, details = judge(path.parent, MACS[index % len(MACS)], Path(folder))
        verdicts[verdict] += 1
        if details:
            print(f"{path.parent.name}: {details}", flush=True)
    for verdict, count in verdicts.most_common():
        print(f"{count:6} {verdict}")
    return bool(verdicts["wrong"])


if __name__ == "__main__":
    sys.exit(main())
