"""Quantises networks with ONNX Runtime, converts them with onnx2tf, and compiles and runs them.

Usage: PYTHON benchmarks/onnx_route.py [--accelerator-config NAME] [--keep FOLDER]

PYTHON has onnx2tf, which brings ONNX Runtime. It fails if the CPU keeps more than the float edges.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
from onnx_networks import NETWORKS, detector_head
from onnxruntime.quantization import CalibrationDataReader, QuantType, quantize_static

TOOLS = Path(os.environ.get("ETHOSU_BUILD_DIR", Path(__file__).parents[1] / "build")) / "bin"
SCHEMES = {
    "int8": {},
    "int8, per channel": {"per_channel": True},
    "uint8 activations": {"per_channel": True, "activation_type": QuantType.QUInt8},
    "uint8": {"activation_type": QuantType.QUInt8, "weight_type": QuantType.QUInt8},
}
NUM_IMAGES = 8


class Images(CalibrationDataReader):
    def __init__(self, images: np.ndarray) -> None:
        self.feeds = ({"image": image} for image in images)

    def get_next(self) -> dict[str, np.ndarray] | None:
        return next(self.feeds, None)


def run(*command: object) -> str:
    result = subprocess.run(list(map(str, command)), capture_output=True, text=True, check=False)
    if result.returncode:
        sys.exit(result.stdout + result.stderr)
    return result.stdout


def infer(model: Path, images: np.ndarray, *, is_fused: bool) -> np.ndarray:
    """Unfused, ONNX Runtime computes in floats as the file says. Fused, it has integer kernels."""
    options = onnxruntime.SessionOptions()
    options.add_session_config_entry("session.disable_quant_qdq", "0" if is_fused else "1")
    session = onnxruntime.InferenceSession(model, options)
    return np.array([session.run(None, {"image": image})[0] for image in images])


def get_output_step(model: Path) -> float:
    graph = onnx.load(model).graph
    [last] = (node for node in graph.node if graph.output[0].name in node.output)
    [scale] = (tensor for tensor in graph.initializer if tensor.name == last.input[1])
    return float(onnx.numpy_helper.to_array(scale))


def simulate(compiled: Path, image: np.ndarray) -> np.ndarray:
    given, result = compiled.with_name("image.npy"), compiled.with_name("result.npy")
    np.save(given, image.transpose(0, 2, 3, 1))
    run(TOOLS / "ethosu-run", compiled, "--input", given, "--output", result)
    return np.load(result)


def measure(
    network: onnx.ModelProto, scheme: dict[str, object], accelerator: str, folder: Path
) -> list[object]:
    shape = [size.dim_value for size in network.graph.input[0].type.tensor_type.shape.dim]
    images = np.random.default_rng(1).normal(size=(NUM_IMAGES, *shape)).astype(np.float32)
    real, model, compiled = (folder / name for name in ("real.onnx", "model.onnx", "npu.tflite"))
    onnx.save(network, real)
    quantize_static(real, model, Images(images), **scheme)
    run(sys.executable, "-m", "onnx2tf", "-i", model, "-o", folder)
    flags = ["--accelerator-config", accelerator, "--allow-inexact", "--json", "-o", compiled]
    report = json.loads(run(TOOLS / "ethosu-compile", folder / "model_float32.tflite", *flags))
    on_cpu = [op["kind"] for op in report["operators"] if op["runs_on"] == "CPU"]
    # A uint8 model quantises its input by a chain of operators that ends in a CAST.
    if on_cpu[0] not in ("QUANTIZE", "CAST") or on_cpu[1:] not in ([], ["DEQUANTIZE"]):
        sys.exit(f"{folder.name}: the CPU keeps {', '.join(on_cpu)}")

    expected = infer(model, images, is_fused=False)
    ours = np.array([simulate(compiled, image) for image in images])
    if ours.shape != expected.shape:
        ours = np.moveaxis(ours, -1, 2)
    cells: list[object] = [len(report["operators"]), len(on_cpu)]
    for results in (ours, infer(model, images, is_fused=True)):
        steps = np.abs(results - expected) / get_output_step(model)
        cells.append(f"{steps.mean():.2f} ({steps.max():.0f})")
    return cells


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--accelerator-config", default="ethos-u55-128")
    parser.add_argument("--keep", type=Path, help="a folder for the models")
    arguments = parser.parse_args()
    print("| Network | Quantised as | Operators | On the CPU | Our error | ONNX Runtime's own |")
    print("| --- " * 6 + "|")
    with tempfile.TemporaryDirectory() as temporary:
        for build in NETWORKS:
            for index, (name, scheme) in enumerate(SCHEMES.items()):
                # From a uint8 detector, onnx2tf 2.6 makes a model whose shapes do not agree.
                if build is detector_head and "uint8" in name:
                    continue
                folder = Path(arguments.keep or temporary, f"{build.__name__}_{index}")
                folder.mkdir(parents=True, exist_ok=True)
                cells = measure(build(), scheme, arguments.accelerator_config, folder)
                print("| " + build.__name__, name, *cells, sep=" | ", end=" |\n", flush=True)


if __name__ == "__main__":
    main()
