"""Finds inputs on which a classifier is not saturated.

A final SOFTMAX gives 0 for nearly every class on nearly every input, so an error in the layer
before it goes unseen. The search climbs, class by class, towards inputs on which one step up or
down in that class's logit would change the output.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from ethosu_mlir.verify.inputs import Stimulus, to_type
from ethosu_mlir.verify.network import Array, Logits

# So that a class which no input can reach does not use up the whole search.
_TRIES_PER_TURN = 8
# How far a fixed-point kernel may be from the real function, in steps of its result.
_KERNEL_ERROR = 0.03


def _log_odds(logits: Logits) -> Array:
    """Each class's odds against all the others, in rows."""
    rows = logits.values.reshape(-1, logits.values.shape[-1])
    values = (rows.astype(float) - logits.zero_point) * logits.step
    if not logits.exclusive:
        return np.asarray(values)
    weights = np.exp(values - values.max(axis=1, keepdims=True))
    others = weights.sum(axis=1, keepdims=True) - weights
    tiny = np.finfo(float).tiny
    return np.asarray(np.log(weights + tiny) - np.log(others + tiny))


def _inspect(logits: Logits) -> tuple[Array, Array]:
    """For each class: whether a step down and a step up would show, and its most even odds."""
    odds = _log_odds(logits)
    levels = round(1 / logits.probability_step)

    def output(shift: float, error: float) -> Array:
        probability = (1 + np.tanh((odds + shift) / 2)) / 2
        return np.asarray(np.minimum(np.rint(probability * levels + error), levels - 1))

    limits = np.iinfo(logits.values.dtype)
    unclamped = ((logits.values > limits.min) & (logits.values < limits.max)).reshape(odds.shape)
    shows = [
        ((output(low, _KERNEL_ERROR) < output(high, -_KERNEL_ERROR)) & unclamped).any(axis=0)
        for low, high in ((-logits.step, 0), (0, logits.step))
    ]
    return np.stack(shows), odds[np.abs(odds).argmin(axis=0), np.arange(odds.shape[1])]


class Search:
    """Learns from each inference, and proposes the next."""

    def __init__(self, patterns: Iterator[Stimulus], rng: np.random.Generator) -> None:
        self._patterns = patterns
        self._rng = rng
        self._shown = np.zeros((2, 0), np.bool_)
        # For each class, the inputs that came nearest to even odds from below and from above.
        self._distances: Array = np.zeros((2, 0))
        self._nearest: Array = np.empty((2, 0), object)
        self._proposals = 0

    @property
    def classes(self) -> int:
        return int(self._shown.shape[1])

    @property
    def hidden(self) -> Array:
        """The classes in whose logit an error of one step could still go unseen."""
        return np.flatnonzero(~self._shown.all(axis=0))

    def observe(self, stimulus: Stimulus, heads: Sequence[Logits]) -> bool:
        """Returns whether this inference shows something that no earlier one did."""
        if not heads:
            return False
        shows, odds = (np.hstack(parts) for parts in zip(*map(_inspect, heads), strict=True))
        if not self.classes:
            self._shown = np.zeros_like(shows)
            self._distances = np.full(shows.shape, np.inf)
            self._nearest = np.empty(shows.shape, object)
        distances = np.where([odds <= 0, odds > 0], np.abs(odds), np.inf)
        self._nearest[(distances <= self._distances) & np.isfinite(distances)] = stimulus
        self._distances = np.minimum(distances, self._distances)
        news = bool((shows & ~self._shown).any())
        self._shown |= shows
        return news

    def propose(self) -> Stimulus:
        hidden = self.hidden
        target = hidden[self._proposals // _TRIES_PER_TURN % len(hidden)]
        self._proposals += 1
        known = [stimulus for stimulus in self._nearest[:, target] if stimulus is not None]
        # Even odds lie somewhere between an input on which the class wins and one on which it
        # loses.
        if len(known) == 2 and self._rng.random() < 0.7:
            return _move(known[0], known[0], known[1], self._rng.uniform(0.2, 0.8))
        # Without both, add a fresh pattern to the best input, or fade the one into the other.
        origin = known[0] if self._rng.random() < 0.3 else next(self._patterns)
        share = self._rng.choice([-1, 1]) * 2 ** self._rng.uniform(-4, 0)
        return _move(known[0], origin, next(self._patterns), share)


def _move(start: Stimulus, origin: Stimulus, goal: Stimulus, share: float) -> Stimulus:
    """`start`, plus a share of the way from `origin` to `goal`."""
    arrays = []
    for x, a, b in zip(start.arrays, origin.arrays, goal.arrays, strict=True):
        # All three lie in the input's domain, so whatever lies between their extremes does too.
        known = np.stack([x, a, b])
        moved = x + share * (b.astype(float) - a)
        arrays.append(to_type(np.clip(moved, known.min(), known.max()), x.dtype) if x.size else x)
    return Stimulus("searched", arrays)
