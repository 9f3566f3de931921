"""Tracks which layers the inputs have exercised, and steers the inputs toward the rest."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from ethosu_mlir.verify.inputs import Stimulus, to_type
from ethosu_mlir.verify.network import Array, Domain, Layer, Step

# A move may be as small as this share of an input's domain.
_FINEST_MOVE = 2.0**-10


@dataclass
class _Record:
    """What a layer has given so far."""

    first: object
    has_varied: bool = False
    was_unclamped: bool = False
    # For a decision that has not varied: the inputs that came nearest to changing it.
    margin: float = math.inf
    nearest: Stimulus | None = None
    entry: int = 0

    @property
    def is_live(self) -> bool:
        return self.has_varied and self.was_unclamped


class Coverage:
    def __init__(self, layers: Sequence[Layer], rng: np.random.Generator) -> None:
        self._layers = [layer for layer in layers if layer.matters]
        self._records: dict[Layer, _Record] = {}
        self._rng = rng

    def observe(self, entry: int, stimulus: Stimulus, steps: Sequence[Step]) -> bool:
        """Returns whether this inference brings a layer nearer to being exercised."""
        news = False
        for step in steps:
            layer, record = step.layer, self._records.get(step.layer)
            if not layer.matters or (record and record.is_live):
                continue
            values = step.results[0]
            if not values.size:
                continue
            before = record and (record.has_varied, record.was_unclamped)
            record = self._records.setdefault(layer, _Record(values.flat[0]))
            record.has_varied |= bool((values != record.first).any())
            record.was_unclamped |= bool(is_unclamped(values, layer).any())
            news |= before != (record.has_varied, record.was_unclamped)
            # An equal margin counts, so that the search can cross level ground.
            if layer.margin and (margin := layer.margin(step.inputs)) <= record.margin:
                record.margin, record.nearest, record.entry = margin, stimulus, entry
        return news

    def find_gaps(self) -> dict[Layer, str]:
        """The layers that have not been exercised, and why."""
        gaps = {}
        for layer in self._layers:
            if not (record := self._records.get(layer)):
                gaps[layer] = "it never ran"
            elif layer.is_output and not record.has_varied:
                gaps[layer] = f"it gives an output, which was always {record.first}"
            elif not record.was_unclamped:
                gaps[layer] = "its result was always saturated"
        return gaps

    def find_constant(self) -> list[Layer]:
        """The layers whose sums were too small to change their results."""
        records = self._records.items()
        return [
            layer
            for layer, own in records
            if layer.clamp and own.was_unclamped and not own.has_varied
        ]

    def propose(
        self, entry: int, patterns: Iterator[Stimulus], domains: Sequence[Domain]
    ) -> Stimulus:
        """An input near one that almost changed a decision, or else a fresh one."""
        starts = [
            record.nearest
            for record in self._records.values()
            if record.nearest and record.entry == entry and not record.has_varied
        ]
        pattern = next(patterns)
        if starts and self._rng.random() < 0.8:
            arrays = starts[self._rng.integers(len(starts))].arrays
            share = self._rng.choice([-1, 1]) * _FINEST_MOVE ** self._rng.random()
        else:
            # A pattern at any strength, around any level.
            level = self._rng.choice([0, self._rng.uniform(-1, 1)])
            arrays = [
                np.full(array.shape, _find_level(domain, level))
                for array, domain in zip(pattern.arrays, domains, strict=True)
            ]
            share = self._rng.choice([-4, 4]) * _FINEST_MOVE ** self._rng.random()
        moves = zip(arrays, pattern.arrays, domains, strict=True)
        return Stimulus("steered", [_move(x, share, toward, domain) for x, toward, domain in moves])


def is_unclamped(values: Array, layer: Layer) -> Array:
    if not layer.clamp:
        return np.ones(values.shape, np.bool_)
    low, high = layer.clamp
    return np.asarray((low < values) & (values < high))


def _find_level(domain: Domain, level: float) -> float:
    return domain.zero + abs(level) * ((domain.high if level > 0 else domain.low) - domain.zero)


def _move(start: Array, share: float, pattern: Array, domain: Domain) -> Array:
    moved = start + share * (pattern.real.astype(float) - domain.zero)
    return to_type(np.clip(moved.real, domain.low, domain.high), pattern.dtype)
