"""Compares the Ethos-U85's cycle model with the counters of Arm's FVP and FPGA.

Usage: build/venv/bin/python benchmarks/u85_cycles.py COUNTERS MODELS --vela DIR [--cache DIR]

COUNTERS is a table of published measurements, and MODELS the folder of their networks. They were
compiled by Vela 5.0.0: `pip install --no-deps --target DIR ethos-u-vela==5.0.0`.
Fails if one of the runs that the model was fitted to is off by more than 15%.
"""

import argparse
import csv
import os
import re
import subprocess
import sys
import tempfile
from collections import defaultdict
from collections.abc import Iterator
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


def estimate(compiled: Path, macs: int, read_latency: int | None = None) -> list[int]:
    """In the order of COUNTERS. A `read_latency` replaces that of the kit's timing adapter."""
    system = "Fvp_Low" if macs <= 256 else "Fvp_Mid"
    command = [TOOLS / "ethosu-run", "--profile", compiled, "--config", SYSTEMS]
    command += ["--system-config", system, "--memory-mode", "Kit_Dedicated_Sram"]
    if read_latency is not None:
        change = compiled.with_name("latency.ini")
        latencies = f"Dram_read_latency={read_latency * 5 // 4}\nDram_write_latency=312"
        change.write_text(f"[System_Config.{system}]\n{latencies}\n")
        command += ["--config", change]
    text = subprocess.run(command, check=True, capture_output=True, text=True).stdout
    return [int(number) for number in re.findall(r"(?<=cycles: )\d+|\d+(?= beats)", text)[:4]]


def compare(row: dict[str, str], compiled: Path, macs: int) -> Iterator[tuple[str, list[float]]]:
    """For each run that the row reports, its conditions and our figures over the measured ones."""
    for latency, cycles in re.findall(r"(\d+): (\d{4,})", row["notes"]):
        yield f"latency {latency}", [estimate(compiled, macs, int(latency))[0] / int(cycles)]
    if row["npu_active_cycles"]:
        pairs = zip(estimate(compiled, macs), COUNTERS, strict=True)
        platform = "FPGA" if "FPGA" in row["platform"] else "FVP"
        yield platform, [figure / int(row[key]) for figure, key in pairs if row[key]]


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
    errors = defaultdict(list)
    with tempfile.TemporaryDirectory() as scratch:
        for row in rows:
            if row["use"] == "C" or "U85" not in row["npu"] or row["model"] not in MODELS:
                continue
            name, macs = MODELS[row["model"]], int(row["npu"].removeprefix("U85-"))
            model, cache = arguments.models / f"{name}.tflite", arguments.cache or Path(scratch)
            compiled = compile_as_the_kit(model, macs, arguments.vela, cache)
            for run, ratios in compare(row, compiled, macs):
                print(f"{name:<18}{macs:>5}  {run:<13}", *(f"{ratio:6.3f}" for ratio in ratios))
                errors[run.split()[0]].append(abs(ratios[0] - 1))
    for kind, own in errors.items():
        print(f"{kind}: {len(own)} runs, mean error {sum(own) / len(own):.1%}, most {max(own):.1%}")
    return max(errors["FVP"]) > TOLERANCE


if __name__ == "__main__":
    sys.exit(main())
