"""Compares the Ethos-U85's cycle model with the counters of Arm's FVP. Fails beyond 15%.

Usage: build/venv/bin/python benchmarks/u85_cycles.py COUNTERS MODELS --vela DIR [--cache DIR]

COUNTERS is a table of published measurements, and MODELS the folder of their networks. They were
compiled by Vela 5.0.0: `pip install --no-deps --target DIR ethos-u-vela==5.0.0`.
"""

import argparse
import csv
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
TOOLS = Path(os.environ.get("ETHOSU_BUILD_DIR", ROOT / "build")) / "bin"
SYSTEMS = Path(__file__).with_name("u85_boards.ini")

# The file of each network in the table.
MODELS = {
    "rnnoise_INT8 (ML-zoo)": "rnnoise",
    "kws_micronet_m (ML-zoo)": "kws_micronet_m",
    "yolo-fastest_192_face_v4 (emza)": "yolo_fastest_face",
}
COUNTERS = ("npu_active_cycles", "axi0_read_beats", "axi0_write_beats", "axi1_read_beats")
TOLERANCE = 0.15


def compile_as_the_kit(model: Path, macs: int, vela: Path, cache: Path) -> Path:
    output = cache / str(macs) / f"{model.stem}_vela.tflite"
    if not output.exists():
        system = {512: "Kit_Mid_512", 1024: "Kit_Mid_1024", 2048: "Kit_High"}.get(macs, "Kit_Low")
        command = [sys.executable, "-m", "ethosu.vela", model, "--output-dir", output.parent]
        command += ["--accelerator-config", f"ethos-u85-{macs}", "--config", SYSTEMS]
        command += ["--system-config", system, "--memory-mode", "Kit_Dedicated_Sram"]
        environment = os.environ | {"PYTHONPATH": str(vela)}
        subprocess.run(command, check=True, capture_output=True, env=environment)
    return output


def estimate(compiled: Path, macs: int) -> list[int]:
    """In the order of COUNTERS."""
    command = [TOOLS / "ethosu-run", "--profile", compiled, "--config", SYSTEMS]
    command += ["--system-config", "Fvp_Low" if macs <= 256 else "Fvp_Mid"]
    command += ["--memory-mode", "Kit_Dedicated_Sram"]
    text = subprocess.run(command, check=True, capture_output=True, text=True).stdout
    return [int(number) for number in re.findall(r"(?<=cycles: )\d+|\d+(?= beats)", text)[:4]]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("counters", type=Path)
    parser.add_argument("models", type=Path)
    parser.add_argument("--vela", type=Path, required=True, help="where Vela 5.0.0 is installed")
    parser.add_argument("--cache", type=Path, help="keeps Vela's outputs between runs")
    arguments = parser.parse_args()
    with arguments.counters.open() as file:
        rows = list(csv.DictReader(file, delimiter="\t"))

    print("estimate over measurement: cycles, SRAM reads, SRAM writes, external reads")
    errors = []
    with tempfile.TemporaryDirectory() as scratch:
        for row in rows:
            if row["use"] != "A" or "U85" not in row["npu"] or row["model"] not in MODELS:
                continue
            name, macs = MODELS[row["model"]], int(row["npu"].removeprefix("U85-"))
            model, cache = arguments.models / f"{name}.tflite", arguments.cache or Path(scratch)
            figures = estimate(compile_as_the_kit(model, macs, arguments.vela, cache), macs)
            ratios = [figure / int(row[key]) for figure, key in zip(figures, COUNTERS, strict=True)]
            print(f"{name:<18}{macs:>5}", *(f"{ratio:6.3f}" for ratio in ratios), flush=True)
            errors.append(abs(ratios[0] - 1))
    print(f"mean error {sum(errors) / len(errors):.1%}, largest {max(errors):.1%}")
    return max(errors) > TOLERANCE


if __name__ == "__main__":
    sys.exit(main())
