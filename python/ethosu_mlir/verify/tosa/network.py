"""A TOSA graph as the original in a verification."""

import json
import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Self

import numpy as np

from ethosu_mlir.errors import ExecutionError, InputError
from ethosu_mlir.native import tool_path
from ethosu_mlir.verify.network import Array, Domain, Entry, Original
from ethosu_mlir.verify.tosa import mlir
from ethosu_mlir.verify.tosa.domains import find_domains
from ethosu_mlir.verify.tosa.flatbuffer import read_graph
from ethosu_mlir.verify.tosa.tools import bundled, convert, find_cause

# What the reference model spends on one element, in multiplications.
_WORK_PER_VALUE = 100


class TosaModel(Original):
    def __init__(self, data: bytes) -> None:
        self._data = data
        if not (graph := read_graph(data)):
            raise InputError("the reference model reads only version 1 of TOSA")
        self._graph = graph
        self._notes = ["Reference: the TOSA reference model"]
        self.entries = [Entry("main", [t for _, t in graph.inputs], [t for _, t in graph.outputs])]
        self.work = _WORK_PER_VALUE * max(graph.elements, 1)
        self.stateful = bool(graph.variables)
        # The files in which the last inference left the variables.
        self._state: dict[str, bytes] = {}

    @classmethod
    def from_file(cls, data: bytes) -> Self:
        if read_graph(data):
            return cls(data)
        model = cls.from_mlir(convert(data, tool_path("ethosu-translate"), "--import-tosa"))
        model._notes.append("It ran the compiler's upgrade of the graph, which is thus not checked")
        return model

    @classmethod
    def from_mlir(cls, source: bytes) -> Self:
        generic = mlir.to_generic(source)
        model = cls(mlir.serialize(generic))
        [entry] = model.entries
        types = mlir.restore_types(generic, [*entry.inputs, *entry.outputs])
        model.entries = [Entry("main", types[: len(entry.inputs)], types[len(entry.inputs) :])]
        return model

    def run(self, entry: int, inputs: Sequence[Array]) -> list[Array]:
        sources = {name: f"in{i}.npy" for i, (name, _) in enumerate(self._graph.inputs)}
        results = {name: f"out{i}.npy" for i, (name, _) in enumerate(self._graph.outputs)}
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            for (source, tensor), array in zip(self._graph.inputs, inputs, strict=True):
                np.save(folder / sources[source], array.astype(tensor.dtype))
            self._evaluate(folder, sources, results)
            outputs = zip(self._graph.outputs, self.entries[0].outputs, strict=True)
            return [
                np.load(folder / results[result]).astype(tensor.dtype).reshape(tensor.shape)
                for (result, _), tensor in outputs
            ]

    def domains(self, entry: int) -> list[Domain]:
        return find_domains(self.entries[0].inputs, self._runs)

    def notes(self) -> list[str]:
        return self._notes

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
            "ofm_name": [name for name, _ in self._graph.outputs],
            "ofm_file": [results[name] for name, _ in self._graph.outputs],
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
            raise ExecutionError(find_cause(result.stderr + result.stdout))
        self._state = {file: (folder / file).read_bytes() for file in variables}
