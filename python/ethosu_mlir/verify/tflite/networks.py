"""The two roles of a .tflite file in a verification."""

import functools
import math
from collections.abc import Sequence
from dataclasses import replace

from ethosu_mlir.errors import InputError
from ethosu_mlir.verify.driver import ORIGIN
from ethosu_mlir.verify.network import Array, Compiled, Domain, Entry, Logits, Original, Step
from ethosu_mlir.verify.report import tally
from ethosu_mlir.verify.tflite.domains import find_domain
from ethosu_mlir.verify.tflite.edges import feed, fit_inputs, fit_outputs
from ethosu_mlir.verify.tflite.executor import Executor
from ethosu_mlir.verify.tflite.firmware import Firmware
from ethosu_mlir.verify.tflite.kernel import RESHAPES, WEIGHTED
from ethosu_mlir.verify.tflite.layers import find_layers
from ethosu_mlir.verify.tflite.memory import Memory
from ethosu_mlir.verify.tflite.model import NPU_OPERATOR, STRIPS, Model, Operator, Subgraph
from ethosu_mlir.verify.tflite.needs import find_driver_needs, find_needs
from ethosu_mlir.verify.tflite.strips import StripRunner
from ethosu_mlir.verify.tflite.worker import Backend

# What it costs to hand an operator to an interpreter, and to make one value, in multiplications.
_WORK_PER_OPERATOR = 100_000
_WORK_PER_VALUE = 10


def _find_entries(model: Model) -> tuple[list[Subgraph], list[Entry]]:
    """Every subgraph that no operator calls is one, whether or not it has kept its signature."""
    called = {index for operator in model.operators() for index in operator.callees}
    signatures = {signature.subgraph: signature for signature in model.signatures}
    subgraphs, entries = [], []
    for index, subgraph in enumerate(model.subgraphs):
        signature = signatures.get(index)
        if index and not signature and (index in called or not subgraph.outputs):
            continue
        for tensor in (*subgraph.inputs, *subgraph.outputs):
            if not tensor.is_numeric:
                raise InputError(f"'{tensor.name}' has the unsupported type {tensor.type_name}")
        subgraphs.append(subgraph)
        entries.append(
            Entry(
                name=signature.name if signature else f"subgraph {index}",
                inputs=[tensor.type for tensor in subgraph.inputs],
                outputs=[tensor.type for tensor in subgraph.outputs],
                labels=signature.labels if signature else {},
                output_names=[tensor.name for tensor in subgraph.outputs],
            )
        )
    return subgraphs, entries


