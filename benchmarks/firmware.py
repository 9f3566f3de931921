"""Runs a folder of models in Arm's firmware, and lists those that it cannot run.

Usage: build/venv/bin/python benchmarks/firmware.py MODELS [--inferences N] [--jobs N]

Each model is compiled for seven systems. The exit status is 1 if any of them fails.
"""

import argparse
import functools
import os
import sys
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
BUILD = Path(os.environ.get("ETHOSU_BUILD_DIR", ROOT / "build"))
sys.path.insert(0, str(ROOT / "python"))
os.environ.setdefault("ETHOSU_SIMULATOR_LIBRARY", str(BUILD / "lib/libEthosUSimulatorC.so"))

import ethosu_mlir  # noqa: E402
from ethosu_mlir.verify import Reference  # noqa: E402

U55 = "--accelerator-config=ethos-u55-128"
U65 = "--accelerator-config=ethos-u65-256"
U85 = "--accelerator-config=ethos-u85-256"
SYSTEMS = {
    "U55": [U55],
    "U55 Smallest": [U55, "--optimise=Smallest"],
    "U65 cache": [U65, "--system-config=Ethos_U65_High_End", "--memory-mode=Dedicated_Sram"],
    "U65 no cache": [U65, "--system-config=Ethos_U65_Embedded", "--memory-mode=Shared_Sram"],
    "U85": [U85, "--system-config=Ethos_U85_SYS_Flash_High", "--memory-mode=Shared_Sram"],
    "U85 Smallest": [U85, "--optimise=Smallest"],
    "U85 cache": [
        U85,
        "--system-config=Ethos_U85_SYS_DRAM_Mid",
        "--memory-mode=Dedicated_Sram_384KB",
    ],
}


@dataclass(frozen=True)
class Outcome:
    verdict: str
    reason: str = ""


def check(model: Path, inferences: int) -> dict[str, Outcome]:
    """The outcome on each system. The original runs only once."""
    reference = functools.cache(lambda: Reference(model, inferences=inferences))
    outcomes = {}
    for system, flags in SYSTEMS.items():
        try:
            report = reference().verify(ethosu_mlir.compile(model, *flags), firmware=True)
            outcomes[system] = (
                Outcome("FAILED", report.failure) if report.failure else Outcome("exact")
            )
        except ethosu_mlir.FirmwareLimitError as error:
            outcomes[system] = Outcome("not run", str(error))
        except ethosu_mlir.InputError as error:
            outcomes[system] = Outcome("FAILED", str(error))
    return outcomes


def list_reasons(results: dict[str, dict[str, Outcome]], verdict: str, title: str) -> None:
    systems_by_reason: dict[tuple[str, str], list[str]] = {}
    for name, outcomes in results.items():
        for system, outcome in outcomes.items():
            if outcome.verdict == verdict:
                systems_by_reason.setdefault((name, outcome.reason), []).append(system)
    if systems_by_reason:
        print(f"\n{title}")
    for (name, reason), systems in systems_by_reason.items():
        where = "" if len(systems) == len(SYSTEMS) else f" ({', '.join(systems)})"
        print(f"  {name}{where}: {' '.join(reason.splitlines())}")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("models", type=Path, nargs="+", help="folders of .tflite files, or files")
    parser.add_argument("--inferences", type=int, default=3, help="for each model (default: 3)")
    parser.add_argument("--jobs", type=int, default=1, help="models to run at once (default: 1)")
    options = parser.parse_args()
    models = [
        model
        for path in options.models
        for model in (sorted(path.glob("*.tflite")) if path.is_dir() else [path])
    ]
    if not models:
        parser.error("there is no .tflite file there")

    width = max(len(model.stem) for model in models)
    print(" " * width, *(f"{system:>13}" for system in SYSTEMS))
    results = {}
    with ProcessPoolExecutor(options.jobs) as pool:
        checked = pool.map(functools.partial(check, inferences=options.inferences), models)
        for model, outcomes in zip(models, checked, strict=True):
            results[model.stem] = outcomes
            verdicts = (f"{outcome.verdict:>13}" for outcome in outcomes.values())
            print(f"{model.stem:{width}}", *verdicts, flush=True)

    list_reasons(results, "not run", "Arm's firmware cannot run these:")
    list_reasons(results, "FAILED", "These failed:")
    counts = Counter(each.verdict for outcomes in results.values() for each in outcomes.values())
    print(f"\n{counts['exact']} exact, {counts['not run']} not run, {counts['FAILED']} failed")
    return 1 if counts["FAILED"] else 0


if __name__ == "__main__":
    sys.exit(main())
