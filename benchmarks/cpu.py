"""Counts the instructions of CPU operators in Arm's firmware, beside the compiler's estimates.

Usage: build/venv/bin/python benchmarks/cpu.py [KIND...] [--jobs N]

Each operator runs alone, at two sizes, one instruction at a time. The exit status is 1 if an
estimate is off by more than a factor of two.
"""

import argparse
import contextlib
import io
import os
import sys
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np

ROOT = Path(__file__).resolve().parents[1]
BUILD = Path(os.environ.get("ETHOSU_BUILD_DIR", ROOT / "build"))
sys.path[:0] = [str(ROOT / "python"), str(ROOT / "test/e2e")]
os.environ.setdefault("ETHOSU_SIMULATOR_LIBRARY", str(BUILD / "lib/libEthosUSimulatorC.so"))

import ethosu_mlir  # noqa: E402
from ethosu_mlir.verify.board.runner import Board  # noqa: E402
from ethosu_mlir.verify.board.tflite import fit_device  # noqa: E402
from ethosu_mlir.verify.tflite.model import Model  # noqa: E402
from ethosu_mlir.verify.tflite.networks import read_compiled  # noqa: E402
from support.tflite.builder import Graph  # noqa: E402

INVOKE = "_ZN6tflite16MicroInterpreter6InvokeEv"
SHAPES = ([1, 1, 2, 4], [1, 1, 3, 8])
# CMSIS-NN's kernels need more work to show their speed.
VECTOR_SHAPES = ([1, 2, 2, 16], [1, 4, 4, 32])
VECTOR_KINDS = ("CONV_2D", "DEPTHWISE_CONV_2D", "FULLY_CONNECTED", "MAX_POOL_2D", "MAXIMUM")
TIMEOUT_SECONDS = 600
WORST_RATIO = 2
# Adds an operator that reads a tensor, and returns its result.
Layer = Callable[[Any, Any], Any]


def plain(kind: str, *rest: object, **options: object) -> Layer:
    return lambda g, x: g.op(kind, [x, *rest], **options)


def paired(kind: str) -> Layer:
    return lambda g, x: g.op(kind, [x, g.input(x.shape, **x.quantisation)])


def weighted(kind: str, layer: Layer, filters: Callable[[int], list[int]]) -> Layer:
    def add(g: Any, x: Any) -> Any:
        if x.dtype != "float32":
            return layer(g, x)
        shape = filters(x.shape[-1])
        constants = [g.constant(np.ones(own), "float32") for own in (shape, x.shape[-1:])]
        options = {"stride_h": 1, "stride_w": 1} if "CONV" in kind else {}
        options |= {"depth_multiplier": 1} if "DEPTHWISE" in kind else {}
        return g.op(kind, [x, *constants], **options)

    return add


