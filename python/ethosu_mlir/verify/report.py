"""Compares results, and says what came of it."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from ethosu_mlir.verify.accuracy import Accuracy
from ethosu_mlir.verify.network import STALE, Array, Entry

_MOST_LISTED = 10


@dataclass(frozen=True)
class Report:
    """The outcome of verifying one compiled model. `str` gives it as the user sees it."""

    # The first mismatch or broken rule.
    failure: str | None
    inferences: int
    values: int
    distinct_values: int
    npu_operators: int
    cpu_operators: Sequence[str]
    notes: Sequence[str]
    warnings: Sequence[str]
    # What the firmware must do for the model to run.
    needs: Sequence[str] = ()
    # How many of the original's tensors were found in the compiled model, element by element.
    inner_tensors: int = 0
    # The parts of the model in which an error could have gone unseen, each with its reason.
    unexercised: Sequence[str] = ()
    # After a mismatch: the first operator of the original whose result differs, if that shows.
    first_difference: str | None = None
    # The error of each output, if any differs: on the user's inputs, or else on all.
    accuracy: Sequence[Accuracy] = ()
    # How many steps the outputs were allowed to be off.
    tolerance: float | None = None

    @property
    def ok(self) -> bool:
        return self.failure is None and not self.unexercised

    def __str__(self) -> str:
        cpu = f" ({tally(self.cpu_operators)})" if self.cpu_operators else ""
        lines = [
            f"Operators: {self.npu_operators} NPU, {len(self.cpu_operators)} CPU{cpu}",
            *self.notes,
        ]
        lines += [f"The firmware must {need}" for need in self.needs]
        lines += [f"warning: {warning}" for warning in self.warnings]
        lines += [f"Accuracy over {own.inferences} inferences: {own}" for own in self.accuracy]
        if self.first_difference:
            lines.append(f"First difference: {self.first_difference}")
        if self.failure:
            return "\n".join([*lines, f"FAILED: {self.failure}"])
        likeness = "identical" if self.tolerance is None else f"within {self.tolerance:g} step(s)"
        agreement = (
            f"{likeness} over {self.inferences} inferences; compared {self.values} output values, "
            f"{self.distinct_values} distinct, and {self.inner_tensors} tensors inside"
        )
        if not self.unexercised:
            proviso = ", but only for firmware that does the above" if self.needs else ""
            return "\n".join([*lines, f"OK: {agreement}{proviso}"])
        lines.append(f"NOT EXERCISED: {agreement}, but an error in these could go unseen:")
        lines += [f"  {gap}" for gap in self.unexercised[:_MOST_LISTED]]
        if len(self.unexercised) > _MOST_LISTED:
            lines.append(f"  and {len(self.unexercised) - _MOST_LISTED} more")
        lines.append("Give data that reaches them with --input")
        return "\n".join(lines)


def tally(names: Iterable[str]) -> str:
    return ", ".join(f"{name} x{count}" for name, count in Counter(names).most_common())


def compare_interfaces(expected: Sequence[Entry], actual: Sequence[Entry]) -> str | None:
    """The first difference that a caller of the two models would notice."""
    if len(expected) != len(actual):
        return f"the original has {len(expected)} entry points, the compiled model {len(actual)}"
    for want, got in zip(expected, actual, strict=True):
        where = f"signature '{want.name}': " if len(expected) > 1 else ""
        for kind, wanted, found in (
            ("input", want.inputs, got.inputs),
            ("output", want.outputs, got.outputs),
        ):
            if len(wanted) != len(found):
                return f"{where}expected {len(wanted)} {kind}s, found {len(found)}"
            for position, (a, b) in enumerate(zip(wanted, found, strict=True)):
                if a != b:
                    return f"{where}{kind} {position} should be {a}, but is {b}"
        # Firmware has no use for signatures, so a compiler may drop them, but not garble them.
        if want.labels and got.labels and not _keeps_labels(want, got):
            return f"signature '{want.name}' has other names or tensors in the compiled model"
    return None


def _keeps_labels(want: Entry, got: Entry) -> bool:
    """A stale label may be repaired or left out."""
    sound = {label: at for label, at in want.labels.items() if at != STALE}
    return (
        want.name == got.name
        and sound.items() <= got.labels.items()
        and got.labels.keys() <= want.labels.keys()
    )


def describe_new_edges(declared: Sequence[Entry], taken: Sequence[Entry]) -> list[str]:
    """A line for each input and output that is verified with another type than the original's."""
    return [
        f"Edge: {kind} {position} of '{old.name}' is {b}, for the original's {a}"
        for old, new in zip(declared, taken, strict=True)
        for kind, before, after in (
            ("input", old.inputs, new.inputs),
            ("output", old.outputs, new.outputs),
        )
        for position, (a, b) in enumerate(zip(before, after, strict=False))
        if a != b
    ] + [
        f"Edge: output {position} of '{old.name}' is the tensor '{new.output_names[position]}'"
        for old, new in zip(declared, taken, strict=True)
        for position in range(len(old.outputs), len(new.outputs))
    ]


def compare_outputs(expected: Sequence[Array], actual: Sequence[Array]) -> str | None:
    """Where the first output that differs does so, and by how much."""
    for position, (want, got) in enumerate(zip(expected, actual, strict=True)):
        if difference := compare(want, got):
            return f"output {position} {difference}"
    return None


def compare_handed_over(expected: Mapping[str, Array], actual: Mapping[str, Array]) -> str | None:
    """Where a name is missing, the stand-in's results still depend on the array."""
    for name, want in expected.items():
        if name in actual and (difference := compare(want, actual[name])):
            return f"{name} {difference}"
    return None


def compare(want: Array, got: Array) -> str | None:
    if want.shape != got.shape:
        return f"has shape {list(got.shape)}, not {list(want.shape)}"
    return None if want.tobytes() == got.tobytes() else _describe_difference(want, got)


def _describe_difference(want: Array, got: Array) -> str:
    # As raw bytes, so that a NaN equals itself and 0.0 differs from -0.0.
    raw = f"V{want.itemsize}"
    wrong = np.asarray(want.view(raw) != got.view(raw))
    first = tuple(int(i) for i in np.argwhere(wrong)[0])
    largest = np.abs(want[wrong].astype(complex) - got[wrong]).max()
    unit = "" if want.dtype.kind in "fc" else " step" if largest == 1 else " steps"
    return (
        f"differs in {wrong.sum()} of {want.size} values, by at most {largest:.10g}{unit}; "
        f"first at {list(first)}: expected {want[first]}, got {got[first]}"
    )
