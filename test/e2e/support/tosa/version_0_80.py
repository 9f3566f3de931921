"""Writes TOSA files of version 0.80, which no package does."""

import flatbuffers
import numpy as np

from support.tosa.builder import Const

_TYPES = "? i1 ui8 i4 i8 i16 i32 i48 f32 ui16 f16 bf16 i64"
_OPERATORS = """? ARGMAX AVG_POOL2D CONV2D CONV3D DEPTHWISE_CONV2D FULLY_CONNECTED MATMUL MAX_POOL2D
    TRANSPOSE_CONV2D CLAMP RESERVED SIGMOID TANH ADD ARITHMETIC_RIGHT_SHIFT BITWISE_AND BITWISE_OR
    BITWISE_XOR INTDIV LOGICAL_AND LOGICAL_LEFT_SHIFT LOGICAL_RIGHT_SHIFT LOGICAL_OR LOGICAL_XOR
    MAXIMUM MINIMUM MUL POW SUB TABLE ABS BITWISE_NOT CEIL CLZ EXP FLOOR LOG LOGICAL_NOT NEGATE
    RECIPROCAL RSQRT SELECT EQUAL GREATER GREATER_EQUAL REDUCE_ANY REDUCE_ALL REDUCE_MAX REDUCE_MIN
    REDUCE_PRODUCT REDUCE_SUM CONCAT PAD RESHAPE REVERSE SLICE TILE TRANSPOSE GATHER SCATTER RESIZE
    CAST RESCALE CONST IDENTITY CUSTOM COND_IF WHILE_LOOP FFT2D RFFT2D ERF DIM"""
_ATTRIBUTES = """NONE Pool Conv TransposeConv Pad Axis Reshape Slice Tile Resize Clamp Rescale Mul
    ArithmeticRightShift CondIf WhileLoop Transpose Table MatMul FullyConnected Negate Custom FFT"""


class OldBlock:
    """A block of version 0.80. A table is a tuple of its fields, in the schema's order."""

    def __init__(self, name="main"):
        self.name = name
        self.operators, self.tensors, self.inputs, self.outputs = [], [], [], []

    def tensor(self, type, data=None):
        *shape, element = type.split("x")
        name = f"{self.name}{len(self.tensors)}"
        self.tensors.append((name, np.int32(shape), _TYPES.split().index(element), data))
        return name

    def op(self, name, operands, results, kind="NONE", *fields):
        """An operand is a `Const` of an array, the type of an input, or what `op` returned."""
        inputs = list(map(self._operand, operands))
        outputs = list(map(self.tensor, results.split()))
        self._emit(name, inputs, outputs, kind, fields)
        self.outputs = [each for each in self.outputs if each not in inputs] + outputs
        return outputs[0]

    def _emit(self, name, inputs, outputs, kind="NONE", fields=()):
        code, kind = _OPERATORS.split().index(name), np.uint8(_ATTRIBUTES.split().index(kind))
        self.operators.append((code, kind, fields or None, inputs, outputs))

    def _operand(self, operand):
        if isinstance(operand, Const):
            name = self.tensor(operand.type, operand.values.ravel().view(np.uint8))
            self._emit("CONST", [], [name])
            return name
        if operand.startswith(self.name):
            return operand
        self.inputs.append(self.tensor(operand))
        return self.inputs[-1]


def old_file(*blocks, version=(0, 80, 1)):
    regions = [(b.name, [(b.name, b.operators, b.tensors, b.inputs, b.outputs)]) for b in blocks]
    builder = flatbuffers.Builder()
    builder.Finish(_write(builder, (version, regions)), b"TOSA")
    return bytes(builder.Output())


def _write(builder, value):
    if isinstance(value, str):
        return builder.CreateString(value)
    if isinstance(value, np.ndarray):
        return builder.CreateNumpyVector(value)
    scalars = {
        bool: builder.PrependBoolSlot,
        int: builder.PrependInt32Slot,
        np.uint8: builder.PrependUint8Slot,
    }
    items = [x if x is None or type(x) in scalars else _write(builder, x) for x in value]
    if isinstance(value, list):
        builder.StartVector(4, len(items), 4)
        for item in reversed(items):
            builder.PrependUOffsetTRelative(item)
        return builder.EndVector()
    builder.StartObject(len(items))
    for slot, (field, item) in enumerate(zip(value, items, strict=True)):
        if field is not None:
            scalars.get(type(field), builder.PrependUOffsetTRelativeSlot)(slot, item, None)
    return builder.EndObject()
