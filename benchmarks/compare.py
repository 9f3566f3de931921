"""Compiles a folder of models with ethosu-compile and with Vela, and prints the ratios.

Usage: build/venv/bin/python benchmarks/compare.py MODELS [--accelerator-config NAME ...]

Every figure is read from the output files, by the same tool for both compilers.
"""

import argparse
import os
import re
import statistics
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
TOOLS = Path(os.environ.get("ETHOSU_BUILD_DIR", ROOT / "build")) / "bin"
sys.path.insert(0, str(ROOT / "python"))
os.environ.setdefault("ETHOSU_SIMULATOR_LIBRARY", str(TOOLS.parent / "lib/libEthosUSimulatorC.so"))

from ethosu_mlir.verify import Reference  # noqa: E402
from ethosu_mlir.verify.tflite.model import NPU_OPERATOR, Model  # noqa: E402

COLUMNS = {
    "Arena": "arena, both at their default goal",
    "Speed": "cycles of those two plans",
    "Smallest": "arena with --optimise Smallest, over that of Vela's --optimise Size",
    "Size": "arena with --optimise Size, over the same",
    "Tight": "cycles within the arena of Vela's --optimise Size, over that plan's",
    "Cycles": "cycles within the arena of Vela's default goal, over that plan's",
    "Flash": "constants and commands of the last two plans",
    "Time": "CPU seconds of the whole process, both at their default goal",
    "Memory": "peak resident memory of the same two runs",
}


def measure(command: Sequence[object]) -> tuple[float, int]:
    """Runs `command`, and returns its CPU seconds and its peak resident KiB."""
    words = [*map(str, command)]
    # A child inherits our peak memory, unless a small process stands between.
    timed = subprocess.run(
        ["/usr/bin/time", "-f", "%M", "bash", "-c", 'time "$@"', "bash", *words],
        env={**os.environ, "TIMEFORMAT": "%3U %3S"},
        capture_output=True,
        text=True,
        check=False,
    )
    if timed.returncode:
        sys.exit(f"{' '.join(words)} failed:\n{timed.stderr}")
    user, system, peak = timed.stderr.split()[-3:]
    return float(user) + float(system), int(peak)


@dataclass(frozen=True)
class Output:
    """A compiled model, and what it took to make."""

    data: bytes
    seconds: float
    peak_memory: int
    bench: "Bench"

    def _size(self, label: str) -> int:
        return self.bench.inspect(self.data, label, "--info")

    @property
    def sram(self) -> int:
        return self._size("Fast memory" if self.bench.has_cache else "Arena")

    @property
    def flash(self) -> int:
        return self._size("Constants") + self._size("Commands")

    @property
    def cycles(self) -> int:
        return self.bench.inspect(self.data, "estimated cycles:", "--profile", *self.bench.system)

    @property
    def cpu_operators(self) -> list[str]:
        return sorted(op.name for op in Model(self.data).operators() if op.name != NPU_OPERATOR)


@dataclass(frozen=True)
class Bench:
    """Runs either compiler for one system."""

    accelerator: str
    system: Sequence[str]
    folder: Path
    # Several comparisons need the same run.
    outputs: dict[tuple[object, ...], Output] = field(default_factory=dict)

    @property
    def has_cache(self) -> bool:
        return any(word.startswith("Dedicated") for word in self.system)

    def ours(self, model: Path, *flags: str) -> Output:
        output = self.folder / "ours.tflite"
        return self._run([TOOLS / "ethosu-compile", model, "-o", output, *flags], output)

    def vela(self, model: Path, *flags: str) -> Output:
        command = [sys.executable, "-m", "ethosu.vela", model, "--config", "Arm/vela.ini"]
        output = self.folder / f"{model.stem}_vela.tflite"
        return self._run([*command, "--output-dir", self.folder, *flags], output)

    def _run(self, command: Sequence[object], output: Path) -> Output:
        command = (*command, "--accelerator-config", self.accelerator, *self.system)
        if command not in self.outputs:
            seconds, peak = measure(command)
            self.outputs[command] = Output(output.read_bytes(), seconds, peak, self)
        return self.outputs[command]

    def inspect(self, compiled: bytes, label: str, *flags: str) -> int:
        """The last figure that ethosu-run prints after `label`."""
        path = self.folder / "inspected.tflite"
        path.write_bytes(compiled)
        text = subprocess.check_output([TOOLS / "ethosu-run", *flags, path], text=True)
        return int(re.findall(rf"^{label} +(\d+)", text, re.MULTILINE)[-1])


def within(bench: Bench, model: Path, sram: int, *flags: str) -> Output:
    """Our fastest plan in `sram`, or our smallest if none fits."""
    smallest = bench.ours(model, "--optimise", "Smallest", *flags)
    return bench.ours(model, "--arena-cache-size", str(max(sram, smallest.sram)), *flags)


