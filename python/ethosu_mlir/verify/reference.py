"""Runs an original once, and checks any number of compiled models against the results."""

import contextlib
import functools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from ethosu_mlir.errors import ExecutionError, InputError
from ethosu_mlir.files import Source
from ethosu_mlir.verify.accuracy import Accuracy, count_steps, measure
from ethosu_mlir.verify.coverage import Coverage
from ethosu_mlir.verify.formats import open_compiled, open_in_firmware, open_original
from ethosu_mlir.verify.inner import Findings, InnerTensors, Trace
from ethosu_mlir.verify.inputs import Stimulus, generate
from ethosu_mlir.verify.network import Array, Compiled, Entry, Original, Step
from ethosu_mlir.verify.report import (
    Report,
    compare,
    compare_handed_over,
    compare_interfaces,
    describe_new_edges,
)
from ethosu_mlir.verify.search import Search
from ethosu_mlir.verify.user_data import Data, from_user, read_dumps

# The default effort is a number of multiplications, not a time, so that runs repeat exactly.
_PATTERN_WORK = 10**9
_SEARCH_WORK = 4 * 10**9
_FEWEST_PATTERNS = 6
_MOST_PATTERNS = 20
# Streaming models need many frames to fill their state.
_MOST_STATEFUL_PATTERNS = 64
_MOST_SEARCH_TRIALS = 600
_GROWTH = 4
_HELD_FRAMES = 16
_FEW_VALUES = 16
# Floats of which a larger share is clipped were probably meant as the stored integers.
_MOST_CLIPPED = 0.05
# The seconds after which firmware that has not finished an inference is taken to hang.
FIRMWARE_TIMEOUT = 300


@dataclass(frozen=True)
class Inference:
    entry: int
    stimulus: Stimulus
    outputs: Sequence[Array]
    handed_over: Mapping[str, Array] = field(default_factory=dict)
    steps: Sequence[Step] = ()

    @property
    def trace(self) -> Trace:
        return Trace(self.steps, [*self.outputs, *self.handed_over.values()])


@dataclass
class _Replay:
    """What a compiled model has made of the first inferences."""

    tolerance: float | None
    outputs: list[Sequence[Array]] = field(default_factory=list)
    failure: str | None = None
    first_difference: str | None = None