BOTH = ("int8", "float32")
LAYERS: dict[str, tuple[Layer, tuple[str, ...]]] = {
    **{kind: (paired(kind), (*BOTH, "int32")) for kind in ("ADD", "MUL", "LESS")},
    **{kind: (paired(kind), BOTH) for kind in ("SUB", "MAXIMUM", "SQUARED_DIFFERENCE", "PRELU")},
    "DIV": (paired("DIV"), ("float32",)),
    **{
        kind: (plain(kind), BOTH)
        for kind in ("RELU", "ABS", "LEAKY_RELU", "HARD_SWISH", "LOGISTIC", "TANH")
    },
    **{kind: (plain(kind), ("float32",)) for kind in ("EXP", "SQRT", "RSQRT", "FLOOR", "SIN")},
    "SOFTMAX": (plain("SOFTMAX", beta=1.0), BOTH),
    "QUANTIZE": (plain("QUANTIZE", dtype="int8"), BOTH),
    "DEQUANTIZE": (plain("DEQUANTIZE"), ("int8",)),
    "CAST": (plain("CAST", dtype="float32"), ("int32",)),
    "RESHAPE": (plain("RESHAPE", [-1]), BOTH),
    "TRANSPOSE": (plain("TRANSPOSE", [0, 3, 1, 2]), BOTH),
    "PAD": (plain("PAD", [[0, 0], [1, 0], [0, 0], [0, 0]]), BOTH),
    "SLICE": (plain("SLICE", [0, 0, 1, 0], [-1] * 4), BOTH),
    "GATHER": (plain("GATHER", [1, 0], axis=2), BOTH),
    "CONCATENATION": (lambda g, x: g.op("CONCATENATION", [x, x], axis=3), BOTH),
    "RESIZE_BILINEAR": (plain("RESIZE_BILINEAR", [2, 2]), BOTH),
    "MEAN": (plain("MEAN", [1, 2]), BOTH),
    "ARG_MAX": (plain("ARG_MAX", 3, output_type=2), BOTH),
    "MAX_POOL_2D": (lambda g, x: g.pool("MAX_POOL_2D", x), BOTH),
    "CONV_2D": (
        weighted("CONV_2D", lambda g, x: g.conv2d(x, x.shape[-1], 2), lambda n: [n, 2, 2, n]),
        BOTH,
    ),
    "DEPTHWISE_CONV_2D": (
        weighted("DEPTHWISE_CONV_2D", lambda g, x: g.depthwise(x, 2), lambda n: [1, 2, 2, n]),
        BOTH,
    ),
    "FULLY_CONNECTED": (
        weighted(
            "FULLY_CONNECTED", lambda g, x: g.fully_connected(x, x.shape[-1]), lambda n: [n, n]
        ),
        BOTH,
    ),
    # This one goes to the NPU, so that only the driver's call is counted.
    "ethos-u": (lambda g, x: g.conv2d(x, 8), ("int8",)),
}


def count_instructions(compiled: bytes) -> int:
    """Of the second inference, since the first may set things up."""
    entry = read_compiled(compiled).entries[0]
    rng = np.random.default_rng(0)
    inputs = [
        (rng.uniform(0.1, 2, t.shape) * (1 if t.dtype == np.float32 else 50)).astype(t.dtype)
        for t in entry.inputs
    ]
    board = Board("tflm", fit_device(Model(compiled)), TIMEOUT_SECONDS)
    try:
        board.load(compiled)
        interpreters = []
        board.machine.watch(INVOKE, lambda arguments: interpreters.append(arguments[0]))
        board.infer(inputs, entry.outputs)
        return board.machine.count_instructions(
            board.machine.image.address(INVOKE), interpreters[0]
        )
    finally:
        board.close()


def measure(case: tuple[str, str]) -> list[tuple[int, int]]:
    """The counted and the estimated instructions at each size."""
    kind, dtype = case
    results = []
    for shape in VECTOR_SHAPES if kind in VECTOR_KINDS and dtype == "int8" else SHAPES:
        g = Graph()
        model = g.build(LAYERS[kind][0](g, g.input(shape, dtype)))
        # The compiler warns that nothing runs on the NPU.
        with contextlib.redirect_stderr(io.StringIO()):
            compiled = ethosu_mlir.compile(model, *([f"--ignore-ops={kind}"] * kind.isupper()))
        estimate = compiled.report["estimate"]["cpu_instructions"]
        results.append((count_instructions(bytes(compiled)), estimate))
    return results


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("kinds", nargs="*", default=list(LAYERS))
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    arguments = parser.parse_args()
    cases = [(kind, dtype) for kind in arguments.kinds for dtype in LAYERS[kind][1]]
    ratios = []
    print("| Operator | Input | Counted, small | Estimated | Counted, large | Estimated |")
    print("| --- " * 6 + "|")
    with ProcessPoolExecutor(arguments.jobs) as pool:
        for case, results in zip(cases, pool.map(measure, cases), strict=True):
            cells = [*case, *(figure for pair in results for figure in pair)]
            print("|", " | ".join(map(str, cells)), "|", flush=True)
            ratios += [estimate / count for count, estimate in results]
    print(f"\nEstimate over count: {min(ratios):.2f} to {max(ratios):.2f}")
    return int(max(max(ratios), 1 / min(ratios)) > WORST_RATIO)


if __name__ == "__main__":
    sys.exit(main())
