"""Prints the least arena of each model, as it is and with the flags that shrink it.

Usage: build/venv/bin/python benchmarks/sram.py MODELS [--accelerator-config NAME ...]

Each figure is over the arena of Vela's --optimise Size, and each of our files is verified.
"""

import statistics
import sys
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

from compare import Bench, Output, parse_arguments, place_alike, print_row

import ethosu_mlir
from ethosu_mlir.errors import InputError

SMALLEST = ("--optimise", "Smallest")
STRIPS = ([], ["--stream-input"], ["--stream-output"], ["--stream-input", "--stream-output"])


def compile_all(bench: Bench, model: Path) -> Iterator[tuple[int, Sequence[str], bytes]]:
    """The arena, the flags and the file for each choice of edges that the model can have."""
    system = ["--accelerator-config", bench.accelerator, *bench.system, *SMALLEST]
    edges = ethosu_mlir.compile(model, *system).report
    has_floats = any(edge["type"] == "float32" for edge in edges["inputs"] + edges["outputs"])
    for types in ([], ["--io-type=int8"])[: 1 + has_floats]:
        for strips in STRIPS:
            try:
                compiled = ethosu_mlir.compile(model, *system, *types, *strips)
            except InputError:
                continue
            yield compiled.report["memory"]["arena_bytes"], [*types, *strips], bytes(compiled)


def measure(bench: Bench, model: Path) -> tuple[list[float], str]:
    def smallest(_: Output, *flags: str) -> Output:
        return bench.ours(model, *SMALLEST, *flags)

    goal = ("--optimise", "Size")
    theirs = bench.vela(model, *goal)
    alike, theirs_alike = place_alike(bench, model, theirs, goal, smallest)
    least, flags, compiled = min(compile_all(bench, model), key=lambda each: each[0])
    if (report := ethosu_mlir.verify(model, compiled, inferences=2)).failure:
        sys.exit(f"{model.name} is not exact:\n{report}")
    ratios = [smallest(theirs).sram / theirs.sram, alike.sram / theirs_alike.sram]
    return [*ratios, least / theirs.sram], " ".join(f"`{flag}`" for flag in flags)


def main() -> None:
    arguments, system, models = parse_arguments(__doc__)
    print_row("Model", "As it is", "Same CPU operators", "Integer edges and strips", "By")
    print_row(*["---"] * 5)
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(arguments.accelerator_config, system, Path(folder))
        for model in models:
            ratios, flags = measure(bench, model)
            print_row(model.stem, *ratios, flags)
            rows.append(ratios)
    columns = list(zip(*rows, strict=True))
    print_row("**Geometric mean**", *(f"{statistics.geometric_mean(c):.3f}" for c in columns), "")
    print_row("**Worst**", *map(max, columns), "")


if __name__ == "__main__":
    main()
