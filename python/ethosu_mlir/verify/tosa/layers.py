"""Says what it takes to exercise a TOSA graph.

TOSA has several operators, with wide tensors between them, for what an NPU does at once. So a
layer here is all that leads to a narrow tensor, or to an output.
"""

from dataclasses import dataclass

import numpy as np

from ethosu_mlir.verify.network import Layer
from ethosu_mlir.verify.tosa.flatbuffer import Graph

# CONV2D, CONV3D, DEPTHWISE_CONV2D, MATMUL and TRANSPOSE_CONV2D, by their numbers in the schema.
_WEIGHTED = (3, 4, 5, 7, 10)


@dataclass(frozen=True)
class Stage:
    layer: Layer
    # The results of earlier stages whose errors are taken to pass through this one. That is not
    # assumed of a convolution.
    sources: list[str]


def find_stages(graph: Graph) -> dict[str, Stage]:
    """By the name of the result, in order."""
    outputs = dict(graph.outputs)
    needed = set(outputs) | set(graph.variables)
    for operator in reversed(graph.operators):
        if needed.intersection(operator.outputs):
            needed.update(operator.inputs)
    # For each tensor that depends on data: the stages before it, and whether it holds raw sums.
    sources: dict[str, set[str]] = {name: set() for name in (*dict(graph.inputs), *graph.variables)}
    sums: set[str] = set()
    stages = {}
    for operator in graph.operators:
        if not (reads := [name for name in operator.inputs if name in sources]):
            continue
        is_weighted = operator.code in _WEIGHTED
        before = set() if is_weighted else set().union(*(sources[name] for name in reads))
        has_sums = is_weighted or bool(sums.intersection(reads))
        for name in needed.intersection(operator.outputs):
            if name not in outputs and name not in graph.narrow:
                sources[name] = before
                sums.update([name] if has_sums else [])
                continue
            clamp = None
            if has_sums and name in graph.narrow:
                limits = np.iinfo(graph.narrow[name].dtype)
                clamp = (limits.min, limits.max)
            is_output = name in outputs
            layer = Layer(
                label=f"the operator that gives '{name}'",
                matters=has_sums or is_output,
                is_output=is_output,
                clamp=clamp,
                has_weights=has_sums,
            )
            sources[name], stages[name] = {name}, Stage(layer, sorted(before))
    return stages
