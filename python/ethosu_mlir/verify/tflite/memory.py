"""Where tensors live while a model runs."""

from collections.abc import Iterable

import numpy as np

from ethosu_mlir.errors import ExecutionError
from ethosu_mlir.simulator import Region
from ethosu_mlir.verify.driver import ORIGIN
from ethosu_mlir.verify.network import Array
from ethosu_mlir.verify.tflite.model import NPU_OPERATOR, Model, Tensor

PLAN = "OfflineMemoryAllocation"
_PLAN_HEADER_WORDS = 3
_UNPLANNED = -1


def reset_value(tensor: Tensor) -> Array:
    """What Micro puts in a variable before its first use."""
    fill = tensor.type.zero_point if tensor.type_name == "INT8" else 0
    return np.full(tensor.type.shape, fill).astype(tensor.type.dtype)


def find_unmarked_state(model: Model) -> list[Tensor]:
    """The tensors of our resident weights, and of Vela's resource variables on an Ethos-U85.

    They are not marked as variables. An NPU operator reads each although nothing has written
    it. So it finds what the initialiser, or the last inference, left in the arena through another
    tensor of the same name.
    """
    if not model.description.startswith("Vela") and ORIGIN not in model.metadata:
        return []
    operators = [operator for operator in model.operators() if operator.name == NPU_OPERATOR]
    calls = (operator for operator in model.operators() if operator.name == "CALL_ONCE")
    setup = [op for call in calls for op in model.subgraphs[call.callees[0]].operators]
    names = {tensor.name for op in setup if op.name == NPU_OPERATOR for tensor in op.outputs}
    written = {tensor for operator in model.operators() for tensor in operator.outputs}
    written.update(*(subgraph.inputs for subgraph in model.subgraphs))
    unwritten = (t for operator in operators for t in operator.inputs if t not in written)
    return [t for t in dict.fromkeys(unwritten) if t.name in names and not t.is_variable]


class Memory:
    """Gives each tensor storage of its own."""

    def __init__(self, model: Model) -> None:
        self._values: dict[Tensor, Array] = {}
        self._variables = [tensor for tensor in model.tensors() if tensor.is_variable]
        for variable in self._variables:
            self.write(variable, reset_value(variable))

    def start_inference(self) -> None:
        self._values = {variable: self._values[variable] for variable in self._variables}

    def read(self, tensor: Tensor) -> Array:
        if tensor.data is not None:
            return tensor.constant()
        if tensor in self._values:
            return self._values[tensor]
        if not tensor.size:
            return reset_value(tensor)
        raise ExecutionError(f"tensor '{tensor.name}' is read before anything writes it")

    def write(self, tensor: Tensor, value: Array) -> None:
        self._values[tensor] = value


