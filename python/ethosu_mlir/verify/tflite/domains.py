"""The values that make sense for an input of a .tflite model, by what reads it."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ethosu_mlir.verify.network import Domain, TensorType
from ethosu_mlir.verify.tflite.kernel import COMPARISONS, RESHAPES
from ethosu_mlir.verify.tflite.model import Model, Operator, Subgraph, Tensor

# Exporters put these between an input and its use as an index or in a condition.
_CARRIERS = (
    *RESHAPES,
    *("ADD", "SUB", "MUL"),
    *("CAST", "QUANTIZE", "DEQUANTIZE", "SELECT", "SELECT_V2", "MINIMUM", "MAXIMUM"),
    *("SLICE", "STRIDED_SLICE", "SPLIT", "SPLIT_V", "UNPACK", "PACK", "CONCATENATION", "TRANSPOSE"),
)
# A lone wide integer is most likely a count.
_LIKELY_COUNT = 7


class _Change(NamedTuple):
    """A tensor holds the input's real values times a factor, plus an offset within two bounds."""

    factor: float = 1
    least: float = 0
    most: float = 0


class _Use(NamedTuple):
    operator: Operator
    # The tensor that carries the input's values there.
    read: Tensor
    change: _Change


def find_domain(tensor: Tensor, given: TensorType, subgraph: Subgraph, model: Model) -> Domain:
    """The whole range of a quantised input. For others, what their readers make likely."""
    dtype = given.dtype
    if dtype.kind == "b":
        return Domain(0, 0, 1)
    uses = list(_find_uses({tensor: _Change()}, (subgraph,), model))
    if indices := _fit_tables(uses, given):
        return indices
    if dtype.kind in "fc":
        readers = (op for op, read, _ in uses if read is tensor and op.name == "QUANTIZE")
        for each in (result.type for operator in readers for result in operator.outputs):
            if each.scales and each.dtype.kind in "iu":
                limits, scale = np.iinfo(each.dtype), each.scales[0]
                low, high = limits.min - each.zero_point, limits.max - each.zero_point
                most = float(np.finfo(dtype).max)
                return Domain(max(low * scale, -most), 0, min(high * scale, most))
        return _cover_thresholds(Domain(-1, 0, 1), uses, -np.inf, np.inf)
    limits = np.iinfo(dtype)
    if dtype.itemsize <= 2:
        return Domain(limits.min, given.zero_point, limits.max)
    wide = Domain(max(limits.min, -(2**15)), 0, 2**15)
    likely = Domain(0, 0, _LIKELY_COUNT) if tensor.size == 1 else wide
    return _cover_thresholds(likely, uses, max(limits.min, -(2**53)), min(limits.max, 2**53))


def _find_uses(
    carriers: dict[Tensor, _Change], stack: tuple[Subgraph, ...], model: Model
) -> Iterator[_Use]:
    """Each operator that reads the values, in the last subgraph of `stack` or its callees."""
    for operator in stack[-1].operators:
        reads = [tensor for tensor in operator.inputs if tensor in carriers]
        if not reads:
            continue
        yield from (_Use(operator, read, carriers[read]) for read in reads)
        if operator.name in _CARRIERS:
            # The last is the usual side of the SELECT with which Keras wraps a negative index.
            change = _apply(operator, carriers[reads[-1]])
            carriers.update(dict.fromkeys(operator.outputs, change))
        arguments = operator.inputs[operator.name == "IF" :]
        for callee in (model.subgraphs[index] for index in operator.callees):
            pairs = zip(arguments, callee.inputs, strict=False)
            passed = {inner: carriers[outer] for outer, inner in pairs if outer in carriers}
            if callee not in stack:
                yield from _find_uses(passed, (*stack, callee), model)


def _apply(operator: Operator, change: _Change) -> _Change:
    """Follows the arithmetic with a constant that turns an identifier into an index."""
    constants = [t for t in operator.inputs if t.data is not None and t.is_numeric and t.size]
    if operator.name not in ("ADD", "SUB", "MUL") or not constants:
        return change
    values = constants[0].constant().real.astype(float) - constants[0].type.zero_point
    values = values * min(constants[0].type.scales, default=1)
    factor, least, most = change
    if not np.isfinite(values).all():
        return change
    if operator.name == "MUL":
        by = values.max()
        return _Change(factor * by, least * by, most * by) if values.min() > 0 else change
    if operator.name == "SUB" and constants[0] is operator.inputs[0]:
        return _Change(-factor, values.min() - most, values.max() - least)
    values = -values if operator.name == "SUB" else values
    return _Change(factor, least + values.min(), most + values.max())


def _fit_tables(uses: list[_Use], given: TensorType) -> Domain | None:
    """The values that give an index within every table that they are looked up in."""
    ranges = [
        sorted((-change.least / change.factor, (rows - 1 - change.most) / change.factor))
        for operator, read, change in uses
        if (rows := _indexed_rows(operator, read))
    ]
    if not ranges:
        return None
    scale = given.scales[0] if given.scales and given.scales[0] else 1
    low = given.zero_point + max(first for first, _ in ranges) / scale
    high = given.zero_point + min(last for _, last in ranges) / scale
    if given.dtype.kind in "iu":
        limits = np.iinfo(given.dtype)
        low, high = max(math.ceil(low), limits.min), min(math.floor(high), limits.max)
    return Domain(low, min(max(given.zero_point, low), high), high) if low <= high else None


def _cover_thresholds(domain: Domain, uses: list[_Use], least: float, most: float) -> Domain:
    """Widens a domain to both sides of each constant that the input is compared with."""
    low, high = domain.low, domain.high
    for operator in (use.operator for use in uses if use.operator.name in COMPARISONS):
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
