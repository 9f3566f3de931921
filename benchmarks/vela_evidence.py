"""Finds the combinations of registers in what Vela makes of random graphs.

Real models have few kinds of operator, so they show only half of what Vela can emit.
"""

import contextlib
import importlib.metadata
import multiprocessing
import os
import subprocess
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import combinations
import u85_combinations
from ethosu.vela import vela

ROOT = Path(__file__).resolve().parents[1]
BUILD = Path(os.environ.get("ETHOSU_BUILD_DIR", ROOT / "build"))
TOOLS = BUILD / "bin"
sys.path[:0] = [str(ROOT / "python"), str(ROOT / "test/e2e")]
os.environ.setdefault("ETHOSU_SIMULATOR_LIBRARY", str(BUILD / "lib/libEthosUSimulatorC.so"))

from ethosu_mlir.errors import InputError  # noqa: E402
from ethosu_mlir.verify.tosa import mlir  # noqa: E402
from support.generators.tflite_bottlenecks import bottleneck  # noqa: E402
from support.generators.tflite_branching import random_model  # noqa: E402
from support.generators.tosa_branching import random_graph  # noqa: E402

SEEDS = 4000
SYSTEMS = [
    ("ethos-u55-128", "Ethos_U55_High_End_Embedded", "Shared_Sram"),
    ("ethos-u65-256", "Ethos_U65_High_End", "Dedicated_Sram"),
    ("ethos-u85-256", "Ethos_U85_SYS_Flash_High", "Shared_Sram"),
]
# Vela does not finish on some graphs.
SECONDS = 10


class CompileError(Exception):
    pass


def run(*command: object) -> str:
    result = subprocess.run([*map(str, command)], capture_output=True, text=True, check=False)
    if result.returncode:
        raise CompileError((result.stderr or result.stdout).strip().rpartition("\n")[2])
    return result.stdout


def find_combinations(disassembly: str, product: str) -> dict[str, str]:
    if product == "u85":
        return u85_combinations.find_combinations(disassembly)
    return combinations.find_combinations(disassembly, product)


def _write_graph(seed: int, folder: Path) -> Path:
    """Half are TOSA. Of the rest, some are chains of layers that Vela can cascade."""
    if seed % 2:
        path, data = folder / "graph.tosa", mlir.serialize(mlir.to_generic(random_graph(seed)))
    else:
        grow = None if seed % 10 else bottleneck
        path, data = folder / "graph.tflite", random_model(seed, grow=grow)
    path.write_bytes(data)
    return path


def _run_vela(arguments: list[str]) -> None:
    with Path(os.devnull).open("wb") as nowhere:
        os.dup2(nowhere.fileno(), 1)
        os.dup2(nowhere.fileno(), 2)
    vela.main(arguments)


def _survey(seed: int) -> set[str]:
    """Only a stream that our simulator runs without an error counts."""
    found: set[str] = set()
    with tempfile.TemporaryDirectory() as name, contextlib.suppress(InputError):
        graph = _write_graph(seed, Path(name))
        for npu, config, mode in SYSTEMS:
            folder = Path(name, npu)
            flags = [f"--accelerator-config={npu}", f"--system-config={config}"]
            flags += [f"--memory-mode={mode}", "--config=Arm/vela.ini", f"--output-dir={folder}"]
            # Limits from 4 KiB to 256 KiB give cascades with stripes of every height.
            flags += [f"--arena-cache-size={4096 << seed % 7}"]
            # A child of this process need not import Vela again, which takes longer than it runs.
            child = multiprocessing.Process(target=_run_vela, args=([str(graph), *flags],))
            child.start()
            child.join(SECONDS)
            child.kill()
            for output in folder.glob("*_vela.*"):
                with contextlib.suppress(CompileError):
                    run(TOOLS / "ethosu-run", output)
                    text = run(TOOLS / "ethosu-run", "--disassemble", output)
                    found |= find_combinations(text, npu.split("-")[1]).keys()
    return found


def survey_random_graphs(cache: Path) -> set[str]:
    path = cache / f"{importlib.metadata.version('ethos-u-vela')}-{SEEDS}-random-graphs.txt"
    if not path.exists():
        with ProcessPoolExecutor() as pool:
            found = set().union(*pool.map(_survey, range(SEEDS)))
        path.write_text("\n".join(sorted(found)))
    return set(path.read_text().splitlines())