class OriginalModel(Original):
    def __init__(self, data: bytes) -> None:
        model = Model(data)
        operators = list(model.operators())
        if any(operator.name == NPU_OPERATOR for operator in operators):
            raise InputError("this model is already compiled; the original comes first")
        self._subgraphs, self.entries = _find_entries(model)
        self._outputs = [subgraph.outputs for subgraph in self._subgraphs]
        self._heads = [_find_heads(subgraph) for subgraph in self._subgraphs]
        self._executor = Executor(model, Memory(model))
        self._layers = find_layers(self._subgraphs, self._executor)
        self.layers = list(self._layers.values())
        self._has_variables = any(tensor.is_variable for tensor in model.tensors()) or any(
            operator.name == "ASSIGN_VARIABLE" for operator in operators
        )
        self.stateful = self._has_variables or any(operator.is_custom for operator in operators)
        self.work = max(sum(map(_work, operators)), _WORK_PER_OPERATOR)

    def fit(self, compiled: Sequence[Entry]) -> None:
        entries, growth = list(self.entries), 1
        for index, (subgraph, wanted) in enumerate(zip(self._subgraphs, compiled, strict=False)):
            inputs = fit_inputs(subgraph, wanted)
            self._outputs[index] = fit_outputs(subgraph, wanted)
            outputs = [tensor.type for tensor in self._outputs[index]]
            names = [tensor.name for tensor in self._outputs[index]]
            entries[index] = replace(
                entries[index], inputs=inputs, outputs=outputs, output_names=names
            )
            for given, tensor in zip(inputs, subgraph.inputs, strict=True):
                growth = max(growth, math.prod(given.shape) // max(tensor.size, 1))
        self.entries = entries
        self.work *= growth

    def run(self, entry: int, inputs: Sequence[Array]) -> list[Array]:
        subgraph = self._subgraphs[entry]
        arrays = list(map(feed, inputs, self.entries[entry].inputs, subgraph.inputs))
        self._executor.infer(subgraph, arrays)
        self.steps = [
            Step(self._layers[call.operator], call.sources, call.results, call.site)
            for call in self._executor.calls
        ]
        return [self._executor.memory.read(tensor) for tensor in self._outputs[entry]]

    def handed_over(self) -> dict[str, Array]:
        return self._executor.handed_over

    def may_have_changed_state(self) -> bool:
        ran = {call.operator for call in self._executor.calls} - self._executor.unknown
        return self._has_variables or any(operator.is_custom for operator in ran)

    def domains(self, entry: int) -> list[Domain]:
        subgraph = self._subgraphs[entry]
        inputs = zip(subgraph.inputs, self.entries[entry].inputs, strict=True)
        return [
            find_domain(tensor, given, subgraph, self._executor.model) for tensor, given in inputs
        ]

    def find_step(self, entry: int, output: int) -> float | None:
        tensor = self._outputs[entry][output]
        for operator in self._subgraphs[entry].operators:
            if operator.name == "DEQUANTIZE" and tensor in operator.outputs:
                return max(operator.inputs[0].type.scales, default=None)
        return None

    def logits(self, entry: int) -> list[Logits]:
        return [
            Logits(
                values=self._executor.memory.read(head.inputs[0]),
                zero_point=head.inputs[0].type.zero_point,
                step=head.inputs[0].type.scales[0] * head.option("beta", 1),
                probability_step=head.outputs[0].type.scales[0],
                exclusive=head.name == "SOFTMAX",
            )
            for head in self._heads[entry]
        ]

    def notes(self) -> list[str]:
        kernels = self._executor.kernels
        served = {b: [op.name for op in kernels if b in kernels[op].served_by] for b in Backend}
        notes = [f"Reference: {b.value} for {tally(names)}" for b, names in served.items() if names]
        if unknown := sorted(operator.name for operator in self._executor.unknown):
            notes.append(
                f"Left out: {tally(unknown)}, which no interpreter has. What reaches it is "
                "compared, and noise stands for its results"
            )
        return notes


def read_compiled(data: bytes) -> Compiled:
    model = Model(data)
    return StripModel(model) if STRIPS in model.metadata else CompiledModel(model)


class CompiledModel(Compiled):
    def __init__(self, model: Model) -> None:
        self._model = model
        self._subgraphs, self.entries = _find_entries(self._model)
        self.is_transparent = ORIGIN in self._model.metadata
        self._warnings: list[str] = []
        names = [operator.name for operator in self._model.operators()]
        self.npu_operators = names.count(NPU_OPERATOR)
        self.cpu_operators = [name for name in names if name != NPU_OPERATOR]

    def run(self, entry: int, inputs: Sequence[Array]) -> list[Array]:
        outputs = self._firmware.infer(self._subgraphs[entry], inputs)
        self._warnings = self._firmware.warnings
        return outputs

    def handed_over(self) -> dict[str, Array]:
        return self._firmware.handed_over

    def histories(self) -> list[Array]:
        return self._firmware.histories()

    def warnings(self) -> list[str]:
        return list(self._warnings)

    def needs(self) -> list[str]:
        return find_needs(self._model, self._firmware.memory.offsets)

    @functools.cached_property
    def _firmware(self) -> Firmware:
        # Made on first use, since a broken plan is a failed verification and not a bad file.
        return Firmware(self._model)


class StripModel(Compiled):
    """A model whose input or output goes in bands, which no interpreter runs."""

    is_transparent = True
    cpu_operators = ()

    def __init__(self, model: Model) -> None:
        self._model = model
        self.entries = _find_entries(model)[1]
        self.npu_operators = sum(op.name == NPU_OPERATOR for op in model.subgraphs[0].operators)

    def run(self, entry: int, inputs: Sequence[Array]) -> list[Array]:
        return self._runner.infer(inputs)

    def histories(self) -> list[Array]:
        return self._runner.histories()

    def needs(self) -> list[str]:
        return [
            f"call the {self.npu_operators} steps of the C output in turn, with their bands: an "
            "interpreter cannot run a model with strips",
            *dict.fromkeys(find_driver_needs(self._model, {})),
        ]

    @functools.cached_property
    def _runner(self) -> StripRunner:
        return StripRunner(self._model)


def _work(operator: Operator) -> int:
    per_value = _WORK_PER_VALUE
    if operator.name in WEIGHTED and len(operator.inputs) > 1 and operator.inputs[1].type.shape:
        weights = operator.inputs[1]
        channels = weights.type.shape[-1 if operator.name == "DEPTHWISE_CONV_2D" else 0]
        per_value += weights.size // max(channels, 1)
    return _WORK_PER_OPERATOR + per_value * sum(tensor.size for tensor in operator.outputs)


def _find_heads(subgraph: Subgraph) -> list[Operator]:
    """The quantised SOFTMAX and LOGISTIC operators that give the subgraph's outputs."""
    wanted = set(subgraph.outputs)
    heads = []
    for operator in reversed(subgraph.operators):
        if not operator.inputs or not wanted.intersection(operator.outputs[:1]):
            continue
        ends = (operator.inputs[0].type, operator.outputs[0].type)
        if operator.name in ("QUANTIZE", "DEQUANTIZE", *RESHAPES):
            wanted.add(operator.inputs[0])
        elif operator.name in ("SOFTMAX", "LOGISTIC") and all(
            end.dtype.kind in "iu" and end.shape and all(end.shape) and min(end.scales or [0]) > 0
            for end in ends
        ):
            heads.append(operator)
    return heads
