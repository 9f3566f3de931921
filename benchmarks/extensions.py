"""Prints what --no-extensions costs each model, over the same goal with extensions.

Usage: build/venv/bin/python benchmarks/extensions.py MODELS [--accelerator-config NAME ...]

Each file without extensions is verified.
"""

import statistics
import sys

from compare import parse_arguments, print_row

import ethosu_mlir


def count_on_cpu(compiled: ethosu_mlir.Compilation) -> int:
    return sum(op["runs_on"] == "CPU" for op in compiled.report["operators"])


def main() -> None:
    arguments, system, models = parse_arguments(__doc__)
    system += ["--accelerator-config", arguments.accelerator_config]
    print_row("Model", "Default SRAM", "Default cycles", "Least SRAM", "More CPU operators")
    print_row(*["---"] * 5)
    rows = []
    for model in models:
        usual, plain, least, least_plain = (
            ethosu_mlir.compile(model, *system, optimise=goal, no_extensions=has_none)
            for goal in ("Performance", "Smallest")
            for has_none in (False, True)
        )
        if (report := ethosu_mlir.verify(model, plain, inferences=2)).failure:
            sys.exit(f"{model.name} is not exact:\n{report}")
        ratios = [
            plain.report["memory"]["arena_bytes"] / usual.report["memory"]["arena_bytes"],
            plain.report["estimate"]["cycles"] / usual.report["estimate"]["cycles"],
            least_plain.report["memory"]["arena_bytes"] / least.report["memory"]["arena_bytes"],
        ]
        print_row(model.stem, *ratios, count_on_cpu(plain) - count_on_cpu(usual))
        rows.append(ratios)
    columns = list(zip(*rows, strict=True))
    print_row("**Geometric mean**", *map(statistics.geometric_mean, columns), "")
    print_row("**Worst**", *map(max, columns), "")


if __name__ == "__main__":
    main()
