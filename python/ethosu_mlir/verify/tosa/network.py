"""A TOSA graph as the original in a verification."""

import json
import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from ethosu_mlir.errors import ExecutionError, InputError
from ethosu_mlir.native import run_tool, tool_path
from ethosu_mlir.verify.network import Array, Domain, Entry, Original, Step
from ethosu_mlir.verify.tosa import mlir
from ethosu_mlir.verify.tosa.domains import find_domains
from ethosu_mlir.verify.tosa.flatbuffer import read_graph, with_outputs
from ethosu_mlir.verify.tosa.layers import find_stages
from ethosu_mlir.verify.tosa.tools import bundled, convert, find_cause

# What the reference model spends on one element, in multiplications.
_WORK_PER_VALUE = 100
_UNSUPPORTED = "Unsupported operation type or rank"
# VARIABLE_WRITE and VARIABLE_READ. ExecuTorch writes them, but the reference model has only copies
# to and from a variable's tensor.
_VARIABLE_ACCESSES = (73, 74)


class TosaModel(Original):
    def __init__(self, data: bytes) -> None:
        if not (graph := read_graph(data)):
            raise InputError("the reference model reads only version 1 of TOSA")
        self._graph = graph
        self._stages = find_stages(graph)
        self.layers = [stage.layer for stage in self._stages.values()]
        # The reference model gives us only outputs, so the inner tensors join them.
        inner = {name: graph.narrow[name] for name in self._stages if name in graph.narrow}
        self._results = [
            *graph.outputs,
            *(each for each in inner.items() if each not in graph.outputs),
        ]
        self._data = with_outputs(data, [name for name, _ in self._results]) if inner else data
        self._notes = ["Reference: the TOSA reference model"]
        self.entries = [Entry("main", [t for _, t in graph.inputs], [t for _, t in graph.outputs])]
        self.work = _WORK_PER_VALUE * max(graph.elements, 1)
        self.stateful = bool(graph.variables)
        # The files in which the last inference left the variables.
        self._state: dict[str, bytes] = {}

    @classmethod
    def from_file(cls, data: bytes) -> "TosaModel":
        graph = read_graph(data)
        if graph and not any(operator.code in _VARIABLE_ACCESSES for operator in graph.operators):
            return cls(data)
        model = cls.from_mlir(convert(data, tool_path("ethosu-translate"), "--import-tosa"))
        model._notes.append("It ran the compiler's upgrade of the graph, which is thus not checked")
        return model

    @classmethod
    def from_mlir(cls, source: bytes) -> "TosaModel":
        generic = mlir.to_static_graph(source)
        model = cls(mlir.serialize(generic))
        [entry] = model.entries
        types = mlir.restore_types(generic, [*entry.inputs, *entry.outputs])
        model.entries = [Entry("main", types[: len(entry.inputs)], types[len(entry.inputs) :])]
        return model

    def run(self, entry: int, inputs: Sequence[Array]) -> list[Array]:
        sources = {name: f"in{i}.npy" for i, (name, _) in enumerate(self._graph.inputs)}
        results = {name: f"out{i}.npy" for i, (name, _) in enumerate(self._results)}
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            for (source, tensor), array in zip(self._graph.inputs, inputs, strict=True):
                np.save(folder / sources[source], array.astype(tensor.dtype))
            self._evaluate(folder, sources, results)
            names = [result for result, _ in self._graph.outputs]
            # The entry knows which outputs are unsigned.
            types = dict(self._results) | dict(zip(names, self.entries[0].outputs, strict=True))
            arrays = {
                result: np.load(folder / file)
                .astype(types[result].dtype)
                .reshape(types[result].shape)
                for result, file in results.items()
            }
        self.steps = [
            Step(stage.layer, [arrays[source] for source in stage.sources], [arrays[result]])
            for result, stage in self._stages.items()
        ]
        return [arrays[result] for result in names]

    def domains(self, entry: int) -> list[Domain]:
        return find_domains(self.entries[0].inputs, self._runs, self._graph.int48_inputs)

    def notes(self) -> list[str]:
        return self._notes

    def _find_invalid(self) -> str:
        """The reference model does not say which operator it lacks, but the compiler does."""
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "graph.tosa")
            path.write_bytes(self._data)
            try:
                run_tool("ethosu-compile", path, "-o", Path(folder, "out"))
            except InputError as error:
                return str(error).removeprefix(f"'{path}': ")
        return ""

    def _runs(self, inputs: Sequence[Array]) -> bool:
        state = self._state
        try:
            self.run(0, inputs)
        except ExecutionError:
            return False
        self._state = state
        return True

    def _evaluate(self, folder: Path, sources: dict[str, str], results: dict[str, str]) -> None:
        variables = [f"variable{i}.npy" for i in range(len(self._graph.variables))]
        for file, content in self._state.items():
            (folder / file).write_bytes(content)
        description = {
            "tosa_file": "model.tosa",
            "ifm_name": list(sources),
            "ifm_file": list(sources.values()),
            "ofm_name": [name for name, _ in self._results],
            "ofm_file": [results[name] for name, _ in self._results],
            "variable_name": self._graph.variables,
            "variable_file": variables,
        }
        (folder / "model.tosa").write_bytes(self._data)
        (folder / "test.json").write_text(json.dumps(description))
        command = [str(bundled("tosa_reference_model")), f"--test_desc={folder}/test.json"]
        command += ["--tosa_level", "NONE", "--terminate_early"]
        command += ["--initialize_variable_tensor_from_numpy", str(int(bool(self._state)))]
        # On an error it would start any debugger that is on the path.
        environment = {"PATH": str(folder), "OMP_NUM_THREADS": "1"}
        result = subprocess.run(command, env=environment, capture_output=True, check=False)
        if result.returncode or not all((folder / file).exists() for file in results.values()):
            cause = find_cause(result.stderr + result.stdout)
            if _UNSUPPORTED in cause:
                raise InputError(
                    f"the reference model runs only valid TOSA: {self._find_invalid() or cause}"
                )
            raise ExecutionError(cause)
        self._state = {file: (folder / file).read_bytes() for file in variables}
