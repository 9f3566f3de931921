"""Looks for steps in the estimated cycles, where a shape crosses from one form to another.

Usage: build/venv/bin/python benchmarks/steps.py [SWEEP ...]

Each sweep grows one size of one operator by the least that it can, at sizes where another form
may take over. Fails if the cycles for each element change by more than 1.5 times.
"""

import argparse
import json
import math
import subprocess
import sys
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
sys.path[:0] = [str(ROOT / "python"), str(ROOT / "test/e2e")]

from compare import TOOLS, print_row  # noqa: E402
from scaling import QUANTISATION, convolve  # noqa: E402

from support.tflite.builder import Graph, Tensor, window  # noqa: E402

ALLOWED = 1.5
# With a limit, the compiler takes the fastest plan, and trades no cycles for SRAM.
ROOM = "--arena-cache-size=4000000"
SYSTEMS = {
    "U55-32": ["--accelerator-config=ethos-u55-32", ROOM],
    "U55-128": ["--accelerator-config=ethos-u55-128", ROOM],
    "U65-256": [
        "--accelerator-config=ethos-u65-256",
        "--system-config=Ethos_U65_High_End",
        "--memory-mode=Dedicated_Sram",
    ],
}

Build = Callable[[Graph, int], Tensor]
SWEEPS: dict[str, tuple[Build, Sequence[int]]] = {}


def sweep(*sizes: int) -> Callable[[Build], Build]:
    """Each of `sizes` is compared with the next integer."""

    def register(build: Build) -> Build:
        SWEEPS[build.__name__] = build, sizes
        return build

    return register


def source(g: Graph, *shape: int) -> Tensor:
    return g.input(shape, **QUANTISATION)


def apply(
    g: Graph, name: str, inputs: Sequence[Tensor], shape: Sequence[int], **options: object
) -> Tensor:
    result = g.tensor(shape, **QUANTISATION)
    g.emit(name, inputs, [result], **options)
    return result


def transpose(g: Graph, x: Tensor, *order: int) -> Tensor:
    return apply(g, "TRANSPOSE", [x, g.constant(order)], [x.shape[axis] for axis in order])


def shuffle(g: Graph, pixels: int, half: int) -> Tensor:
    mixed = transpose(g, source(g, 1, pixels, 1, 2, half), 0, 1, 2, 4, 3)
    shape = [1, pixels, 1, 2 * half]
    return apply(g, "RESHAPE", [mixed, g.constant(shape)], shape)


