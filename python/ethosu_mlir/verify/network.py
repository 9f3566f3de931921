"""What verification needs of a model, whatever its file format."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
# The position of a label whose tensor is no input or output.
STALE = -1


@dataclass(frozen=True)
class TensorType:
    """All that firmware must know to fill an input or to read an output."""

    shape: tuple[int, ...]
    dtype: np.dtype[Any]
    scales: tuple[float, ...] = ()
    zero_points: tuple[int, ...] = ()

    @property
    def zero_point(self) -> int:
        return self.zero_points[0] if self.zero_points else 0

    @property
    def byte_size(self) -> int:
        return math.prod(self.shape) * self.dtype.itemsize

    def __str__(self) -> str:
        text = f"{self.dtype}{list(self.shape)}"
        if not self.scales:
            return text
        more = ", ..." if len(self.scales) > 1 else ""
        return f"{text} (scale {self.scales[0]:.9g}{more}, zero point {self.zero_point}{more})"


@dataclass(frozen=True)
class Domain:
    """The values that make sense for an input, and the one among them that stands for zero."""

    low: float
    zero: float
    high: float


@dataclass(frozen=True)
class Entry:
    """One way to call a model."""

    name: str
    inputs: Sequence[TensorType]
    outputs: Sequence[TensorType]
    # The positions of the inputs and the outputs that a signature names.
    labels: Mapping[str, int] = field(default_factory=dict)
    # Those of the outputs' tensors, if the format has any.
    output_names: Sequence[str] = ()


@dataclass(frozen=True)
class Logits:
    """The input of a final SOFTMAX or LOGISTIC, which may hide errors in the layer before it."""

    values: Array
    zero_point: int
    # The real size of a step of the values, and of the probabilities made from them.
    step: float
    probability_step: float
    # Whether the classes along the last axis compete, as in SOFTMAX.
    exclusive: bool


@dataclass(frozen=True, eq=False)
class Layer:
    """An operator of the original, and what it takes to exercise it."""

    label: str
    # Whether an output depends on it, and it on an input.
    matters: bool
    # Whether it gives an output, which proves little if it never changes.
    is_output: bool = False
    # For a layer that sums or multiplies: the ends at which its result saturates.
    clamp: tuple[float, float] | None = None
    # Whether its result is concatenated with others, whose common scale may be too coarse for it.
    shares_scale: bool = False
    # Whether our compiler cannot fuse its result away.
    is_stored: bool = False
    # Computes its results from other inputs, if the reference can run it alone.
    rerun: Callable[[Sequence[Array]], list[Array]] | None = None
    # For a decision: how far these inputs are from changing it.
    margin: Callable[[Sequence[Array]], float] | None = None
    # That of its result, by which the compiler's flags know it.
    name: str = ""
    has_weights: bool = False
    # Whether each element of its result is one of its inputs'.
    only_moves: bool = False

    @property
    def title(self) -> str:
        return f"{self.label} '{self.name}'" if self.name else self.label


@dataclass(frozen=True, eq=False)
class Step:
    """One run of a layer. A result is the very array that later steps take as an input."""

    layer: Layer
    inputs: Sequence[Array]
    results: Sequence[Array]
    # The calls that led to it and that a compiler inlines, so that each has a copy of the layer.
    site: tuple[object, ...] = ()


class Network(ABC):
    """A loaded model. Its state, if any, lasts from one `run` to the next."""

    entries: Sequence[Entry]

    @abstractmethod
    def run(self, entry: int, inputs: Sequence[Array]) -> list[Array]:
        """Runs one inference, or raises `ExecutionError`."""

    def handed_over(self) -> dict[str, Array]:
        """What the last inference gave to operators that no interpreter has, by name."""
        return {}


class Original(Network):
    """A source model, run by the reference for its format."""

    stateful: bool
    # Roughly the multiplications in one inference. It decides how many we can afford.
    work: int
    layers: Sequence[Layer]
    # What the last inference ran, in order.
    steps: Sequence[Step]

    def fit(self, compiled: Sequence[Entry]) -> None:
        """Changes `entries` towards a compiled model's, in the ways that a compiler's user may."""
        return

    def may_have_changed_state(self) -> bool:
        """In the last inference, which may have failed half-way."""
        return self.stateful

    @abstractmethod
    def domains(self, entry: int) -> list[Domain]:
        """The domain of each input."""

    def find_step(self, entry: int, output: int) -> float | None:
        """The scale that a float output was dequantised from, if it was."""
        return None

    def logits(self, entry: int) -> list[Logits]:
        """What the last inference fed to the classifiers at the entry's outputs."""
        return []

    def notes(self) -> list[str]:
        """What the user should know about how the expected values were made."""
        return []


class Compiled(Network):
    """A compiled model, run as firmware would, with the simulator for an NPU."""

    npu_operators: int
    cpu_operators: Sequence[str]
    # Whether our compiler made it, and `histories` leaves out no operator.
    is_transparent = False

    @abstractmethod
    def histories(self) -> list[Array]:
        """The history of each element that it has computed; see `simulator.Program.histories`."""

    def warnings(self) -> list[str]:
        """What its streams do that is not known to work on an NPU."""
        return []

    def needs(self) -> list[str]:
        """What the firmware must do, beyond what a runtime and a driver do as they come."""
        return []

    def expect(self, entries: Sequence[Entry]) -> None:
        """Takes from the original's entries whatever this format leaves to the caller."""

    def notes(self) -> list[str]:
        """What the user should know about how the model has run."""
        return []

    def find_cause(self, expected: Sequence[Array]) -> str | None:
        """Why the last inference failed or did not give `expected`, if more can be said."""
        return None

    def close(self) -> None:
        """Ends whatever `run` has started."""
        return
