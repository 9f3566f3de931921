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

    first: Array
    has_varied: bool = False
    was_unclamped: bool = False
    # For a decision: the inputs that came nearest to changing it.
    margin: float = math.inf
    nearest: Stimulus | None = None
    entry: int = 0


class Coverage:
    def __init__(self, layers: Sequence[Layer], rng: np.random.Generator) -> None:
        self._layers = [layer for layer in layers if layer.matters]
        self._records: dict[Layer, _Record] = {}
        self._rng = rng
        self._inferences = 0

    def observe(self, entry: int, stimulus: Stimulus, steps: Sequence[Step]) -> bool:
        """Returns whether this inference brings a layer nearer to being exercised."""
        news = False
        self._inferences += 1
        for step in steps:
            layer, record = step.layer, self._records.get(step.layer)
            values = step.results[0] if layer.matters else None
            if values is None or not values.size:
                continue
            before = record and (record.has_varied, record.was_unclamped)
            record = self._records.setdefault(layer, _Record(values))
            record.has_varied = record.has_varied or values.tobytes() != record.first.tobytes()
            record.was_unclamped = record.was_unclamped or bool(is_unclamped(values, layer).any())
            news |= before != (record.has_varied, record.was_unclamped)
            # An equal margin counts, so that the search can cross level ground.
            if layer.margin and (margin := layer.margin(step.inputs)) <= record.margin:
                record.margin, record.nearest, record.entry = margin, stimulus, entry
        return news

    def _is_flat(self, record: _Record) -> bool:
        """Nothing changes within one inference, so there the elements must differ instead."""
        if self._inferences == 1 and np.unique(record.first).size > 1:
            return False
        return not record.has_varied

    def find_gaps(self) -> dict[Layer, str]:
        """The layers that have not been exercised, and why."""
        gaps = {}
        for layer in self._layers:
            if not (record := self._records.get(layer)):
                gaps[layer] = "it never ran"
            elif layer.is_output and self._is_flat(record):
                values = np.unique(record.first)
                behaviour = f"was always {values[0]}" if values.size == 1 else "never changed"
                gaps[layer] = f"it gives an output, which {behaviour}"
            elif not record.was_unclamped:
                gaps[layer] = "its result was always saturated"
            elif layer.clamp and self._is_flat(record) and not layer.shares_scale:
                gaps[layer] = "its result never changed"
        return gaps

    def find_flat_pieces(self) -> list[Layer]:
        """The parts of concatenations whose sums were too small to change their results."""
        return [
            layer
            for layer, own in self._records.items()
            if layer.clamp and layer.shares_scale and own.was_unclamped and self._is_flat(own)
        ]

    def propose(
        self, entry: int, patterns: Iterator[Stimulus], domains: Sequence[Domain]
    ) -> Stimulus:
        """An input near one that almost changed a decision, or else a fresh one."""
        decisions = [own for own in self._records.values() if own.nearest and own.entry == entry]
        stuck = [own for own in decisions if not own.has_varied]
        starts = [own.nearest for own in stuck or decisions if own.nearest]
        pattern = next(patterns)
        if starts and self._rng.random() < (0.8 if stuck else 0.5):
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
