"""Says what it takes to exercise each operator of a .tflite model."""

import functools
import math
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence

import numpy as np

from ethosu_mlir.errors import ExecutionError
from ethosu_mlir.verify.network import Array, Layer
from ethosu_mlir.verify.tflite.executor import Executor
from ethosu_mlir.verify.tflite.kernel import COMPARISONS, RESHAPES, WEIGHTED
from ethosu_mlir.verify.tflite.model import Model, Operator, Subgraph, Tensor

# An error in the constants or the scales of these shows only in a result that is not saturated.
_ARITHMETIC = (*WEIGHTED, "BATCH_MATMUL", "SVDF", "UNIDIRECTIONAL_SEQUENCE_LSTM")
_ELEMENTWISE = ("ADD", "SUB", "MUL", "PRELU")
# These only move tensors between subgraphs and variables, and are no layers.
_PLUMBING = ("VAR_HANDLE", "READ_VARIABLE", "ASSIGN_VARIABLE")
_MOVES = ("CONCATENATION", "SLICE", "STRIDED_SLICE", "SPLIT", "SPLIT_V", "PACK", "UNPACK")
_SHAPE_READERS = ("SHAPE", "RANK", "ZEROS_LIKE")
# The real values that each fused activation lets through, by its number in the schema.
_ACTIVATIONS = {1: (0, math.inf), 2: (-1, 1), 3: (0, 6)}


def find_layers(entries: Sequence[Subgraph], executor: Executor) -> dict[Operator, Layer]:
    layers = {}
    needed = set(_find_needed(entries, executor.model))
    outputs = _find_outputs(entries, executor.model)
    for subgraph in executor.model.subgraphs:
        readers = defaultdict(list)
        for operator in subgraph.operators:
            for tensor in operator.inputs:
                readers[tensor].append(operator)
        pieces = _find_concatenated(subgraph)
        mattering = needed.intersection(_find_fed(subgraph))
        for operator in subgraph.operators:
            if not operator.outputs:
                layers[operator] = Layer(operator.label, matters=False)
                continue
            result = operator.outputs[0]
            is_arithmetic = operator.name in _ARITHMETIC or (
                operator.name in _ELEMENTWISE and bool(result.type.scales)
            )
            layers[operator] = Layer(
                label=operator.label,
                matters=operator in mattering,
                is_output=result in outputs and not operator.is_custom,
                clamp=_find_clamp(operator) if is_arithmetic else None,
                shares_scale=result in pieces,
                is_stored=all(each.name in WEIGHTED for each in (operator, *readers[result])),
                rerun=functools.partial(_rerun, executor, operator),
                margin=_find_margin(operator),
                # Converters join the names of the layers that they fuse.
                name=result.name.partition(";")[0],
                has_weights=operator.name in WEIGHTED,
                only_moves=operator.name in (*RESHAPES, *_MOVES),
            )
    return layers


def _pair_results(operator: Operator, model: Model) -> Iterator[tuple[Tensor, Tensor]]:
    """Each result of a call, with an output of a subgraph that it copies."""
    for index in operator.callees[operator.name == "WHILE" :]:
        yield from zip(operator.outputs, model.subgraphs[index].outputs, strict=False)


def _find_outputs(entries: Sequence[Subgraph], model: Model) -> set[Tensor]:
    """The outputs of the entries, and the tensors of called subgraphs that become them."""
    outputs = {tensor for subgraph in entries for tensor in subgraph.outputs}
    pairs = [pair for operator in model.operators() for pair in _pair_results(operator, model)]
    while new := {inner for result, inner in pairs if result in outputs} - outputs:
        outputs |= new
    return outputs


def _find_needed(entries: Sequence[Subgraph], model: Model) -> Iterator[Operator]:
    """The operators on which an output or a state depends."""
    wanted = {subgraph: set(subgraph.outputs) for subgraph in entries}
    pending = list(entries)
    while pending:
        subgraph = pending.pop()
        needed = set(wanted[subgraph])
        for operator in reversed(subgraph.operators):
            if operator.outputs and not needed.intersection(operator.outputs):
                continue
            yield operator
            if not _ignores_values(operator):
                needed.update(operator.inputs)
            # In a loop, any result may feed any other.
            pairs = () if operator.name == "WHILE" else _pair_results(operator, model)
            used = {inner for result, inner in pairs if result in needed}
            for callee in (model.subgraphs[index] for index in operator.callees):
                own = used.intersection(callee.outputs) or set(callee.outputs)
                if callee not in wanted or not own <= wanted[callee]:
                    wanted.setdefault(callee, set()).update(own)
                    pending.append(callee)


