"""The SRAM, estimated cycles and flash of the public models, which no change may worsen.

All three are deterministic. To accept new figures, scripts/figures.sh rewrites figures.csv.
"""

import csv
import json
import tempfile
from pathlib import Path

from support.environment import run_tool, shared_model, shared_names

TABLE = Path(__file__).with_suffix(".csv")
FIGURES = ("sram_bytes", "cycles", "flash_bytes")

_U55 = (
    "--accelerator-config=ethos-u55-128",
    "--system-config=Ethos_U55_High_End_Embedded",
    "--memory-mode=Shared_Sram",
)
_U65 = (
    "--accelerator-config=ethos-u65-256",
    "--system-config=Ethos_U65_High_End",
    "--memory-mode=Dedicated_Sram",
)
_U85 = (
    "--accelerator-config=ethos-u85-256",
    "--system-config=Ethos_U85_SYS_Flash_High",
    "--memory-mode=Shared_Sram",
)
_U85_DRAM = (
    "--accelerator-config=ethos-u85-256",
    "--system-config=Ethos_U85_SYS_DRAM_Mid",
    "--memory-mode=Dedicated_Sram_384KB",
)
SETUPS = {
    "u55": _U55,
    "u55-smallest": (*_U55, "--optimise=Smallest"),
    "u65": _U65,
    "u85": _U85,
    "u85-smallest": (*_U85, "--optimise=Smallest"),
    "u85-dram": _U85_DRAM,
}


def measure(model, setup):
    with tempfile.TemporaryDirectory() as folder:
        flags = [*SETUPS[setup], "--json", "-o", Path(folder, "out.tflite")]
        report = json.loads(run_tool("ethosu-compile", shared_model(model), *flags))
    memory = report["memory"]
    flash = memory["constant_bytes"] + memory["command_bytes"]
    values = (memory["sram_bytes"], report["estimate"]["cycles"], flash)
    return dict(zip(FIGURES, values, strict=True))


def read_table():
    """The figures by model and setup."""
    with TABLE.open(newline="") as file:
        return {
            (row["model"], row["setup"]): {name: int(row[name]) for name in FIGURES}
            for row in csv.DictReader(file)
        }


def write_table():
    rows = [
        {"model": model, "setup": setup, **measure(model, setup)}
        for model in shared_names("models")
        for setup in SETUPS
    ]
    with TABLE.open("w", newline="") as file:
        writer = csv.DictWriter(file, rows[0], lineterminator="\n")
        writer.writeheader()
        writer.writerows(rows)


if __name__ == "__main__":
    write_table()
