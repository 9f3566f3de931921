"""mypy checks this as a user's code."""

from typing import assert_type

import ethosu_mlir

compiled = ethosu_mlir.compile("model.tflite", optimise="Size", ignore_ops=("ADD", "MUL"))
assert_type(compiled.summary, str)
assert_type(ethosu_mlir.run(compiled, [[1, 2]])[0].size, int)
assert_type(ethosu_mlir.verify("model.tflite", compiled), ethosu_mlir.Report)