def _find_fed(subgraph: Subgraph) -> Iterator[Operator]:
    """The layers whose results depend on an input or a state."""
    data = {*subgraph.inputs, *(tensor for tensor in subgraph.tensors if tensor.is_variable)}
    for operator in subgraph.operators:
        reads_data = data.intersection(operator.inputs) and not _ignores_values(operator)
        if not reads_data and operator.name != "READ_VARIABLE":
            continue
        data.update(operator.outputs)
        is_layer = operator.name not in _PLUMBING and not operator.callees
        if is_layer and operator.outputs and operator.outputs[0].size:
            yield operator


def _find_concatenated(subgraph: Subgraph) -> set[Tensor]:
    pieces: set[Tensor] = set()
    for operator in reversed(subgraph.operators):
        is_reshaped_piece = operator.name in RESHAPES and pieces.intersection(operator.outputs)
        if operator.name == "CONCATENATION" or is_reshaped_piece:
            pieces.update(operator.inputs)
    return pieces


def _ignores_values(operator: Operator) -> bool:
    """Exporters multiply by a state of zeros, or into a scale that only a mask can reach.

    They also keep the softmax of a detector that has one class, which is always 1.
    """
    if operator.name in ("SOFTMAX", "LOG_SOFTMAX") and operator.outputs:
        result = operator.outputs[0]
        return tuple(result.type.shape[-1:]) == (1,) and not result.has_open_shape
    if operator.name != "MUL" or len(operator.inputs) != 2 or not operator.outputs:
        return operator.name in _SHAPE_READERS
    step = min(operator.outputs[0].type.scales, default=0)
    largest = math.prod(map(_find_reach, operator.inputs))
    return largest == 0 or largest < step / 4


def _find_reach(tensor: Tensor) -> float:
    """The largest real magnitude that a tensor can have."""
    if tensor.type.dtype.kind not in "iu" or not tensor.type.scales or tensor.raw.sparsity:
        return math.inf
    limits = np.iinfo(tensor.type.dtype)
    is_known = tensor.data is not None and tensor.is_numeric
    values = tensor.constant() if is_known else np.array([limits.min, limits.max])
    steps = np.abs(values.astype(float) - tensor.type.zero_point).max(initial=0)
    return float(steps * max(tensor.type.scales))


def _find_clamp(operator: Operator) -> tuple[float, float]:
    result = operator.outputs[0].type
    # An LSTM's activation is inside it.
    code = 0 if "LSTM" in operator.name else operator.option("fusedActivationFunction")
    ends = np.array(_ACTIVATIONS.get(code, (-math.inf, math.inf)))
    if result.dtype.kind in "iu":
        scale = result.scales[0] if result.scales and result.scales[0] > 0 else 1
        limits = np.iinfo(result.dtype)
        ends = np.clip(np.rint(ends / scale) + result.zero_point, limits.min, limits.max)
    return float(ends[0]), float(ends[1])


def _rerun(executor: Executor, operator: Operator, sources: Sequence[Array]) -> list[Array]:
    if operator in executor.unknown:
        raise ExecutionError("no interpreter has it")
    return executor.kernels[operator].run(sources)


def _find_margin(operator: Operator) -> Callable[[Sequence[Array]], float] | None:
    """A kernel's sources are its distinct operands that are not constant."""
    sources = [tensor for tensor in dict.fromkeys(operator.inputs) if tensor.data is None]

    def read(tensor: Tensor, arrays: Sequence[Array]) -> Array:
        values = arrays[sources.index(tensor)] if tensor.data is None else tensor.constant()
        scale = tensor.type.scales[0] if tensor.type.scales else 1
        return np.asarray((values.astype(float) - tensor.type.zero_point) * scale)

    def find_distance(arrays: Sequence[Array]) -> float:
        left, right = (read(tensor, arrays) for tensor in operator.inputs)
        return float(np.abs(left - right).min())

    def find_lead(arrays: Sequence[Array]) -> float:
        values, axis = (read(tensor, arrays) for tensor in operator.inputs)
        ranked = np.moveaxis(np.sort(values, int(axis.item())), int(axis.item()), 0)
        best = ranked[-2:] if operator.name == "ARG_MAX" else ranked[:2]
        return float((best[-1] - best[0]).min())

    if len(operator.inputs) != 2 or not all(tensor.is_numeric for tensor in operator.inputs):
        return None
    if operator.name in ("ARG_MAX", "ARG_MIN"):
        return find_lead
    return find_distance if operator.name in COMPARISONS else None
