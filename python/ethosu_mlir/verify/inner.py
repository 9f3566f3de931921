"""Compares inner tensors, which show the errors that a saturated output hides.

A compiled file does not say where its inner tensors lie: that would cost flash. So an element is
known by its history, a number that depends on the values that it took in all the inferences. A
tensor of the original is *confirmed* if the compiled model has computed each of its histories,
whatever the stripes and the layout.

Any other tensor was fused away, or is wrong. It counts only if an error in it would have changed a
confirmed tensor or an output: one of a single step, for a layer that sums or multiplies.
"""

import functools
import itertools
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ethosu_mlir.errors import ExecutionError
from ethosu_mlir.simulator import HISTORY_FACTOR
from ethosu_mlir.verify.coverage import is_unclamped
from ethosu_mlir.verify.network import Array, Layer, Step

# A decoy is a history with one value moved by a step. This many are tried for a tensor, and this
# many must be absent, or else its own histories may have been found by chance.
_DECOYS = 512
_ABSENT_DECOYS = 8
# An error is planted in this many runs before it is taken to have no effect, or in more if the
# steps that follow it are few.
_FEWEST_TRIALS = 24
_MOST_STEPS = 4000
# After a wrong layer, all are unconfirmed, and each costs a search.
_MOST_FINDINGS = 5
# One operation of an NPU does the work of at most so many layers.
_MOST_FUSED = 4

# A layer, and the place of one of its results.
_Key = tuple[Layer, int]
_Spoil = Callable[[Array], Array]


