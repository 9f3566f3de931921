"""Finds inputs on which a graph is defined.

TOSA leaves a result open if a sum overflows, a shift is too long or an index is out of range.
The reference model reports all of these, so it is asked how wide each input may be.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from ethosu_mlir.verify.inputs import to_type
from ethosu_mlir.verify.network import Array, Domain, TensorType

_BITS = (1, 2, 3, 4, 5, 7, 8, 10, 12, 15, 16, 20, 24, 28, 30, 32, 40, 47)
# Inputs are made as floats, which round the largest int64 out of its range.
_EXACT = 2**53
_INT48 = Domain(-(2**47), 0, 2**47 - 1)


def _whole(tensor: TensorType) -> Domain:
    if tensor.dtype.kind in "iu":
        limits = np.iinfo(tensor.dtype)
        return Domain(max(limits.min, -_EXACT), tensor.zero_point, min(limits.max, _EXACT))
    return Domain(0 if tensor.dtype.kind == "b" else -1, 0, 1)


def _widen(domain: Domain, whole: Domain, bits: int, end: str) -> Domain:
    if end == "low":
        return replace(domain, low=max(whole.low, whole.zero - 2**bits))
    return replace(domain, high=min(whole.high, whole.zero + 2**bits - 1))


def find_domains(
    tensors: Sequence[TensorType],
    runs: Callable[[Sequence[Array]], bool],
    int48: Sequence[int] = (),
) -> list[Domain]:
    """The widest domains, in whole bits, at whose ends the graph `runs`."""
    rng = np.random.default_rng(0)

    def holds(domains: Sequence[Domain]) -> bool:
        return runs(
            [
                to_type(rng.choice([domain.low, domain.high], tensor.shape), tensor.dtype)
                for tensor, domain in zip(tensors, domains, strict=True)
            ]
        )

    def widened(bits: int, ends: Sequence[tuple[int, str]]) -> list[Domain]:
        result = list(domains)
        for index, end in ends:
            result[index] = _widen(result[index], wholes[index], bits, end)
        return result

    wholes = [_INT48 if i in int48 else _whole(tensor) for i, tensor in enumerate(tensors)]
    domains = [Domain(whole.zero, whole.zero, whole.zero) for whole in wholes]
    if holds(wholes) or not holds(domains):
        return wholes
    # All grow in step, so that the first operand of a sum does not take all the room.
    growing = [(index, end) for index in range(len(tensors)) for end in ("high", "low")]
    for bits in _BITS:
        wider = widened(bits, growing)
        if wider == domains or holds(wider):
            domains = wider
            continue
        for end in list(growing):
            if holds(wider := widened(bits, [end])):
                domains = wider
            else:
                growing.remove(end)
    return domains
