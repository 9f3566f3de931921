"""Measures how far the outputs of an inexact model are from the reference's."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ethosu_mlir.verify.network import Array


@dataclass(frozen=True)
class Accuracy:
    """The error of one output over some inferences, in steps of its quantisation."""

    output: int
    inferences: int
    largest_error: float
    mean_error: float
    # The share of its vectors whose largest element is still in the same place.
    same_top_class: float | None

    def __str__(self) -> str:
        text = (
            f"output {self.output} is off by at most {self.largest_error:.4g} "
            f"step{'' if self.largest_error == 1 else 's'}, and {self.mean_error:.3g} on average"
        )
        if self.same_top_class is None:
            return text
        return f"{text}; {self.same_top_class:.1%} of its top classes are unchanged"


def count_steps(expected: Array, actual: Array, step: float | None) -> Array:
    """`step` is the scale that a float output was dequantised from. Without one, it is 1."""
    is_same = (expected == actual) | ((expected != expected) & (actual != actual))
    with np.errstate(invalid="ignore"):
        error = np.abs(expected.astype(complex) - actual)
    error = np.where(is_same, 0, np.nan_to_num(error, nan=np.inf))
    return np.asarray(np.rint(error / step) if step else error)


def measure(output: int, pairs: Sequence[tuple[Array, Array]], step: float | None) -> Accuracy:
    """`pairs` has the expected and the actual values of each inference."""
    errors = np.concatenate([count_steps(want, got, step).ravel() for want, got in pairs])
    tops = [
        np.ravel(want.argmax(axis=-1) == got.argmax(axis=-1))
        for want, got in pairs
        if want.size and want.shape[-1:] > (1,)
    ]
    return Accuracy(
        output=output,
        inferences=len(pairs),
        largest_error=float(errors.max(initial=0)),
        mean_error=float(errors.sum() / max(errors.size, 1)),
        same_top_class=float(np.concatenate(tops).mean()) if tops else None,
    )