def add_to_history(history: Array, values: Array) -> Array:
    """As the simulator does, for the low 32 bits of each element."""
    bits = np.ascontiguousarray(values).ravel().view(f"u{min(values.itemsize, 4)}")
    updated = history + bits[:: max(values.itemsize // 4, 1)]
    updated *= np.uint32(HISTORY_FACTOR)
    return np.asarray(updated)


NO_HISTORY = np.zeros(1, np.uint32)


def _sum_up(runs: Iterable[Array]) -> Array:
    return functools.reduce(add_to_history, runs, NO_HISTORY)


def _sort_distinct(histories: Array) -> Array:
    """Sorts in place. Sorted histories are found many times faster, and np.unique is slower."""
    histories.sort()
    is_new = np.ones(histories.size, np.bool_)
    is_new[1:] = histories[1:] != histories[:-1]
    return np.asarray(histories[is_new])


@dataclass(frozen=True)
class Trace:
    """What one inference of the original ran, and the arrays that are compared in place."""

    steps: Sequence[Step]
    compared: Sequence[Array]


def _separate_sites(traces: Sequence[Trace], copies: dict[object, Layer]) -> list[Trace]:
    """Gives each inlined copy of a layer a history of its own."""

    def separate(step: Step) -> Step:
        if not step.site:
            return step
        # A call that was left in place has one history for all its sites.
        layer = copies.setdefault((step.layer, step.site), replace(step.layer, is_stored=False))
        return replace(step, layer=layer, site=())

    return [replace(trace, steps=list(map(separate, trace.steps))) for trace in traces]


class _Pool:
    """The histories of all that the compiled model has computed."""

    def __init__(self, histories: Sequence[Array]) -> None:
        self._sorted = _sort_distinct(np.concatenate([NO_HISTORY, *histories]))

    def lacks(self, histories: Array) -> Array:
        places = self._sorted.searchsorted(histories).clip(max=self._sorted.size - 1)
        return np.asarray(self._sorted[places] != histories)


class _Result:
    """One result of a layer, over all its runs. Only the elements that vary are evidence."""

    def __init__(self, runs: Sequence[Array]) -> None:
        self._runs = runs
        self.is_boolean = runs[0].dtype.kind == "b"
        self._varies = np.zeros(runs[0].size, np.bool_)
        for values in runs[1:]:
            self._varies |= (values != runs[0]).ravel()
        self._histories = _sort_distinct(_sum_up(runs)[self._varies])

    def is_found(self, pool: _Pool) -> bool:
        return not pool.lacks(self._histories).any()

    def is_partly_found(self, pool: _Pool) -> bool:
        """Whether many more of its histories are there than of the decoys, which come by chance."""
        if not self._histories.size:
            return False
        return bool(pool.lacks(self._decoys).mean() - pool.lacks(self._histories).mean() > 0.1)

    def is_telling(self, pool: _Pool) -> bool:
        """Whether a wrong tensor would not have been found too, as it is after few inferences."""
        if not self._histories.size:
            return False
        absent = pool.lacks(self._decoys)
        return bool(absent.sum() >= min(_ABSENT_DECOYS, (absent.size + 1) // 2))

    def find_missing(self, pool: _Pool) -> Array:
        missing = self._varies & pool.lacks(_sum_up(self._runs))
        return np.asarray(missing.reshape(self._runs[0].shape))

    @functools.cached_property
    def _decoys(self) -> Array:
        places = np.flatnonzero(self._varies)
        places = places[np.linspace(0, places.size - 1, min(places.size, _DECOYS)).astype(int)]
        values = np.stack([run.ravel()[places] for run in self._runs])
        values = values.view(f"u{values.itemsize}") if values.dtype.kind in "bf" else values
        # The largest is moved, since the least is often that of a ReLU.
        values[values.argmax(axis=0), np.arange(places.size)] -= 1
        return _sum_up(values)


@dataclass(frozen=True)
class Findings:
    confirmed: int
    # An inner tensor that is certainly wrong.
    mismatch: str | None
    # The layers in which an error could have gone unseen, and why.
    gaps: dict[Layer, str]
    # The layer that gives that tensor.
    wrong: Layer | None = None


class InnerTensors:
    def __init__(self, traces: Sequence[Trace]) -> None:
        self._copies: dict[object, Layer] = {}
        traces = _separate_sites(traces, self._copies)
        self._compared = {id(array) for trace in traces for array in trace.compared}
        # Each run of each layer: its trace, and its place in that.
        self._runs: dict[Layer, list[tuple[Trace, int]]] = {}
        arrays: dict[_Key, list[Array]] = {}
        for trace in traces:
            for place, step in enumerate(trace.steps):
                self._runs.setdefault(step.layer, []).append((trace, place))
                for index, array in enumerate(step.results):
                    arrays.setdefault((step.layer, index), []).append(array)
        self._results = {
            key: _Result(runs)
            for key, runs in arrays.items()
            if runs[0].size and len({array.shape for array in runs}) == 1 and runs[0].itemsize <= 8
        }

    def examine(self, histories: Sequence[Array], is_transparent: bool) -> Findings:
        pool = _Pool(histories)
        found = {key for key, result in self._results.items() if result.is_found(pool)}
        confirmed = {key for key in found if self._results[key].is_telling(pool)}
        # A condition has too few values to be telling, but a wrong one takes another branch.
        conditions = {key for key in found if self._results[key].is_boolean}
        if not is_transparent:
            conditions |= self._find_branch_conditions()
        # The tensors in which an error would be seen. Going backwards keeps each search short.
        watched = confirmed | conditions
        gaps: dict[Layer, str] = {}
        for layer in self._find_doubtful(set(watched)):
            result = None if (layer, 0) in found else self._results.get((layer, 0))
            missing = result.find_missing(pool) if result else None
            # An element may be missing because nothing needs it, but not if an output does.
            is_due = missing is not None and is_transparent and layer.is_stored
            if is_due and self._shows(layer, _invert, missing, set()):
                trace, place = self._runs[layer][0]
                first = next(iter(self.locate(histories, trace, trace.steps[place].results)), layer)
                return Findings(len(confirmed), self._blame(layer, pool), {}, first)
            if not self._is_watched(layer, missing, watched):
                error = "an error of one step" if layer.clamp else "an error"
                gaps[layer] = (
                    f"its result was not found in the compiled model, and {error} there "
                    "changes nothing that was compared"
                )
            elif (layer, 0) in found:
                watched.add((layer, 0))
            if len(gaps) == _MOST_FINDINGS:
                break
        return Findings(len(confirmed), None, dict(reversed(gaps.items())))

    def locate(
        self, histories: Sequence[Array], trace: Trace, wrong: Sequence[Array]
    ) -> list[Layer]:
        """The first layer whose result differs, of those that lead to the `wrong` outputs.

        A result that was fused away is missing too, so the layers that may be fused with that one
        follow it. There are none if the histories are too short to tell.
        """
        pool = _Pool(histories)
        [trace] = _separate_sites([trace], self._copies)
        # Going backwards, the search stops at each tensor that is confirmed.
        suspects = {id(array) for array in wrong}
        missing: list[Step] = []
        for step in reversed(trace.steps):
            places = [i for i, array in enumerate(step.results) if id(array) in suspects]
            results = [own for i in places if (own := self._results.get((step.layer, i)))]
            if not places or not step.layer.matters:
                continue
            if not all(result.is_found(pool) for result in results):
                missing.insert(0, step)
            elif results and all(result.is_telling(pool) for result in results):
                continue
            suspects.update(id(array) for array in step.inputs)
        # Old values of a state have no history in the compiled model, if they stay in place.
        missing = [step for step in missing if not step.layer.only_moves] or missing
        while missing and self._is_only_partly_needed(missing[0].layer, pool):
            del missing[0]
        return self._list_fused(missing, pool)

    def _is_only_partly_needed(self, layer: Layer, pool: _Pool) -> bool:
        result = self._results.get((layer, 0))
        if not result or layer.is_output or not result.is_partly_found(pool):
            return False
        missing = result.find_missing(pool)
        return bool(missing.any()) and not self._shows(layer, _invert, missing, set())

    def _list_fused(self, missing: Sequence[Step], pool: _Pool) -> list[Layer]:
        """The first of `missing`, and those that read it until one has surely been stored."""
        group = list(missing[:1])
        for step in missing[1:]:
            last = group[-1]
            result = self._results.get((last.layer, 0))
            if last.layer.is_stored or (result and result.is_partly_found(pool)):
                break
            if any(array is own for array in step.inputs for own in last.results):
                if step.layer.has_weights and any(own.layer.has_weights for own in group):
                    break
                group.append(step)
        return [step.layer for step in group[:_MOST_FUSED]]

    def _find_branch_conditions(self) -> set[_Key]:
        """The booleans that no layer reads. Even unseen, they show in which layers run."""
        steps = [trace.steps[place] for runs in self._runs.values() for trace, place in runs]
        read = {id(array) for step in steps for array in step.inputs}
        return {
            (step.layer, 0)
            for step in steps
            if step.results
            and step.results[0].dtype.kind == "b"
            and id(step.results[0]) not in read
        }

    def _find_doubtful(self, confirmed: set[_Key]) -> Iterator[Layer]:
        """A float is left out: it is the CPU's, or in an island that ends in integers."""
        for layer, runs in reversed(self._runs.items()):
            trace, place = runs[0]
            results = trace.steps[place].results
            if (
                layer.matters
                and results[0].dtype.kind in "biu"
                and not any((layer, index) in confirmed for index in range(len(results)))
                and not any(id(array) in self._compared for array in results)
            ):
                yield layer

    def _is_watched(self, layer: Layer, missing: Array | None, watched: set[_Key]) -> bool:
        """Whether an error in the missing elements would show, if anything needs them."""
        errors = [_nudge(layer, 1), _nudge(layer, -1)] if layer.clamp else [_invert]
        if all(self._shows(layer, spoil, missing, watched) for spoil in errors):
            return True
        return (
            missing is not None
            and not missing.all()
            and not self._shows(layer, _invert, missing, watched)
            and self._is_watched(layer, None, watched)
        )

    def _blame(self, wrong: Layer, pool: _Pool) -> str:
        missing = self._results[wrong, 0].find_missing(pool)
        return (
            f"the result of {wrong.title} differs in {missing.sum()} of {missing.size} elements, "
            f"first at {np.argwhere(missing)[0].tolist()}, though the outputs hide that"
        )

    def _shows(self, layer: Layer, spoil: _Spoil, where: Array | None, watched: set[_Key]) -> bool:
        """Whether spoiling the layer's results changes a watched tensor or an output."""
        runs = self._runs[layer]
        trace, place = runs[0]
        trials = max(_FEWEST_TRIALS, _MOST_STEPS // (len(trace.steps) - place))
        for trace, place in runs[:: -(-len(runs) // trials)]:
            results = trace.steps[place].results
            changed = {id(array): spoil(array) for array in results}
            if where is not None:
                changed[id(results[0])] = np.where(where, changed[id(results[0])], results[0])
            if self._follow(itertools.islice(trace.steps, place + 1, None), changed, watched):
                return True
        return False

    def _follow(self, steps: Iterable[Step], changed: dict[int, Array], watched: set[_Key]) -> bool:
        """`changed` has the new values of arrays, by their identity."""
        for step in steps:
            if not any(id(array) in changed for array in step.inputs):
                continue
            try:
                inputs = [changed.get(id(array), array) for array in step.inputs]
                # Where the reference cannot run one layer, the change is taken to pass through.
                results = step.layer.rerun(inputs) if step.layer.rerun else None
            except ExecutionError:
                continue
            for index, old in enumerate(step.results):
                if results and results[index].tobytes() == old.tobytes():
                    continue
                if (step.layer, index) in watched or id(old) in self._compared:
                    return True
                changed[id(old)] = results[index] if results else old
        return False


def _nudge(layer: Layer, way: int) -> _Spoil:
    """Moves a result by one step, as a wrong bias would."""

    def spoil(values: Array) -> Array:
        if values.dtype.kind not in "iu":
            return values
        limits = np.iinfo(values.dtype)
        moves = is_unclamped(values, layer) & (values != (limits.max if way > 0 else limits.min))
        return np.asarray(values + moves if way > 0 else values - moves)

    return spoil


def _invert(values: Array) -> Array:
    return np.asarray(~values) if values.dtype.kind in "biu" else values
