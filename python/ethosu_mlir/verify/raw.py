"""Runs the .npz of `--output-format raw` as ExecuTorch's runtime would."""

import io
import math
import tokenize
import zipfile
import zlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from ethosu_mlir.errors import ExecutionError, InputError
from ethosu_mlir.simulator import Program, Region
from ethosu_mlir.verify.driver import ORIGIN, Header, check_proof
from ethosu_mlir.verify.inner import NO_HISTORY, add_to_history
from ethosu_mlir.verify.network import Array, Compiled, Entry, TensorType

_AXES = 6
_ARENA = 1
_FAST = 2
# ExecuTorch fills this region once, and keeps it.
_PERSISTENT = 5
# What `zipfile` and NumPy raise on an archive that is not what they expect.
_DAMAGE = (
    EOFError,
    LookupError,
    RuntimeError,
    SyntaxError,
    TypeError,
    ValueError,
    tokenize.TokenError,
    zipfile.BadZipFile,
    zlib.error,
)


@dataclass(frozen=True)
class _Place:
    """Where a tensor lies. The file says nothing of its rank, sign or scale."""

    shape: tuple[int, ...]
    element_size: int
    region: int
    offset: int

    @property
    def size(self) -> int:
        return math.prod(self.shape) * self.element_size

    def describe(self, expected: TensorType | None) -> TensorType:
        if expected and expected.dtype.itemsize == self.element_size:
            outer, inner = expected.shape[: 1 - _AXES], expected.shape[1 - _AXES :]
            if self.shape == (math.prod(outer), *[1] * (_AXES - 1 - len(inner)), *inner):
                return expected
        return TensorType(self.shape, np.dtype(f"i{self.element_size}"))


def _read_places(archive: Mapping[str, Array], role: str) -> list[_Place]:
    columns = (archive[f"{role}_{key}"] for key in ("shape", "elem_size", "region", "offset"))
    places = [
        _Place(tuple(map(int, shape)), int(size), int(region), int(offset))
        for shape, size, region, offset in zip(*columns, strict=True)
    ]
    for place in places:
        if place.element_size not in (1, 2, 4, 8) or min(*place.shape, place.offset) < 0:
            raise InputError(f"one of its {role}s has an impossible shape, element size or offset")
        if place.region not in ((_ARENA, _PERSISTENT) if role == "variable" else (_ARENA, 3, 4)):
            raise InputError(f"one of its {role}s is in region {place.region}")
    return places


def _read_state(archive: Mapping[str, Array]) -> dict[_Place, Array]:
    """The bytes that each variable starts as."""
    places = _read_places(archive, "variable") if "variable_offset" in archive else []
    # Vela does not record the zero points.
    zero_points = archive.get("variable_zero_point", [0] * len(places))
    values = archive.get("variable_data", [b""] * len(places))
    state: dict[_Place, Array] = {}
    for place, zero, value in zip(places, zero_points, values, strict=True):
        if place.region != _PERSISTENT:
            # As TFLite Micro resets it.
            state[place] = np.full(place.size, zero if place.element_size == 1 else 0).astype("u1")
        elif value or place not in state:
            state[place] = np.frombuffer(bytes(value).ljust(place.size, b"\0"), np.uint8)
    return state


class RawModel(Compiled):
    npu_operators = 1
    cpu_operators = ()

    def __init__(self, data: bytes) -> None:
        try:
            with np.load(io.BytesIO(data)) as archive:
                self._payload = archive["cmd_data"].tobytes()
                self._constants = archive["weight_data"].tobytes()
                sizes = [int(archive[key][0]) for key in ("scratch_shape", "scratch_fast_shape")]
                self._inputs = _read_places(archive, "input")
                self._outputs = _read_places(archive, "output")
                self._state = _read_state(archive)
                self.is_transparent = ORIGIN in archive
            # Inputs, outputs and state may have regions of their own, whose sizes are not recorded.
            tensors = (*self._inputs, *self._outputs, *self._state)
            for region in (3, 4, _PERSISTENT):
                places = [place for place in tensors if place.region == region]
                sizes.append(max((p.offset + p.size for p in places), default=0))
            self._regions = list(map(Region.allocate, (len(self._constants), *sizes)))
        except _DAMAGE as error:
            raise InputError(f"not a compiled model's .npz: {error}") from None
        self._write(self._regions[0], self._constants)
        self._program: Program | None = None
        self._warnings: list[str] = []
        self._histories = [NO_HISTORY] * len(self._inputs)
        self._rng = np.random.default_rng(0)
        self.expect([Entry("main", [], [])])

    def expect(self, entries: Sequence[Entry]) -> None:
        def describe(places: list[_Place], types: Sequence[TensorType]) -> list[TensorType]:
            return [p.describe(types[i] if i < len(types) else None) for i, p in enumerate(places)]

        inputs = describe(self._inputs, entries[0].inputs)
        self.entries = [Entry("main", inputs, describe(self._outputs, entries[0].outputs))]

    def needs(self) -> list[str]:
        needs = Header.read(self._payload).needs(self._regions[_FAST].data.size)
        if any(place.region == _PERSISTENT for place in self._state):
            needs.append(
                "keep the state in region 5, as ExecuTorch's runtime does if it is built with "
                "ETHOSU_PERSISTENT_REGION"
            )
        elif size := sum(place.size for place in self._state):
            needs.append(
                f"reset the {size} bytes of state at variable_offset once, and keep them "
                "between inferences: ExecuTorch's runtime does neither"
            )
        return needs

    def run(self, entry: int, inputs: Sequence[Array]) -> list[Array]:
        if not self._program:
            program = Program(self._payload, keeps_histories=True)
            self._warnings = check_proof(program, self.is_transparent)
            self._program = program
        self._histories = list(map(add_to_history, self._histories, inputs))
        for region in self._regions[_ARENA:]:
            region.data[:] = np.frombuffer(self._rng.bytes(region.data.size), np.uint8)
            region.defined[:] = False
        for place, array in (*self._state.items(), *zip(self._inputs, inputs, strict=True)):
            self._write(self._view(place), array.tobytes())
        self._program.run(self._regions)
        self._state = {place: self._view(place).data.copy() for place in self._state}
        outputs: list[Array] = []
        for place, tensor in zip(self._outputs, self.entries[0].outputs, strict=True):
            view = self._view(place)
            if not view.defined.all():
                raise ExecutionError(f"part of output {len(outputs)} was never written")
            outputs.append(view.data.view(tensor.dtype).reshape(tensor.shape).copy())
        return outputs

    def histories(self) -> list[Array]:
        return [*self._histories, self._program.histories()] if self._program else []

    def warnings(self) -> list[str]:
        return list(self._warnings)

    def _view(self, place: _Place) -> Region:
        view = self._regions[place.region].view(place.offset, place.size)
        if view.data.size != place.size:
            raise ExecutionError(f"the tensor at offset {place.offset} overruns its region")
        return view

    @staticmethod
    def _write(region: Region, data: bytes) -> None:
        region.data[:] = np.frombuffer(data, np.uint8)
        region.defined[:] = True
