"""Writes TOSA graphs as MLIR text, with seeded random constants."""

import math
from dataclasses import dataclass

import numpy as np

from ethosu_mlir.verify.tosa import mlir


@dataclass(frozen=True)
class Const:
    values: object
    type: str


class Shape(tuple):
    pass


@dataclass(frozen=True)
class Tensor:
    name: str
    shape: tuple
    dtype: str

    @classmethod
    def parse(cls, name, type):
        """`type` is such as 2x?xi8."""
        *shape, dtype = type.split("x")
        return cls(name, tuple(size if size == "?" else int(size) for size in shape), dtype)

    @property
    def type(self):
        if self.dtype == "index":
            return f"!tosa.shape<{self.shape[0]}>"
        return f"tensor<{''.join(f'{size}x' for size in self.shape)}{self.dtype}>"

    @property
    def bits(self):
        return int(self.dtype.lstrip("ui"))


def _array(values, bits=64):
    return f"array<i{bits}: {', '.join(map(str, values))}>"


def lists(**attributes):
    return ", ".join(f"{key} = {_array(values)}" for key, values in attributes.items())


def serialize(text):
    """What the official serialiser makes of MLIR text."""
    return mlir.serialize(mlir.to_generic(str(text).encode()))


def _slide(sizes, extents, stride, pad):
    """The sizes of a window op's result, and `pad` grown until the strides divide."""
    result, pad = [], list(pad)
    for axis, (size, extent, step) in enumerate(zip(sizes, extents, stride, strict=True)):
        travel = size + pad[2 * axis] + pad[2 * axis + 1] - extent
        pad[2 * axis + 1] += -travel % step
        result.append(-(-travel // step) + 1)
    return result, pad


class Graph:
    """Every operator's result that nothing uses is an output."""

    def __init__(self, seed=0):
        self.rng = np.random.default_rng(seed)
        self._inputs, self._lines, self._unused, self._kept = [], [], [], []

    def __str__(self):
        inputs = ", ".join(f"{x.name}: {x.type}" for x in self._inputs)
        outputs = self._kept + self._unused
        types = ", ".join(x.type for x in outputs)
        end = f"return {', '.join(x.name for x in outputs)} : {types}"
        return (
            "\n  ".join([f"func.func @main({inputs}) -> ({types}) {{", *self._lines, end]) + "\n}\n"
        )

    def size(self, least=2, most=9):
        return int(self.rng.integers(least, most + 1))

    def shape(self, rank):
        return tuple(self.size(2, 4 if rank > 3 else 9) for _ in range(rank))

    def random(self, shape, bits):
        return self.rng.integers(-(1 << bits - 1), 1 << bits - 1, shape)

    def input(self, shape, dtype="i8"):
        self._inputs.append(Tensor(f"%in{len(self._inputs)}", tuple(shape), dtype))
        return self._inputs[-1]

    def keep(self, x):
        """Makes `x` an output, whatever else uses it."""
        self._unused = [each for each in self._unused if each != x]
        self._kept.append(x)
        return x

    def add(self, name, operands, results, attributes=""):
        """Any op. An operand is a `Tensor`, a `Const`, a `Shape` or the type of a new input."""
        operands = list(map(self._operand, operands))
        results = [
            Tensor.parse(f"%v{len(self._lines)}_{i}", type)
            for i, type in enumerate(results.split())
        ]
        return self._emit(name, operands, results, attributes)

    def _operand(self, operand):
        match operand:
            case Const(values, type):
                return self.add("const", [], type, f"values = dense<{values}> : tensor<{type}>")
            case Shape():
                return self.const(operand, "index")
            case str():
                parsed = Tensor.parse("", operand)
                return self.input(parsed.shape, parsed.dtype)
        return operand

    def _emit(self, name, operands, results, attributes):
        names = [", ".join(x.name for x in side) for side in (operands, results)]
        types = [", ".join(x.type for x in side) for side in (operands, results)]
        signature = f"({types[0]}) -> ({types[1]})"
        self._lines.append(f'{names[1]} = "tosa.{name}"({names[0]}) {{{attributes}}} : {signature}')
        self._unused = [x for x in self._unused if x not in operands] + results
        return results[0]

    def op(self, name, *operands, shape=None, dtype=None, **attributes):
        if shape is None:
            shape = np.broadcast_shapes(*(x.shape for x in operands))
        result = Tensor(f"%{len(self._lines)}", tuple(map(int, shape)), dtype or operands[0].dtype)
        fields = ", ".join(
            f"{key} = {str(value).lower() if isinstance(value, bool) else value}"
            for key, value in attributes.items()
        )
        return self._emit(name, operands, [result], fields)

    def const(self, values, dtype):
        values = np.asarray(values)
        shape = "".join(f"{size}x" for size in values.shape)
        return self.op(
            "const_shape" if dtype == "index" else "const",
            shape=values.shape,
            dtype=dtype,
            values=f"dense<{values.tolist()}> : tensor<{shape}{dtype}>",
        )

    def scalar(self, value, like):
        return self.const(np.full([1] * len(like.shape), value), like.dtype)

    def zero_point(self, x, value=None):
        """Only 8 bits can have one; by default it is random."""
        if value is None:
            value = int(self.random((), 6)) if x.bits == 8 else 0
        return self.const([value], x.dtype)

    def cast(self, x, dtype):
        return self.op("cast", x, dtype=dtype)

    def clamp(self, x, low, high):
        return self.op("clamp", x, min_val=f"{low} : {x.dtype}", max_val=f"{high} : {x.dtype}")

    def mul(self, a, b, shift=0):
        shape = np.broadcast_shapes(a.shape, b.shape)
        return self.op("mul", a, b, self.const([shift], "i8"), shape=shape, dtype="i32")

    def shift_right(self, x, amount, rounds=False):
        amount = amount if isinstance(amount, Tensor) else self.scalar(amount, x)
        return self.op("arithmetic_right_shift", x, amount, round=rounds)

    def table(self, x):
        entries = self.random(256, 8) if x.bits == 8 else self.random(513, 15)
        dtype = "i8" if x.bits == 8 else "i32"
        return self.op("table", x, self.const(entries, x.dtype), shape=x.shape, dtype=dtype)

    def rescale(
        self,
        x,
        scale,
        dtype="i8",
        *,
        double=False,
        scale32=None,
        zero_points=(None, None),
        unsigned=(False, False),
    ):
        """`scale` is a real number, or one for each channel."""
        scale32 = x.bits < 48 if scale32 is None else scale32
        width = 31 if scale32 else 15
        fractions, exponents = np.frexp(np.atleast_1d(scale))
        return self.op(
            "rescale",
            x,
            self.const(np.ldexp(fractions, width).astype(np.int64), f"i{width + 1}"),
            self.const(width - exponents, "i8"),
            self.zero_point(x, zero_points[0]),
            self.zero_point(Tensor("", (), dtype), zero_points[1]),
            shape=x.shape,
            dtype=dtype,
            scale32=scale32,
            rounding_mode=f"#tosa.rounding_mode<{'DOUBLE' if double else 'SINGLE'}_ROUND>",
            per_channel=np.ndim(scale) == 1,
            input_unsigned=unsigned[0],
            output_unsigned=unsigned[1],
        )

    def _filter(
        self,
        name,
        x,
        filter_shape,
        shape,
        weight_bits=8,
        bias=None,
        computed=False,
        zero_points=(None, None),
        **attributes,
    ):
        values = self.random(filter_shape, weight_bits).clip(1 - (1 << weight_bits - 1))
        weights = self.input(filter_shape) if computed else self.const(values, f"i{weight_bits}")
        dtype = "i32" if x.bits == 8 else "i48"
        bias = bias or self.const(self.random(shape[-1], x.bits + 5), dtype)
        arrays = {key: _array(value) for key, value in attributes.items()}
        zero_points = map(self.zero_point, (x, weights), zero_points)
        return self.op(
            name, x, weights, bias, *zero_points, shape=shape, dtype=dtype, acc_type=dtype, **arrays
        )

    def conv(
        self,
        x,
        depth,
        kernel,
        stride=None,
        dilation=None,
        pad=None,
        *,
        depthwise=False,
        **operands,
    ):
        """With `depthwise`, `depth` is the multiplier. A kernel of three sizes makes a CONV3D."""
        rank, channels = len(kernel), x.shape[-1]
        stride, dilation = stride or [1] * rank, dilation or [1] * rank
        extents = [(taps - 1) * step + 1 for taps, step in zip(kernel, dilation, strict=True)]
        sizes, pad = _slide(x.shape[1:-1], extents, stride, pad or [0] * 2 * rank)
        return self._filter(
            "depthwise_conv2d" if depthwise else f"conv{rank}d",
            x,
            (*kernel, channels, depth) if depthwise else (depth, *kernel, channels),
            (x.shape[0], *sizes, depth * channels if depthwise else depth),
            **operands,
            stride=stride,
            dilation=dilation,
            pad=pad,
        )

    def transpose_conv(self, x, depth, kernel, stride, out_pad, weight_bits=8, computed=False):
        sizes = [
            (x.shape[axis + 1] - 1) * stride[axis] + kernel[axis] + sum(out_pad[2 * axis :][:2])
            for axis in (0, 1)
        ]
        shapes = (depth, *kernel, x.shape[3]), (x.shape[0], *sizes, depth)
        return self._filter(
            "transpose_conv2d",
            x,
            *shapes,
            weight_bits,
            computed=computed,
            stride=stride,
            out_pad=out_pad,
        )

    def matmul(self, a, b):
        shape, dtype = (*a.shape[:2], b.shape[2]), "i32" if a.bits == 8 else "i48"
        return self.op(
            "matmul", a, b, self.zero_point(a), self.zero_point(b), shape=shape, dtype=dtype
        )

    def pool(self, kind, x, kernel, stride=(1, 1), pad=(0, 0, 0, 0)):
        sizes, pad = _slide(x.shape[1:3], kernel, stride, pad)
        arguments = {"kernel": _array(kernel), "stride": _array(stride), "pad": _array(pad)}
        operands = [x]
        if kind == "avg":
            operands += [self.zero_point(x), self.zero_point(x)]
            arguments["acc_type"] = "i32"
        return self.op(
            f"{kind}_pool2d", *operands, shape=(x.shape[0], *sizes, x.shape[3]), **arguments
        )

    def resize(self, x, mode, scale, offset=(0, 0)):
        sizes, border = [], []
        for axis in (0, 1):
            up, down = scale[2 * axis :][:2]
            travel = (x.shape[axis + 1] - 1) * up - offset[axis]
            border.append((travel + up - 1) // down * down - travel)
            sizes.append((travel + border[-1]) // down + 1)
        wide = "i32" if x.bits == 8 else "i48"
        return self.op(
            "resize",
            x,
            *(self.const(values, "index") for values in (scale, offset, border)),
            shape=(x.shape[0], *sizes, x.shape[3]),
            dtype=wide if mode == "BILINEAR" else x.dtype,
            mode=f"#tosa.resize_mode<{mode}>",
        )

    def reduce(self, kind, x, axis):
        shape = (*x.shape[:axis], 1, *x.shape[axis + 1 :])
        return self.op(f"reduce_{kind}", x, shape=shape, axis=f"{axis} : i32")

    def argmax(self, x, axis):
        return self.op(
            "argmax", x, shape=np.delete(x.shape, axis), dtype="i32", axis=f"{axis} : i32"
        )

    def reshape(self, x, shape):
        shape = [math.prod(x.shape) // -math.prod(shape) if size < 0 else size for size in shape]
        return self.op("reshape", x, self.const(shape, "index"), shape=shape)

    def transpose(self, x, order):
        return self.op(
            "transpose", x, shape=[x.shape[axis] for axis in order], perms=_array(order, 32)
        )

    def slice(self, x, start, size):
        return self.op(
            "slice", x, self.const(start, "index"), self.const(size, "index"), shape=size
        )

    def tile(self, x, multiples):
        return self.op(
            "tile", x, self.const(multiples, "index"), shape=np.multiply(x.shape, multiples)
        )

    def pad(self, x, padding, value):
        shape = np.add(x.shape, np.sum(padding, axis=1))
        return self.op(
            "pad",
            x,
            self.const(np.ravel(padding), "index"),
            self.const([value], x.dtype),
            shape=shape,
        )

    def concat(self, pieces, axis):
        shape = list(pieces[0].shape)
        shape[axis] = sum(x.shape[axis] for x in pieces)
        return self.op("concat", *pieces, shape=shape, axis=f"{axis} : i32")

    def _indices(self, indices):
        return indices if isinstance(indices, Tensor) else self.const(indices, "i32")

    def gather(self, x, indices):
        indices = self._indices(indices)
        return self.op("gather", x, indices, shape=(*indices.shape, x.shape[2]))

    def scatter(self, x, indices, updates):
        return self.op("scatter", x, self._indices(indices), updates, shape=x.shape)