def pool(g: Graph, x: Tensor, kernel: int, stride: int) -> Tensor:
    sizes = [(size - kernel) // stride + 1 for size in x.shape[1:3]]
    options = window(stride, padding="VALID", filter_height=kernel, filter_width=kernel)
    return apply(g, "MAX_POOL_2D", [x], [1, *sizes, x.shape[3]], **options)


def resize(g: Graph, kind: str, x: Tensor, size: Sequence[int]) -> Tensor:
    return apply(g, f"RESIZE_{kind}", [x, g.constant(size)], [1, *size, x.shape[3]])


@sweep(64, 256, 1024, 2048, 4096)
def transpose_rows(g: Graph, n: int) -> Tensor:
    return transpose(g, source(g, n, 64), 1, 0)


@sweep(7, 15, 31, 63, 127)
def transpose_columns(g: Graph, n: int) -> Tensor:
    return transpose(g, source(g, 256, n), 1, 0)


@sweep(16, 32, 64, 128)
def transpose_batches(g: Graph, n: int) -> Tensor:
    return transpose(g, source(g, n, 32, 64), 0, 2, 1)


@sweep(7, 15, 31, 63)
def shuffle_pixels(g: Graph, n: int) -> Tensor:
    return shuffle(g, n, 24)


@sweep(256, 512)
def shuffle_depth(g: Graph, n: int) -> Tensor:
    return shuffle(g, 196, n)


@sweep(7, 15, 31)
def shuffle_then_convolve(g: Graph, n: int) -> Tensor:
    return convolve(g, shuffle(g, n, 24), kernel=1)


@sweep(15, 63, 255, 511)
def multiply_channels(g: Graph, n: int) -> Tensor:
    x = source(g, 1, 1, n, 32)
    return apply(g, "MUL", [x, g.random_constant([32], scale=0.01, zero_point=0)], x.shape)


@sweep(4, 8, 16, 32)
def broadcast_alternate_axes(g: Graph, n: int) -> Tensor:
    x = source(g, n, 40, 40, 16)
    return apply(g, "ADD", [x, source(g, 1, 40, 1, 16)], x.shape)


@sweep(4, 8, 16, 64)
def pool_outputs(g: Graph, n: int) -> Tensor:
    return pool(g, source(g, 1, 5, 5 * n, 32), kernel=5, stride=5)


@sweep(7, 11, 15, 19, 24)
def pool_kernel(g: Graph, n: int) -> Tensor:
    return pool(g, source(g, 1, 64, 64, 16), kernel=n, stride=4)


@sweep(8, 16, 32, 64, 128)
def resize_nearest(g: Graph, n: int) -> Tensor:
    return resize(g, "NEAREST_NEIGHBOR", source(g, 1, 4, 4, n), [20, 20])


@sweep(15, 16, 32, 64)
def resize_doubled(g: Graph, n: int) -> Tensor:
    return resize(g, "BILINEAR", source(g, 1, n, 8, 16), [2 * n, 16])


@sweep(4, 5, 8, 16, 32)
def resize_bilinear(g: Graph, n: int) -> Tensor:
    return resize(g, "BILINEAR", source(g, 1, 4, 4, n), [32, 32])


@sweep(8, 16, 64, 256)
def pad_rows(g: Graph, n: int) -> Tensor:
    x = source(g, 1, 1, 16, 2)
    return apply(g, "PAD", [x, g.constant([[0, 0], [0, n], [0, 0], [0, 0]])], [1, n + 1, 16, 2])


@sweep(15, 63, 255)
def softmax_rows(g: Graph, n: int) -> Tensor:
    result = g.tensor([n, 64], scale=1 / 256, zero_point=-128)
    g.emit("SOFTMAX", [source(g, n, 64)], [result], beta=1.0)
    return result


@sweep(63, 64, 66, 128)
def reduce_rows(g: Graph, n: int) -> Tensor:
    x = source(g, n, 3, 1, 16)
    return apply(g, "REDUCE_MAX", [x, g.constant([1])], [n, 1, 16])


@sweep(15, 16, 31)
def resize_then_argmax(g: Graph, n: int) -> Tensor:
    scores = resize(g, "BILINEAR", source(g, 1, n, 16, 16), [4 * n, 64])
    classes = g.tensor([1, 4 * n, 64], "int32")
    g.emit("ARG_MAX", [scores, g.constant(3)], [classes], output_type=2)
    return classes


@sweep(15, 16, 32, 64)
def matmul_rows(g: Graph, n: int) -> Tensor:
    return apply(g, "BATCH_MATMUL", [source(g, 1, n, 32), source(g, 1, 32, 32)], [1, n, 32])


@sweep(31, 63, 127)
def lone_table(g: Graph, n: int) -> Tensor:
    return apply(g, "ABS", [source(g, 1, n, 1, 16)], [1, n, 1, 16])


def get_cycles_per_element(build: Build, size: int, flags: Sequence[str]) -> float:
    g = Graph()
    result = build(g, size)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "model.tflite")
        path.write_bytes(g.build(result))
        command = [TOOLS / "ethosu-compile", path, "--json", "-o", Path(folder, "out.tflite")]
        run = subprocess.run([*command, *flags], check=True, capture_output=True)
    report = json.loads(run.stdout)
    if any(operator["runs_on"] != "NPU" for operator in report["operators"]):
        sys.exit(f"{build.__name__} is not wholly on the NPU at size {size}")
    return float(report["estimate"]["cycles"] / math.prod(result.shape))


def find_step(build: Build, sizes: Sequence[int], flags: Sequence[str]) -> tuple[float, int]:
    """The largest step, up or down, and the size after which it comes."""
    steps = []
    for size in sizes:
        pair = [get_cycles_per_element(build, n, flags) for n in (size, size + 1)]
        steps.append((max(pair) / min(pair), size))
    return max(steps)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("sweeps", nargs="*", default=SWEEPS, help=", ".join(SWEEPS))
    names = parser.parse_args().sweeps
    if unknown := set(names) - set(SWEEPS):
        parser.error(f"no such sweep: {', '.join(sorted(unknown))}")
    print_row("Sweep", *SYSTEMS)
    print_row(*["---"] * (1 + len(SYSTEMS)))
    failures = []
    for name in names:
        steps = [find_step(*SWEEPS[name], flags) for flags in SYSTEMS.values()]
        print_row(name, *(f"{step:.2f} after {size}" for step, size in steps))
        if max(steps)[0] > ALLOWED:
            failures.append(name)
    if failures:
        sys.exit(f"a step of more than {ALLOWED} in: {', '.join(failures)}")


if __name__ == "__main__":
    main()