def place_alike(
    bench: Bench, model: Path, theirs: Output, goal: Sequence[str], rival: Callable[..., Output]
) -> tuple[Output, Output]:
    """Our `rival` of a plan of Vela's, and that plan, with the same operators on the CPU."""
    ours = rival(theirs)
    ignored: set[str] = set()
    # One kind on the CPU can keep another there, as CALL_ONCE does the variables.
    while ours.cpu_operators != theirs.cpu_operators:
        kinds = {kind for kind in (*ours.cpu_operators, *theirs.cpu_operators) if kind.isupper()}
        if kinds <= ignored:
            break
        ignored |= kinds
        ignore = ["--ignore-ops", ",".join(sorted(ignored))]
        theirs = bench.vela(model, *goal, *ignore)
        ours = rival(theirs, *ignore)
    if ours.cpu_operators != theirs.cpu_operators:
        left = f"{len(ours.cpu_operators)} operators on the CPU, Vela {len(theirs.cpu_operators)}"
        print(f"{model.stem}: despite --ignore-ops we leave {left}", file=sys.stderr)
    return ours, theirs


def compare(bench: Bench, model: Path) -> tuple[list[float], str]:
    """The ratios of COLUMNS, and both compilers' numbers of CPU operators."""
    least = ("--optimise", "Size")
    vela_small, vela_fast = bench.vela(model, *least), bench.vela(model)
    default = bench.ours(model)
    smallest, small = bench.ours(model, "--optimise", "Smallest"), bench.ours(model, *least)

    def in_their_sram(theirs: Output, *flags: str) -> Output:
        return within(bench, model, theirs.sram, *flags)

    def by_default(_: Output, *flags: str) -> Output:
        return bench.ours(model, *flags)

    tight, vela_tight = place_alike(bench, model, vela_small, least, in_their_sram)
    fast, vela_alike = place_alike(bench, model, vela_fast, (), in_their_sram)
    alike, _ = place_alike(bench, model, vela_fast, (), by_default)

    reference = Reference(model.read_bytes(), inferences=2)
    for data in {output.data for output in (default, smallest, small, tight, fast)}:
        if (report := reference.verify(data)).failure:
            sys.exit(f"{model.name} is not exact:\n{report}")
    ratios = [
        # A cache may be empty, and a geometric mean cannot take that.
        max(default.sram, 16) / max(vela_fast.sram, 16),
        alike.cycles / vela_alike.cycles,
        max(smallest.sram, 16) / max(vela_small.sram, 16),
        max(small.sram, 16) / max(vela_small.sram, 16),
        tight.cycles / vela_tight.cycles,
        fast.cycles / vela_alike.cycles,
        fast.flash / vela_alike.flash,
        default.seconds / vela_fast.seconds,
        default.peak_memory / vela_fast.peak_memory,
    ]
    return ratios, f"{len(default.cpu_operators)} / {len(vela_fast.cpu_operators)}"


def print_placement(bench: Bench, models: Sequence[Path]) -> None:
    print_row("Model", "Our CPU operators", "Vela's")
    print_row(*["---"] * 3)
    whole = [0, 0]
    for model in models:
        left = [bench.ours(model).cpu_operators, bench.vela(model).cpu_operators]
        whole = [count + (not names) for count, names in zip(whole, left, strict=True)]
        counts = [Counter(names).items() for names in left]
        print_row(model.stem, *(", ".join(f"{k} x{n}" for k, n in own) for own in counts))
    print_row("**Wholly on the NPU**", *whole)


def print_ratios(bench: Bench, models: Sequence[Path]) -> None:
    print(*(f"- {name}: {meaning}" for name, meaning in COLUMNS.items()), "", sep="\n")
    print_row("Model", *COLUMNS, "CPU operators, ours / Vela's")
    print_row(*["---"] * (len(COLUMNS) + 2))
    rows = []
    for model in models:
        ratios, placement = compare(bench, model)
        print_row(model.stem, *ratios, placement)
        rows.append(ratios)
    columns = list(zip(*rows, strict=True))
    print_row("**Geometric mean**", *map(statistics.geometric_mean, columns), "")
    print_row("**Worst**", *map(max, columns), "")


def print_row(*cells: object) -> None:
    print("|", " | ".join(f"{x:.2f}" if isinstance(x, float) else str(x) for x in cells), "|")
    sys.stdout.flush()


def parse_arguments(
    description: str, **switches: str
) -> tuple[argparse.Namespace, list[str], list[Path]]:
    """Also gives the flags of the system, and the models. Each of `switches` has its help."""
    parser = argparse.ArgumentParser(description=description.splitlines()[0])
    parser.add_argument("models", type=Path, nargs="+", help=".tflite files, or folders of them")
    parser.add_argument("--accelerator-config", default="ethos-u55-128")
    parser.add_argument("--system-config", default="Ethos_U55_High_End_Embedded")
    parser.add_argument("--memory-mode", default="Shared_Sram")
    for name, text in switches.items():
        parser.add_argument(f"--{name}", action="store_true", help=text)
    arguments = parser.parse_args()
    system = ["--system-config", arguments.system_config, "--memory-mode", arguments.memory_mode]
    models = [
        model
        for path in arguments.models
        for model in (sorted(path.glob("*.tflite")) if path.is_dir() else [path])
    ]
    return arguments, system, models


def main() -> None:
    arguments, system, models = parse_arguments(__doc__, placement="only list the CPU operators")
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(arguments.accelerator_config, system, Path(folder))
        (print_placement if arguments.placement else print_ratios)(bench, models)


if __name__ == "__main__":
    main()
