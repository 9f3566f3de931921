"""The seeded patterns to verify on."""

import itertools
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from ethosu_mlir.verify.network import Array, Domain, TensorType

Shape = tuple[int, ...]
# Gives values from -1 to 1, in an array that broadcasts to the shape.
Pattern = Callable[[Shape, np.random.Generator], Array]


@dataclass(frozen=True)
class Stimulus:
    """The inputs of one inference."""

    name: str
    arrays: Sequence[Array]
    is_from_user: bool = False
    # Of the user's floats that had to be quantised, the share that lay outside the inputs' range.
    clipped: float = 0


def _axes(shape: Shape) -> list[Array]:
    """A coordinate from 0 to 1 along each axis."""
    return list(np.meshgrid(*(np.linspace(0, 1, n) for n in shape), indexing="ij", sparse=True))


def _stretch(values: Array) -> Array:
    span = np.ptp(values)
    return np.asarray(2 * (values - values.min()) / span - 1 if span else np.clip(values, -1, 1))


def _noise(shape: Shape, rng: np.random.Generator) -> Array:
    return rng.uniform(-1, 1, shape)


def _extremes(shape: Shape, rng: np.random.Generator) -> Array:
    return np.sign(_noise(shape, rng))


def _gradient(shape: Shape, rng: np.random.Generator) -> Array:
    return _stretch(np.asarray(sum(rng.normal() * axis for axis in _axes(shape))))


def _waves(shape: Shape, rng: np.random.Generator) -> Array:
    phase = sum(rng.uniform(-1, 1) * n**0.7 * x for n, x in zip(shape, _axes(shape), strict=True))
    return np.asarray(np.sin(np.pi * (phase + rng.uniform(0, 2))))


def _blobs(shape: Shape, rng: np.random.Generator) -> Array:
    total = np.zeros(shape)
    for _ in range(6):
        blob = np.asarray(rng.normal())
        for axis in _axes(shape):
            blob = blob * np.exp(-(((axis - rng.uniform()) / rng.uniform(0.1, 0.6)) ** 2))
        total += blob
    return _stretch(total)


def _patches(shape: Shape, rng: np.random.Generator) -> Array:
    """Flat rectangles with sharp edges."""
    counts = [int(rng.integers(min(n, 2), min(n, 12) + 1)) for n in shape]
    cells = np.ix_(*(np.arange(n) * count // n for n, count in zip(shape, counts, strict=True)))
    return np.asarray(_noise(tuple(counts), rng)[cells])


def _lowest(shape: Shape, rng: np.random.Generator) -> Array:
    return np.asarray(-1.0)


def _highest(shape: Shape, rng: np.random.Generator) -> Array:
    return np.asarray(1.0)


_VARIED: Sequence[Pattern] = (_noise, _blobs, _waves, _patches, _gradient)

# Patterns and their loudness, the most telling first, since a large model gets only a few.
_OPENING: Sequence[tuple[Pattern, float]] = (
    (_noise, 1),
    (_blobs, 1),
    (_noise, 0.35),
    (_waves, 1),
    (_extremes, 1),
    (_patches, 0.8),
    (_gradient, 1),
    (_waves, 0.5),
    (_lowest, 1),
    (_highest, 1),
)


def to_type(values: Array, dtype: np.dtype[np.generic]) -> Array:
    """Rounds values that are already within the range of the type."""
    return np.asarray(values if dtype.kind in "fc" else np.rint(values)).astype(dtype)


def _fill(values: Array, loudness: float, tensor: TensorType, domain: Domain) -> Array:
    """Maps -1..1 to a window around zero. Loudness is the share of the domain's bits in use."""
    span = domain.high - domain.low
    steps = span if tensor.dtype.kind in "iu" else 255
    reach = span * max(steps, 1) ** (loudness - 1)
    low, high = max(domain.low, domain.zero - reach), min(domain.high, domain.zero + reach)
    # Half a step more at each end makes the extremes as likely as other values.
    margin = 0 if tensor.dtype.kind in "fc" else 0.5
    spread = (low + high) / 2 + values * ((high - low) / 2 + margin)
    return to_type(np.broadcast_to(np.clip(spread, low, high), tensor.shape), tensor.dtype)


def generate(
    tensors: Sequence[TensorType], domains: Sequence[Domain], rng: np.random.Generator
) -> Iterator[Stimulus]:
    """An endless series of inputs."""
    rest = ((pattern, rng.uniform(0.3, 1)) for pattern in itertools.cycle(_VARIED))
    for pattern, loudness in itertools.chain(_OPENING, rest):
        arrays = [
            _fill(pattern(t.shape, rng) if all(t.shape) else np.zeros(()), loudness, t, domain)
            for t, domain in zip(tensors, domains, strict=True)
        ]
        yield Stimulus(("quiet " if loudness < 0.7 else "") + pattern.__name__[1:], arrays)