class Arena(Memory):
    """Puts tensors where the model's plan says, so that they really share bytes.

    Each tensor's value is also kept aside. That names the victim of a bad plan, and finds it even
    if the outputs would not have shown the damage.
    """

    def __init__(self, model: Model) -> None:
        self.offsets = read_plan(model)
        ends = (offset + tensor.byte_size for tensor, offset in self.offsets.items())
        self._arena = Region.allocate(max(ends, default=0))
        self._regions = {t: self._arena.view(at, t.byte_size) for t, at in self.offsets.items()}
        self._rng = np.random.default_rng(0)
        self._uncollected: set[Tensor] = set()
        self._unmarked_state = find_unmarked_state(model)
        super().__init__(model)

    def start_inference(self) -> None:
        """Leaves nothing of the last inference but the state."""
        values = {variable: self.read(variable) for variable in self._variables}
        state = [self.region(tensor) for tensor in self._unmarked_state]
        saved = [(region.data.copy(), region.defined.copy()) for region in state]
        super().start_inference()
        self.poison(self._arena)
        for region, (data, defined) in zip(state, saved, strict=True):
            region.data[:], region.defined[:] = data, defined
        self.collect_when_read(self._unmarked_state)
        for variable, value in values.items():
            self.write(variable, value)

    def poison(self, region: Region) -> None:
        region.data[:] = np.frombuffer(self._rng.bytes(region.data.size), np.uint8)
        region.defined[:] = False

    def read(self, tensor: Tensor) -> Array:
        if tensor in self._uncollected:
            self._uncollected.remove(tensor)
            self.collect(tensor)
        value = super().read(tensor)
        if self._holds(tensor, value) and self.region(tensor).data.tobytes() != value.tobytes():
            raise ExecutionError(
                f"tensor '{tensor.name}', at offset {self.offsets[tensor]} of the arena, "
                "was overwritten while it was still needed"
            )
        return value

    def write(self, tensor: Tensor, value: Array) -> None:
        super().write(tensor, value)
        if self._holds(tensor, value):
            self.region(tensor).data[:] = np.frombuffer(value.tobytes(), np.uint8)
            self.region(tensor).defined[:] = True

    def region(self, tensor: Tensor) -> Region:
        """The tensor's bytes. Those of an unplanned tensor overlap nothing."""
        if tensor not in self._regions:
            region = self._regions[tensor] = Region.allocate(tensor.byte_size)
            if tensor.data is not None:
                region.data[:] = tensor.data[: tensor.byte_size]
                region.defined[:] = True
        return self._regions[tensor]

    def expose(self, tensors: Iterable[Tensor]) -> None:
        """Lets the NPU read these. Vela also keeps tensors in the arena that it does not list."""
        for tensor in tensors:
            value = self.read(tensor)
            if value.nbytes != tensor.byte_size:
                raise ExecutionError(f"tensor '{tensor.name}' has shape {list(value.shape)}")
            self.region(tensor).data[:] = np.frombuffer(value.tobytes(), np.uint8)
            self.region(tensor).defined[:] = True

    def collect(self, tensor: Tensor) -> None:
        """Takes the bytes that the NPU left as the tensor's value."""
        region = self.region(tensor)
        if not region.defined.all():
            missing = region.defined.size - np.count_nonzero(region.defined)
            raise ExecutionError(f"{missing} bytes of tensor '{tensor.name}' were never written")
        self._values[tensor] = region.data.view(tensor.type.dtype).reshape(tensor.type.shape).copy()

    def collect_when_read(self, tensors: Iterable[Tensor]) -> None:
        """For tensors that later NPU operators may add to."""
        self._uncollected.update(tensors)

    def overlap(self, a: Tensor, b: Tensor) -> bool:
        if a not in self.offsets or b not in self.offsets:
            return False
        start = max(self.offsets[a], self.offsets[b])
        return start < min(self.offsets[a] + a.byte_size, self.offsets[b] + b.byte_size)

    def _holds(self, tensor: Tensor, value: Array) -> bool:
        # A tensor whose size is settled only at run time cannot have been planned.
        return tensor in self.offsets and value.nbytes == tensor.byte_size


def read_plan(model: Model) -> dict[Tensor, int]:
    plan = model.metadata.get(PLAN)
    if plan is None:
        return {}
    tensors = list(model.tensors())
    words = np.frombuffer(plan, "<i4", len(plan) // 4).tolist()
    if len(words) < _PLAN_HEADER_WORDS + len(tensors) or words[2] != len(tensors):
        raise ExecutionError(f"{PLAN} does not list the model's {len(tensors)} tensors")
    offsets = {}
    for tensor, offset in zip(tensors, words[_PLAN_HEADER_WORDS:], strict=False):
        if offset == _UNPLANNED or tensor.data is not None or not tensor.is_numeric:
            continue
        if offset < 0 or offset % tensor.type.dtype.itemsize:
            raise ExecutionError(f"{PLAN} puts tensor '{tensor.name}' at offset {offset}")
        offsets[tensor] = offset
    return offsets
