"""Runs an original once, and checks any number of compiled models against the results."""

import contextlib
import functools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from ethosu_mlir.errors import ExecutionError, InputError
from ethosu_mlir.files import Source
from ethosu_mlir.verify.coverage import Coverage
from ethosu_mlir.verify.formats import open_compiled, open_in_firmware, open_original
from ethosu_mlir.verify.inner import Findings, InnerTensors, Trace
from ethosu_mlir.verify.inputs import Stimulus, from_user, generate
from ethosu_mlir.verify.network import Array, Compiled, Entry, Original, Step
from ethosu_mlir.verify.report import (
    Report,
    compare_handed_over,
    compare_interfaces,
    compare_outputs,
    describe_new_edges,
)
from ethosu_mlir.verify.search import Search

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
# The seconds after which firmware that has not finished an inference is taken to hang.
FIRMWARE_TIMEOUT = 300


@dataclass(frozen=True)
class Inference:
    entry: int
    stimulus: Stimulus
    outputs: Sequence[Array]
    handed_over: Mapping[str, Array] = field(default_factory=dict)
    steps: Sequence[Step] = ()


class Reference:
    """A series of inferences of an original model, with their results.

    `inputs` are the caller's own arrays for the first entry point, and run first. Then come
    `inferences` generated inputs for each entry point. By default their number suits the size of
    the model, and searches add inputs that reach every layer, and that keep a classifier from
    saturating.

    `like` is a model compiled with --input-shape or --io-type. The original then runs with its
    open dimensions set as they are there, and with integers at the same float edges.
    """

    def __init__(
        self,
        original: Source,
        *,
        inputs: Sequence[Array] = (),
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
        for stimulus in list(from_user(inputs, self.entries[0].inputs)):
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
    ) -> Report:
        """Raises `InputError` if the file is bad. Any other fault of the file is in the report.

        With `firmware`, the model runs in Arm's firmware on QEMU. That raises
        `FirmwareLimitError` for a model that the firmware cannot run.
        """
        network = _open(compiled, firmware, firmware_timeout)
        with contextlib.closing(network):
            failure = self._compare_interfaces(network)
            inner = Findings(0, failure, {}) if failure else self._examine(network)
        distinct = self._count_distinct()
        return Report(
            failure=inner.mismatch,
            inferences=len(self.inferences),
            values=sum(array.size for each in self.inferences for array in each.outputs),
            distinct_values=distinct,
            npu_operators=network.npu_operators,
            cpu_operators=network.cpu_operators,
            notes=[*self.notes, *network.notes()],
            warnings=network.warnings() if inner.mismatch else self._warnings(network, distinct),
            needs=[] if inner.mismatch else network.needs(),
            inner_tensors=inner.confirmed,
            unexercised=[] if inner.mismatch else self._list_gaps(inner),
        )

    def _examine(self, network: Compiled) -> Findings:
        """Which tensors are fused away shows only now, so they may call for more inputs."""
        done = 0
        while not (failure := self._replay(network, done)):
            done = len(self.inferences)
            findings = self._inner.examine(network.histories(), network.is_transparent)
            if not findings.gaps or not self._extend():
                return findings
        return Findings(0, failure, {})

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
        return InnerTensors(
            [
                Trace(each.steps, [*each.outputs, *each.handed_over.values()])
                for each in self.inferences
            ]
        )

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

    def _replay(self, network: Compiled, start: int) -> str | None:
        for number, inference in enumerate(self.inferences[start:], start + 1):
            try:
                outputs = network.run(inference.entry, inference.stimulus.arrays)
                failure = compare_handed_over(inference.handed_over, network.handed_over())
                failure = failure or compare_outputs(inference.outputs, outputs)
            except ExecutionError as error:
                failure = str(error)
            if failure:
                name = self.entries[inference.entry].name
                signature = f" of signature '{name}'" if len(self.entries) > 1 else ""
                if cause := network.find_cause(inference.outputs):
                    failure += f"\nCause: {cause}"
                return f"inference {number}{signature} ({inference.stimulus.name}): {failure}"
        return None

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
    inputs: Sequence[Array] = (),
    inferences: int | None = None,
    seed: int = 0,
    firmware: bool = False,
    firmware_timeout: float = FIRMWARE_TIMEOUT,
) -> Report:
    """Checks one compiled model. Each model is a path or bytes; see `Reference` for the rest."""
    network = _open(compiled, firmware, firmware_timeout)
    reference = Reference(original, inputs=inputs, inferences=inferences, seed=seed, like=network)
    return reference.verify(network)
