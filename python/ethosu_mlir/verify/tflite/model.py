"""A checked view of a .tflite file, with its indices resolved."""

import math
import struct
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np
from ai_edge_litert import schema_py_generated as schema

from ethosu_mlir.errors import InputError
from ethosu_mlir.verify.network import STALE, Array, TensorType
from ethosu_mlir.verify.tflite.flatbuffer import ALIGNMENT, OPERATOR_NAMES, TYPE_NAMES, unpack

NPU_OPERATOR = "ethos-u"
# What the NPU operators of a model with strips are called in its file, and its metadata.
_STEP_OPERATOR = "ethos-u-step"
STRIPS = "ethosu.strips"

_T = TypeVar("_T")
# Other types, such as int4, pass through as bytes.
_DTYPES: Mapping[str, np.dtype[Any]] = {
    name: np.dtype(name.lower())
    for name in (
        *(f"{kind}{bits}" for kind in ("INT", "UINT") for bits in (8, 16, 32, 64)),
        *("BOOL", "FLOAT16", "FLOAT32", "FLOAT64", "COMPLEX64", "COMPLEX128"),
    )
}
# The options by which an operator names the subgraphs that it runs.
_CALLEES = {
    "CALL_ONCE": ("initSubgraphIndex",),
    "IF": ("thenSubgraphIndex", "elseSubgraphIndex"),
    "WHILE": ("condSubgraphIndex", "bodySubgraphIndex"),
}


@dataclass(frozen=True, eq=False)
class Tensor:
    name: str
    type: TensorType
    type_name: str
    # The bytes of a constant.
    data: Array | None
    raw: Any

    @property
    def is_variable(self) -> bool:
        return bool(self.raw.isVariable)

    @property
    def is_numeric(self) -> bool:
        return self.type_name in _DTYPES

    @property
    def has_open_shape(self) -> bool:
        return -1 in _items(self.raw.shapeSignature)

    @property
    def is_blank(self) -> bool:
        """Whether the file gives it no shape, which looks like a scalar's."""
        return not self.type.shape and not self.raw.hasRank

    @property
    def size(self) -> int:
        return math.prod(self.type.shape)

    @property
    def byte_size(self) -> int:
        return self.size * self.type.dtype.itemsize

    def constant(self) -> Array:
        assert self.data is not None
        return self.data[: self.byte_size].view(self.type.dtype).reshape(self.type.shape)


@dataclass(frozen=True, eq=False)
class Operator:
    # A builtin's name, or a custom code.
    name: str
    # Where it is in the model, for messages.
    label: str
    # With None for an optional input that is left out.
    operands: Sequence[Tensor | None]
    outputs: Sequence[Tensor]
    intermediates: Sequence[Tensor]
    # The subgraph's tensors, to which a blockwise quantisation refers by index.
    neighbours: Sequence[Tensor]
    callees: Sequence[int]
    code: Any
    raw: Any

    @property
    def inputs(self) -> list[Tensor]:
        return [tensor for tensor in self.operands if tensor]

    @property
    def is_custom(self) -> bool:
        return _builtin_name(self.code) == "CUSTOM"

    def option(self, name: str, default: Any = 0) -> Any:
        return getattr(self.raw.builtinOptions, name, default)


@dataclass(frozen=True, eq=False)
class Subgraph:
    tensors: Sequence[Tensor]
    inputs: Sequence[Tensor]
    outputs: Sequence[Tensor]
    operators: Sequence[Operator]


@dataclass(frozen=True)
class Signature:
    name: str
    subgraph: int
    labels: Mapping[str, int]


