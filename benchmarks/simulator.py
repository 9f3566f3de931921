"""Times the simulator against LiteRT's reference kernels, in CPU seconds.

Usage: build/venv/bin/python benchmarks/simulator.py ORIGINAL.tflite COMPILED.tflite
"""

import argparse
import os
import statistics
import sys
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
from ai_edge_litert.interpreter import Interpreter, OpResolverType

ROOT = Path(__file__).resolve().parents[1]
sys.path.insert(0, str(ROOT / "python"))
os.environ.setdefault("ETHOSU_SIMULATOR_LIBRARY", str(ROOT / "build/lib/libEthosUSimulatorC.so"))

from ethosu_mlir.verify.network import Array  # noqa: E402
from ethosu_mlir.verify.tflite.firmware import Firmware  # noqa: E402
from ethosu_mlir.verify.tflite.model import NPU_OPERATOR, Model  # noqa: E402

Inference = Callable[[], object]


def load_litert(original: bytes, inputs: list[Array]) -> Inference:
    interpreter = Interpreter(
        model_content=original,
        num_threads=1,
        experimental_op_resolver_type=OpResolverType.BUILTIN_REF,
    )
    interpreter.allocate_tensors()

    def infer() -> None:
        for details, array in zip(interpreter.get_input_details(), inputs, strict=True):
            interpreter.set_tensor(details["index"], array)
        interpreter.invoke()

    return infer


def load_simulator(model: Model, inputs: list[Array]) -> Inference:
    firmware = Firmware(model)
    return lambda: firmware.infer(model.subgraphs[0], inputs)


def measure(load: Callable[[], Inference], repeats: int) -> tuple[float, float]:
    """The median time to load and infer once, and that of a second inference."""
    first, later = [], []
    for _ in range(repeats):
        start = time.process_time()
        infer = load()
        infer()
        middle = time.process_time()
        infer()
        first.append(middle - start)
        later.append(time.process_time() - middle)
    return statistics.median(first), statistics.median(later)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("original", type=Path)
    parser.add_argument("compiled", type=Path, help="wholly on the NPU")
    parser.add_argument("--repeats", type=int, default=5)
    arguments = parser.parse_args()

    original = arguments.original.read_bytes()
    model = Model(arguments.compiled.read_bytes())
    if any(operator.name != NPU_OPERATOR for operator in model.operators()):
        parser.error(f"{arguments.compiled} has CPU operators")
    rng = np.random.default_rng(0)
    inputs = [
        np.frombuffer(rng.bytes(tensor.byte_size), tensor.type.dtype).reshape(tensor.type.shape)
        for tensor in model.subgraphs[0].inputs
    ]

    litert = measure(lambda: load_litert(original, inputs), arguments.repeats)
    simulator = measure(lambda: load_simulator(model, inputs), arguments.repeats)
    print(f"{'inference':<10}{'simulator':>11}{'LiteRT':>11}{'ratio':>7}")
    for label, ours, theirs in zip(("first", "later"), simulator, litert, strict=True):
        print(f"{label:<10}{ours:>9.3f} s{theirs:>9.3f} s{ours / theirs:>7.2f}")


if __name__ == "__main__":
    main()
