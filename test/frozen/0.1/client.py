"""Uses every name of the Python API, on the files beside it."""

from pathlib import Path

import numpy as np

import ethosu_mlir

source = Path(__file__).with_name("model.tflite")
compiled = ethosu_mlir.compile(
    source, "--optimise", "Size", accelerator_config="ethos-u55-64", preserve_inputs=True
)
assert isinstance(compiled, ethosu_mlir.Compilation)
assert "CPU operators = 0" in compiled.summary
assert compiled.report["memory"]["arena_bytes"] > 0
assert compiled.header is None

model = ethosu_mlir.Model(compiled)
[image] = (np.ones(tensor.shape, tensor.dtype) for tensor in model.inputs)
[result] = model.run(image)
assert result.shape == model.outputs[0].shape
assert np.array_equal(result, ethosu_mlir.run(compiled, image)[0])

report = ethosu_mlir.verify(source.read_bytes(), compiled, inferences=2)
assert isinstance(report, ethosu_mlir.Report)
assert report.ok

try:
    ethosu_mlir.compile(b"not a model")
except (ethosu_mlir.InputError, ethosu_mlir.ExecutionError) as error:
    print(f"refused: {error}")
