"""Measures how the compiler's CPU time and peak memory grow with the model.

Usage: build/venv/bin/python benchmarks/scaling.py [--operators N] [--weights BYTES] [FLAG ...]

Other flags go to ethosu-compile. Fails if a model that is ten times as large costs more than
fifteen times as much.
"""

import argparse
import math
import sys
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
sys.path[:0] = [str(ROOT / "python"), str(ROOT / "test/e2e")]

from compare import TOOLS, measure, print_row  # noqa: E402

from support.tflite.builder import Graph, Tensor, window  # noqa: E402

GROWTH, ALLOWED = 10, 15
RUNS = 3
IMAGE = [1, 16, 16, 8]
# One quantisation for all, which a concatenation needs.
QUANTISATION = {"scale": 0.05, "zero_point": 0}


def apply(
    g: Graph, name: str, inputs: Sequence[Tensor], depth: int = 0, **options: object
) -> Tensor:
    """Unlike Graph.op, this runs no interpreter, which would take minutes in all."""
    *pixels, own = inputs[0].shape
    y = g.tensor([*pixels, depth or own], **QUANTISATION)
    g.emit(name, inputs, [y], **options)
    return y


def convolve(g: Graph, x: Tensor, kernel: int = 3, depth: int = 0) -> Tensor:
    depth = depth or x.shape[-1]
    values = g.rng.normal(0, 30, [depth, kernel, kernel, x.shape[-1]]).clip(-127, 127)
    weights = g.constant(values, "int8", 0.002)
    bias = g.constant(g.rng.integers(-99, 99, depth), "int32", x.scale * 0.002)
    return apply(g, "CONV_2D", [x, weights, bias], depth, **window())


def chain(g: Graph, operators: int) -> list[Tensor]:
    x = g.input(IMAGE, **QUANTISATION)
    for _ in range(operators):
        x = convolve(g, x)
    return [x]


def residual(g: Graph, operators: int) -> list[Tensor]:
    """Blocks that widen, narrow and add, each of which can be a cascade."""
    x = g.input(IMAGE, **QUANTISATION)
    for _ in range(operators // 3):
        x = apply(g, "ADD", [x, convolve(g, convolve(g, x, depth=32), depth=IMAGE[-1])])
    return [x]


def fan(g: Graph, operators: int) -> list[Tensor]:
    """Branches of two convolutions, from one input to one concatenation."""
    x = g.input(IMAGE, **QUANTISATION)
    ends = [convolve(g, convolve(g, x)) for _ in range(operators // 2)]
    return [apply(g, "CONCATENATION", ends, IMAGE[-1] * len(ends), axis=3)]


def parallel(g: Graph, operators: int) -> list[Tensor]:
    """Each operator has an input and an output of the model to itself."""
    return [convolve(g, g.input(IMAGE, **QUANTISATION)) for _ in range(operators)]


def nested(g: Graph, operators: int) -> list[Tensor]:
    """Skip connections inside one another, so that half of all tensors are alive at once."""
    skips = [g.input(IMAGE, **QUANTISATION)]
    for _ in range(operators // 2):
        skips.append(convolve(g, skips[-1]))
    x = skips.pop()
    for skip in reversed(skips):
        x = apply(g, "ADD", [x, skip])
    return [x]


def mixed(g: Graph, operators: int) -> list[Tensor]:
    """Every other operator stays on the CPU."""
    x = g.input(IMAGE, **QUANTISATION)
    for _ in range(operators // 2):
        x = apply(g, "OnTheHost", [convolve(g, x)])
    return [x]


def heavy(g: Graph, weights: int) -> list[Tensor]:
    """Four square layers, which share that many bytes of weights."""
    x = g.input([1, 4, 4, math.isqrt(weights // 4)], **QUANTISATION)
    for _ in range(4):
        x = convolve(g, x, kernel=1)
    return [x]


def classifier(g: Graph, weights: int) -> list[Tensor]:
    """One layer, which grows only in its output channels."""
    return [convolve(g, g.input([1, 1, 1, 512], **QUANTISATION), kernel=1, depth=weights // 512)]


Build = Callable[[Graph, int], list[Tensor]]


def cost(build: Build, size: int, flags: Sequence[str]) -> tuple[float, int]:
    g = Graph()
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "model.tflite")
        path.write_bytes(g.build(*build(g, size)))
        command = [TOOLS / "ethosu-compile", path, "-o", Path(folder, "out.tflite"), *flags]
        return min(measure(command) for _ in range(RUNS))


def scales(build: Build, size: int, flags: Sequence[str]) -> bool:
    time, memory = cost(build, size, flags)
    more_time, more_memory = cost(build, GROWTH * size, flags)
    print_row(
        *(build.__name__, f"{size:,}", time, more_time, f"{more_time / time:.1f}"),
        *(memory >> 10, more_memory >> 10, f"{more_memory / memory:.1f}"),
    )
    return more_time <= ALLOWED * time and more_memory <= ALLOWED * memory


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0], allow_abbrev=False)
    parser.add_argument("--operators", type=int, default=1000, help="in the smaller models")
    parser.add_argument("--weights", type=int, default=3_000_000, help="in the smaller models")
    arguments, flags = parser.parse_known_args()
    graphs = chain, residual, fan, parallel, nested, mixed
    cases = [(build, arguments.operators) for build in graphs]
    cases += [(build, arguments.weights) for build in (heavy, classifier)]
    print_row("Model", "Size", "Seconds", "At 10x", "Ratio", "MiB", "At 10x", "Ratio")
    print_row(*["---"] * 8)
    if failures := [build.__name__ for build, size in cases if not scales(build, size, flags)]:
        sys.exit(f"a cost grew more than {ALLOWED} times for: {', '.join(failures)}")


if __name__ == "__main__":
    main()
