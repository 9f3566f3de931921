"""Verifies what Vela makes of a corpus for each Ethos-U85, to test the simulator.

Usage: build/venv/bin/python benchmarks/u85_simulator.py MODELS... [--npu MACS] [--cache DIR]

Each of MODELS is a .tflite file or a folder of them. Fails for any result other than the
reference's bytes, unless VELA_FAULTS lists it; and for a listed fault that does not show.
"""

import argparse
import os
import re
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
sys.path.insert(0, str(ROOT / "python"))
os.environ.setdefault("ETHOSU_SIMULATOR_LIBRARY", str(ROOT / "build/lib/libEthosUSimulatorC.so"))

from ethosu_mlir.verify import Reference  # noqa: E402

MACS = [128, 256, 512, 1024, 2048]
_FLASH = "--config Arm/vela.ini --system-config Ethos_U85_SYS_Flash_High"
# Vela's flags. Its defaults are DRAM with dedicated SRAM, and the goal of performance.
SETTINGS = {
    "default": "",
    "size": f"{_FLASH} --memory-mode Shared_Sram --optimise Size",
    "sram": f"{_FLASH} --memory-mode Sram_Only",
}
# The models that Vela 5.2.0 compiles wrongly: in which settings, and a pattern for what the
# verifier says. docs/internals/u85-simulator.md gives the causes.
VELA_FAULTS = {
    "deepfilternet2_int16": ([*SETTINGS], r"output \d differs .* by at most 1 step"),
    "ssd_mobilenet_v1_uint8": ([*SETTINGS], r"output \d differs"),
    "wakeword_stateful": (["size", "sram"], r"states' were never written"),
}


def compile_with_vela(model: Path, macs: int, setting: str, cache: Path) -> Path | None:
    """Nothing if Vela fails."""
    npu = f"ethos-u85-{macs}"
    folder = cache / npu / setting
    output = folder / f"{model.stem}_vela.tflite"
    if not output.exists():
        command = [sys.executable, "-m", "ethosu.vela", str(model), *SETTINGS[setting].split()]
        command += ["--accelerator-config", npu, "--output-dir", str(folder)]
        subprocess.run(command, capture_output=True, check=False)
    return output if output.exists() else None


def judge(reference: Reference, compiled: Path | None, fault: str | None) -> tuple[str, str]:
    """A verdict, and the details if there are any."""
    if not compiled:
        return "not compiled", ""
    report = reference.verify(compiled)
    if report.failure:
        is_known = fault and re.search(fault, report.failure)
        return "Vela is wrong" if is_known else "UNEXPECTED", report.failure
    if fault:
        return "UNEXPECTED", "the listed fault did not show"
    if not report.npu_operators:
        return "all on the CPU", ""
    return "exact", "; ".join(warning for warning in report.warnings if "no proof" in warning)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("models", type=Path, nargs="+")
    parser.add_argument("--npu", type=int, choices=MACS, action="append", help="default: all")
    parser.add_argument("--setting", choices=SETTINGS, action="append", help="default: all")
    parser.add_argument("--inferences", type=int, default=8, help="default: %(default)s")
    parser.add_argument("--cache", type=Path, help="keeps Vela's outputs between runs")
    arguments = parser.parse_args()
    models = [
        model
        for path in arguments.models
        for model in (sorted(path.glob("*.tflite")) if path.is_dir() else [path])
    ]

    counts: dict[int, Counter[str]] = {macs: Counter() for macs in arguments.npu or MACS}
    with tempfile.TemporaryDirectory() as scratch:
        for model in models:
            reference = Reference(model, inferences=arguments.inferences)
            faulty, pattern = VELA_FAULTS.get(model.stem, ([], None))
            for macs, count in counts.items():
                for setting in arguments.setting or SETTINGS:
                    cache = arguments.cache or Path(scratch)
                    compiled = compile_with_vela(model, macs, setting, cache)
                    fault = pattern if setting in faulty else None
                    verdict, details = judge(reference, compiled, fault)
                    count[verdict] += 1
                    if details or not compiled:
                        print(f"{model.stem} {macs} {setting}: {verdict}: {details}", flush=True)

    for macs, count in counts.items():
        print(f"ethos-u85-{macs}:", ", ".join(f"{n} {verdict}" for verdict, n in count.items()))
    return any(count["UNEXPECTED"] for count in counts.values())


if __name__ == "__main__":
    sys.exit(main())
