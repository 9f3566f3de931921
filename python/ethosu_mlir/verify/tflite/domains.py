"""The values that make sense for an input of a .tflite model, by what reads it."""

from collections.abc import Iterator

import numpy as np

from ethosu_mlir.verify.network import Domain, TensorType
from ethosu_mlir.verify.tflite.kernel import COMPARISONS, RESHAPES
from ethosu_mlir.verify.tflite.model import Operator, Subgraph, Tensor

# Exporters put these between an input and its use as an index or in a condition.
_CARRIERS = (
    *RESHAPES,
    *("CAST", "QUANTIZE", "DEQUANTIZE", "ADD", "SELECT", "SELECT_V2", "MINIMUM", "MAXIMUM"),
    *("SLICE", "STRIDED_SLICE", "SPLIT", "SPLIT_V", "UNPACK", "PACK", "CONCATENATION", "TRANSPOSE"),
)
# A lone wide integer is most likely a count.
_LIKELY_COUNT = 7


def find_domain(tensor: Tensor, given: TensorType, subgraph: Subgraph) -> Domain:
    """The whole range of a quantised input. For others, what their readers make likely."""
    dtype = given.dtype
    if dtype.kind == "b":
        return Domain(0, 0, 1)
    uses = list(_find_uses(tensor, subgraph))
    if tables := [rows for operator, read in uses if (rows := _indexed_rows(operator, read))]:
        last = (min(tables) - 1) / (given.scales[0] if given.scales and given.scales[0] else 1)
        high = given.zero_point + (last if dtype.kind in "fc" else int(last))
        highest = high if dtype.kind in "fc" else min(high, np.iinfo(dtype).max)
        return Domain(given.zero_point, given.zero_point, highest)
    if dtype.kind in "fc":
        readers = (op for op, read in uses if read is tensor and op.name == "QUANTIZE")
        for each in (result.type for operator in readers for result in operator.outputs):
            if each.scales and each.dtype.kind in "iu":
                limits, scale = np.iinfo(each.dtype), each.scales[0]
                low, high = limits.min - each.zero_point, limits.max - each.zero_point
                return Domain(low * scale, 0, high * scale)
        return _cover_thresholds(Domain(-1, 0, 1), uses, -np.inf, np.inf)
    limits = np.iinfo(dtype)
    if dtype.itemsize <= 2:
        return Domain(limits.min, given.zero_point, limits.max)
    wide = Domain(max(limits.min, -(2**15)), 0, 2**15)
    likely = Domain(0, 0, _LIKELY_COUNT) if tensor.size == 1 else wide
    return _cover_thresholds(likely, uses, max(limits.min, -(2**53)), min(limits.max, 2**53))


def _find_uses(tensor: Tensor, subgraph: Subgraph) -> Iterator[tuple[Operator, Tensor]]:
    """Each operator that reads the tensor's values, with the tensor that carries them there."""
    carriers = {tensor}
    for operator in subgraph.operators:
        for read in carriers.intersection(operator.inputs):
            yield operator, read
        if operator.name in _CARRIERS and carriers.intersection(operator.inputs):
            carriers.update(operator.outputs)


def _cover_thresholds(
    domain: Domain, uses: list[tuple[Operator, Tensor]], least: float, most: float
) -> Domain:
    """Widens a domain to both sides of each constant that the input is compared with."""
    low, high = domain.low, domain.high
    for operator in (operator for operator, _ in uses if operator.name in COMPARISONS):
        for other in operator.inputs:
            if other.data is None or other.size != 1 or other.type.scales or not other.is_numeric:
                continue
            if np.isfinite(threshold := float(other.constant().real.item())):
                reach = abs(threshold) + 1
                low, high = min(low, threshold - reach), max(high, threshold + reach)
    return Domain(max(low, least), domain.zero, min(high, most))


def _indexed_rows(operator: Operator, indices: Tensor) -> int | None:
    """How many rows `operator` can look up, if it takes `indices` as such."""
    match operator.name, operator.inputs:
        case "GATHER", [table, index] if index is indices and table.type.shape:
            return table.type.shape[int(operator.option("axis")) % len(table.type.shape)]
        case "GATHER_ND", [table, index] if index is indices and index.type.shape:
            return min(table.type.shape[: index.type.shape[-1]], default=None)
        case "EMBEDDING_LOOKUP", [index, table] if index is indices and table.type.shape:
            return table.type.shape[0]
    return None