class Reference:
    """A series of inferences of an original model, with their results.

    `inputs` are the caller's own arrays for the first entry point, and run first. Floats for a
    quantised input are quantised. Then come
    `inferences` generated inputs for each entry point. By default their number suits the size of
    the model, and searches add inputs that reach every layer, and that keep a classifier from
    saturating.

    `like` is a model compiled with --input-shape, --io-type or --expose. The original then runs
    with its open dimensions set as they are there, and with the same inputs and outputs.
    """

    def __init__(
        self,
        original: Source,
        *,
        inputs: Sequence[Data] = (),
        inferences: int | None = None,
        seed: int = 0,
        like: Source | Compiled | None = None,
    ) -> None:
        # Refuse a bad file before spending time on the original.
        wanted = [] if like is None else _open(like).entries
        self._network = network = open_original(original)
        declared = network.entries
        network.fit(wanted)
        self.entries = network.entries
        self.inferences: list[Inference] = []
        self._refusals: list[str] = []

        rng = np.random.default_rng(seed)
        self._domains = [network.domains(index) for index in range(len(self.entries))]
        self._patterns = [
            generate(entry.inputs, own, rng)
            for entry, own in zip(self.entries, self._domains, strict=True)
        ]
        self._searches = [Search(series, rng) for series in self._patterns]
        self._coverage = Coverage(network.layers, rng)
        self._most_trials = 0
        for stimulus in from_user(inputs, self.entries[0].inputs):
            self._record(0, stimulus, required=True)
        # Entry points take turns, because they may share state.
        for _ in range(_count_patterns(network) if inferences is None else inferences):
            for entry, series in enumerate(self._patterns):
                self._record(entry, next(series))
        if not self.inferences:
            raise InputError(self._refusals[0] if self._refusals else "there is no input to run")
        if inferences is None:
            self._most_trials = min(_SEARCH_WORK // network.work, _MOST_SEARCH_TRIALS)
            self._steer()
            self._search()
        if _input_shapes(self.entries) != _input_shapes(declared):
            self.entries = self._observe_entries()
        self.notes = [*network.notes(), *describe_new_edges(declared, self.entries)]

    def verify(
        self,
        compiled: Source | Compiled,
        *,
        firmware: bool = False,
        firmware_timeout: float = FIRMWARE_TIMEOUT,
        tolerance: float | None = None,
        dumps: Sequence[Data] = (),
    ) -> Report:
        """Raises `InputError` if the file is bad. Any other fault of the file is in the report.

        With `firmware`, the model runs in Arm's firmware on QEMU. That raises
        `FirmwareLimitError` for a model that the firmware cannot run.

        With a `tolerance`, outputs may be so many steps off, and inner tensors are not compared.
        `dumps` are the outputs that a board gave for the first of the caller's inputs.
        """
        if dumps and not self.inferences[0].stimulus.is_from_user:
            raise InputError("a dump needs the input that the board ran: give it with --input")
        dumped = read_dumps(dumps, self.inferences[0].outputs) if dumps else []
        network = _open(compiled, firmware, firmware_timeout)
        replay = _Replay(tolerance)
        with contextlib.closing(network):
            failure = self._compare_interfaces(network)
            inner = Findings(0, failure, {}) if failure else self._examine(network, replay)
        notes = [*self.notes, *network.notes()]
        if dumped and not inner.mismatch:
            inner = replace(inner, mismatch=self._compare_dumps(dumped, replay))
            notes += [] if inner.mismatch else ["Board: the dumped outputs are right"]
        distinct = self._count_distinct()
        return Report(
            failure=inner.mismatch,
            inferences=len(self.inferences),
            values=sum(array.size for each in self.inferences for array in each.outputs),
            distinct_values=distinct,
            npu_operators=network.npu_operators,
            cpu_operators=network.cpu_operators,
            notes=notes,
            warnings=network.warnings() if inner.mismatch else self._warnings(network, distinct),
            needs=[] if inner.mismatch else network.needs(),
            inner_tensors=inner.confirmed,
            unexercised=[] if inner.mismatch else self._list_gaps(inner),
            first_difference=replay.first_difference,
            accuracy=self._measure_accuracy(replay),
            tolerance=tolerance,
        )

    def _examine(self, network: Compiled, replay: _Replay) -> Findings:
        """Which tensors are fused away shows only now, so they may call for more inputs."""
        while True:
            self._replay(network, replay)
            if replay.failure or replay.tolerance is not None:
                return Findings(0, replay.failure, {})
            findings = self._inner.examine(network.histories(), network.is_transparent)
            if not findings.gaps or not self._extend():
                replay.first_difference = findings.wrong.title if findings.wrong else None
                return findings

    def _extend(self) -> bool:
        """Makes the series several times as long, if the budget allows."""
        before = len(self.inferences)
        for trial in range(before, min(_GROWTH * before, self._most_trials)):
            self._record(*self._propose(trial))
        if len(self.inferences) > before:
            del self._inner
        return len(self.inferences) > before

    @functools.cached_property
    def _inner(self) -> InnerTensors:
        return InnerTensors([each.trace for each in self.inferences])

    def _list_gaps(self, inner: Findings) -> list[str]:
        called = {inference.entry for inference in self.inferences}
        idle = [entry for index, entry in enumerate(self.entries) if index not in called]
        layers = self._coverage.find_gaps()
        layers |= {layer: why for layer, why in inner.gaps.items() if layer not in layers}
        return [
            *(f"entry point '{entry.name}': no input ran" for entry in idle),
            *(f"{layer.label}: {why}" for layer, why in layers.items()),
        ]

    def _compare_interfaces(self, network: Compiled) -> str | None:
        network.expect(self.entries)
        failure = compare_interfaces(self.entries, network.entries)
        if not failure:
            return None
        # The original may declare a placeholder where the compiled model has the true shape.
        observed = self._observe_entries()
        network.expect(observed)
        return failure if compare_interfaces(observed, network.entries) else None

    def _observe_entries(self) -> list[Entry]:
        """The entries, with the shapes that their outputs really had."""
        entries = list(self.entries)
        for inference in self.inferences:
            entry = entries[inference.entry]
            pairs = zip(entry.outputs, inference.outputs, strict=True)
            outputs = [replace(tensor, shape=array.shape) for tensor, array in pairs]
            entries[inference.entry] = replace(entry, outputs=outputs)
        return entries

    def _record(
        self, entry: int, stimulus: Stimulus, *, required: bool = False, only_news: bool = False
    ) -> None:
        network = self._network
        try:
            outputs = network.run(entry, stimulus.arrays)
        except ExecutionError as error:
            # A pattern may lie outside an operator's domain, as a negative number does for RSQRT.
            # It can be left out, unless the part of the model that ran has changed the state.
            message = f"the original does not run on {stimulus.name}: {error}"
            if required or network.may_have_changed_state():
                raise InputError(message) from None
            self._refusals.append(message)
            return
        news = self._searches[entry].observe(stimulus, network.logits(entry))
        news |= self._coverage.observe(entry, stimulus, network.steps)
        if news or network.stateful or not only_news:
            self.inferences.append(
                Inference(entry, stimulus, outputs, network.handed_over(), network.steps)
            )

    def _propose(self, trial: int) -> tuple[int, Stimulus]:
        entry = trial % len(self.entries)
        return entry, self._coverage.propose(entry, self._patterns[entry], self._domains[entry])

    def _steer(self) -> None:
        for trial in range(self._most_trials):
            if not self._coverage.find_gaps():
                break
            self._record(*self._propose(trial), only_news=True)

    def _search(self) -> None:
        for entry, search in enumerate(self._searches):
            for trial in range(self._most_trials):
                if not search.hidden.size:
                    break
                # State takes a while to follow the input.
                if not self._network.stateful or trial % _HELD_FRAMES == 0:
                    stimulus = search.propose()
                self._record(entry, stimulus, only_news=True)

    def _replay(self, network: Compiled, replay: _Replay) -> None:
        """Goes on after a mismatch, since it takes many inferences to tell where that arises."""
        first_wrong = None
        for inference in self.inferences[len(replay.outputs) :]:
            try:
                outputs = network.run(inference.entry, inference.stimulus.arrays)
            except ExecutionError as error:
                replay.failure = replay.failure or self._explain(str(error), inference, network)
                return
            replay.outputs.append(outputs)
            if replay.failure:
                continue
            wrong = self._find_differences(inference, outputs, replay.tolerance)
            handed_over = compare_handed_over(inference.handed_over, network.handed_over())
            if failure := handed_over or next(iter(wrong.values()), None):
                replay.failure = self._explain(failure, inference, network)
                first_wrong = inference.trace, [inference.outputs[position] for position in wrong]
        if first_wrong and (layers := self._inner.locate(network.histories(), *first_wrong)):
            replay.first_difference = ", or fused with it, ".join(own.title for own in layers[:2])
            replay.first_difference += "".join(f" or {own.title}" for own in layers[2:])

    def _find_differences(
        self, inference: Inference, outputs: Sequence[Array], tolerance: float | None
    ) -> dict[int, str]:
        """By position, what is wrong with each output that is."""
        differences = {}
        for position, (want, got) in enumerate(zip(inference.outputs, outputs, strict=True)):
            if not (difference := compare(want, got)):
                continue
            if tolerance is not None and want.shape == got.shape:
                step = self._network.find_step(inference.entry, position)
                if count_steps(want, got, step).max() <= tolerance:
                    continue
            differences[position] = f"output {position} {difference}"
        return differences

    def _explain(self, failure: str, inference: Inference, network: Compiled) -> str:
        number = next(i for i, each in enumerate(self.inferences, 1) if each is inference)
        name = self.entries[inference.entry].name
        signature = f" of signature '{name}'" if len(self.entries) > 1 else ""
        if cause := network.find_cause(inference.outputs):
            failure += f"\nCause: {cause}"
        return f"inference {number}{signature} ({inference.stimulus.name}): {failure}"

    def _compare_dumps(self, dumps: Sequence[Array], replay: _Replay) -> str | None:
        """The board should agree with the simulator even where the model is inexact."""
        inference = self.inferences[0]
        if not (
            wrong := self._find_differences(
                replace(inference, outputs=replay.outputs[0]), dumps, None
            )
        ):
            return None
        producers = (
            (step.layer, position)
            for step in inference.steps
            for position in wrong
            if any(array is inference.outputs[position] for array in step.results)
        )
        layer, position = next(producers, (None, min(wrong)))
        if layer:
            replay.first_difference = (
                f"the result of {layer.title} is the first dumped one to differ"
            )
        return f"the compiled model is right on the simulator, but the board's {wrong[position]}"

    def _measure_accuracy(self, replay: _Replay) -> list[Accuracy]:
        """Of the first entry point. The classes of generated inputs mean little."""
        runs = [
            pair for pair in zip(self.inferences, replay.outputs, strict=False) if not pair[0].entry
        ]
        is_exact = not any(self._find_differences(*run, None) for run in runs)
        runs = [run for run in runs if run[0].stimulus.is_from_user] or runs
        if not runs or (is_exact and replay.tolerance is None):
            return []
        results = []
        for position in range(len(self.entries[0].outputs)):
            pairs = [
                (inference.outputs[position], outputs[position]) for inference, outputs in runs
            ]
            if all(want.shape == got.shape for want, got in pairs):
                results.append(measure(position, pairs, self._network.find_step(0, position)))
        return results

    def _count_distinct(self) -> int:
        """The different values that each output took, summed over the outputs."""
        seen: dict[tuple[int, int], list[Array]] = {}
        for inference in self.inferences:
            for position, array in enumerate(inference.outputs):
                seen.setdefault((inference.entry, position), []).append(array.ravel())
        return sum(np.unique(np.concatenate(arrays)).size for arrays in seen.values())

    def _warnings(self, network: Compiled, distinct: int) -> list[str]:
        warnings = network.warnings()
        if not network.npu_operators:
            warnings.append("the compiled model has no NPU operator")
        if distinct < _FEW_VALUES:
            warnings.append(
                f"only {distinct} distinct output values, so errors could go unseen; "
                "add real data with --input"
            )
        if hidden := sum(search.hidden.size for search in self._searches):
            classes = sum(search.classes for search in self._searches)
            warnings.append(
                f"{hidden} of {classes} classes stayed saturated, so an error of one step in "
                "their logits could go unseen; add real data with --input"
            )
        if flat := self._coverage.find_flat_pieces():
            warnings.append(
                f"{len(flat)} part(s) of a concatenation never changed, so errors in their weights "
                f"could go unseen; the first is {flat[0].label}"
            )
        if (clipped := max(own.stimulus.clipped for own in self.inferences)) > _MOST_CLIPPED:
            warnings.append(
                f"up to {clipped:.0%} of the floats in your inputs lie outside the model's range; "
                "scale them as in training, or give integers"
            )
        if self._refusals:
            warnings.append(f"left out {len(self._refusals)} inputs; {self._refusals[0]}")
        return warnings


def _open(
    model: Source | Compiled, firmware: bool = False, timeout: float = FIRMWARE_TIMEOUT
) -> Compiled:
    if isinstance(model, Compiled):
        return model
    return open_in_firmware(model, timeout) if firmware else open_compiled(model)


def _input_shapes(entries: Sequence[Entry]) -> list[tuple[int, ...]]:
    return [tensor.shape for entry in entries for tensor in entry.inputs]


def _count_patterns(network: Original) -> int:
    most = _MOST_STATEFUL_PATTERNS if network.stateful else _MOST_PATTERNS
    return max(_FEWEST_PATTERNS, min(_PATTERN_WORK // network.work, most))


def verify(
    original: Source,
    compiled: Source,
    *,
    inputs: Sequence[Data] = (),
    inferences: int | None = None,
    seed: int = 0,
    firmware: bool = False,
    firmware_timeout: float = FIRMWARE_TIMEOUT,
    tolerance: float | None = None,
    dumps: Sequence[Data] = (),
) -> Report:
    """Checks one compiled model. Each model is a path or bytes; see `Reference` for the rest."""
    network = _open(compiled, firmware, firmware_timeout)
    reference = Reference(original, inputs=inputs, inferences=inferences, seed=seed, like=network)
    return reference.verify(network, tolerance=tolerance, dumps=dumps)