class Model:
    """Raises `InputError` for a damaged file."""

    def __init__(self, data: bytes) -> None:
        self._start = np.frombuffer(data, np.uint8).ctypes.data
        try:
            self._raw = unpack(data)
        except (struct.error, IndexError, TypeError, ValueError, OverflowError):
            raise InputError("the model is truncated or damaged") from None
        if not self._raw.subgraphs:
            raise InputError("the model has no subgraph")
        self.subgraphs = [self._subgraph(i, raw) for i, raw in enumerate(self._raw.subgraphs)]
        self.description = _text(self._raw.description)
        self.signatures = [self._signature(raw) for raw in _items(self._raw.signatureDefs)]
        self.metadata = {
            _text(entry.name): bytes(_items(self._buffer(entry.buffer)))
            for entry in _items(self._raw.metadata)
        }

    def tensors(self) -> Iterator[Tensor]:
        return (tensor for subgraph in self.subgraphs for tensor in subgraph.tensors)

    def operators(self) -> Iterator[Operator]:
        return (operator for subgraph in self.subgraphs for operator in subgraph.operators)

    def is_aligned(self, constant: Array, alignment: int = ALIGNMENT) -> bool:
        return bool((constant.ctypes.data - self._start) % alignment == 0)

    def _buffer(self, index: int) -> Array | None:
        data = _at(self._raw.buffers, index, "buffer").data
        return data if data is not None and len(data) else None

    def _tensor(self, raw: Any) -> Tensor:
        name = _text(raw.name)
        type_name = TYPE_NAMES.get(raw.type, f"type {raw.type}")
        quantization = raw.quantization
        scales = tuple(_items(quantization.scale)) if quantization else ()
        zero_points = (tuple(_items(quantization.zeroPoint)) or (0,)) if scales else ()
        shape = tuple(_items(raw.shape))
        dtype = _DTYPES.get(type_name, np.dtype(np.uint8))
        # The runtime resets a variable, whatever its buffer holds.
        data = None if raw.isVariable else self._buffer(raw.buffer)
        tensor = Tensor(name, TensorType(shape, dtype, scales, zero_points), type_name, data, raw)
        if min(shape, default=0) < 0 or tensor.byte_size >= 2**31:
            raise InputError(f"tensor '{name}' has the impossible shape {list(shape)}")
        dense = tensor.is_numeric and not raw.sparsity
        if data is not None and dense and len(data) < tensor.byte_size:
            raise InputError(f"tensor '{name}' has {len(data)} of its {tensor.byte_size} bytes")
        return tensor

    def _subgraph(self, index: int, raw: Any) -> Subgraph:
        tensors = [self._tensor(tensor) for tensor in _items(raw.tensors)]
        where = f" of subgraph {index}" if index else ""
        operators = [
            self._operator(operator, tensors, f"operator {position}{where}")
            for position, operator in enumerate(_items(raw.operators))
        ]
        return Subgraph(tensors, _pick(tensors, raw.inputs), _pick(tensors, raw.outputs), operators)

    def _operator(self, raw: Any, tensors: Sequence[Tensor], place: str) -> Operator:
        code = _at(self._raw.operatorCodes, raw.opcodeIndex, "operator code")
        name = _builtin_name(code)
        if name == "CUSTOM":
            name = _text(code.customCode)
            name = NPU_OPERATOR if name == _STEP_OPERATOR else name
        callees = [getattr(raw.builtinOptions, option, -1) for option in _CALLEES.get(name, ())]
        if isinstance(raw.builtinOptions2, schema.StableHLOCompositeOptionsT):
            callees = [raw.builtinOptions2.decompositionSubgraphIndex]
        for callee in callees:
            _at(self._raw.subgraphs, callee, "subgraph")
        if -1 in _items(raw.outputs):
            raise InputError(f"{place} ({name}) omits an output, which the verifier cannot run")
        return Operator(
            name=name,
            label=f"{place} ({name})",
            operands=[None if i == -1 else _at(tensors, i, "tensor") for i in _items(raw.inputs)],
            outputs=_pick(tensors, raw.outputs),
            intermediates=_pick(tensors, raw.intermediates),
            neighbours=tensors,
            callees=callees,
            code=code,
            raw=raw,
        )

    def _signature(self, raw: Any) -> Signature:
        subgraph = _at(self._raw.subgraphs, raw.subgraphIndex, "subgraph")
        labels = {}
        for kind, names, indices in (
            ("input", raw.inputs, _items(subgraph.inputs)),
            ("output", raw.outputs, _items(subgraph.outputs)),
        ):
            for each in _items(names):
                position = indices.index(each.tensorIndex) if each.tensorIndex in indices else STALE
                labels[f"{kind} {_text(each.name)}"] = position
        return Signature(_text(raw.signatureKey), raw.subgraphIndex, labels)


def _builtin_name(code: Any) -> str:
    number = max(code.builtinCode, code.deprecatedBuiltinCode)
    return OPERATOR_NAMES.get(number, f"builtin {number}")


def _items(vector: Any) -> list[Any]:
    """The schema's objects hold a vector as None, a list or an array."""
    return list(vector.tolist() if isinstance(vector, np.ndarray) else vector or ())


def _text(string: bytes | None) -> str:
    return " ".join((string or b"").decode(errors="replace").splitlines())


def _at(table: Sequence[_T] | None, index: int, kind: str) -> _T:
    if not table or not 0 <= index < len(table):
        raise InputError(f"the model refers to {kind} {index}, which it does not have")
    return table[index]


def _pick(tensors: Sequence[Tensor], indices: Any) -> list[Tensor]:
    return [_at(tensors, index, "tensor") for index in _items(indices)]
