"""A file of version 0.80 computes what the reference model makes of the same graph in 1.0."""

import numpy as np

from ethosu_mlir.verify import Reference
from ethosu_mlir.verify.formats import open_original
from ethosu_mlir.verify.report import compare_outputs
from support.harness import compile_model
from support.tosa.builder import Const, Graph, Shape, lists
from support.tosa.version_0_80 import OldBlock, old_file


class Twins:
    """Builds a chain of operators in both versions. Every link is also an output."""

    def __init__(self, type):
        self.new, self.old = Graph(), OldBlock()
        self.heads = type, type
        self._outputs = []

    def random(self, type, bits=8):
        """A constant for each version."""
        *shape, dtype = type.split("x")
        values = self.new.random(list(map(int, shape)), bits).astype(f"int{dtype[1:]}")
        return Const(values.tolist(), type), Const(values, type)

    def link(self, new, old):
        self.heads = self.new.keep(new), old
        self._outputs.append(old)
        self.old.outputs = list(self._outputs)

    def op(self, name, result, old_form, added=(), attributes="", constants=()):
        """`added` are the operands of 1.0 that were attributes, which `old_form` lists."""
        new, old = zip(self.heads, *constants, strict=True)
        fields = (np.int32(field) if isinstance(field, list) else field for field in old_form)
        self.link(
            self.new.add(name, [*new, *added], result, attributes),
            self.old.op(name.upper(), old, result, *fields),
        )

    def rescale(self, result, shifts, zeros, types=("i32", "i8"), width=32, double=False):
        count = len(shifts)
        multipliers = self.new.rng.integers(1 << width - 2, 1 << width - 1, count).tolist()
        added = [Const(multipliers, f"{count}xi{width}"), Const(shifts, f"{count}xi8")]
        added += [Const(zero, f"1x{type}") for zero, type in zip(zeros, types, strict=True)]
        flags = {"scale32": width == 32, "per_channel": count > 1}
        flags |= {"input_unsigned": types[0][0] == "u", "output_unsigned": types[1][0] == "u"}
        modes = ", ".join(f"{key} = {str(value).lower()}" for key, value in flags.items())
        modes += f", rounding_mode = #tosa.rounding_mode<{'DOUBLE' if double else 'SINGLE'}_ROUND>"
        old_form = "Rescale", *zeros, multipliers, shifts, width == 32, double, count > 1
        self.op("rescale", f"{result}x{types[1]}", old_form, added, modes)

    def check(self):
        data, reference = old_file(self.old), Reference(str(self.new).encode(), inferences=4)
        upgraded = open_original(data)
        assert "upgrade" in upgraded.notes()[-1]
        for inference in reference.inferences:
            outputs = upgraded.run(0, inference.stimulus.arrays)
            assert not compare_outputs(inference.outputs, outputs)
        report = reference.verify(compile_model(data))
        assert report.ok, str(report)
        assert not report.warnings


def int8(*values):
    return [Const(value, "1xi8") for value in values]


def test_layers():
    t = Twins("1x6x8x2xui8")
    t.rescale("1x6x8x2", [31], (200, -9), ("ui8", "i8"))
    window = {"pad": [0, 1, 2, 0], "stride": [1, 2], "dilation": [2, 1]}
    constants = t.random("4x2x2x2xi8"), t.random("4xi32", 12)
    new_form = int8(-9, 5), lists(**window) + ", acc_type = i32"
    t.op("conv2d", "1x5x5x4xi32", ("Conv", *window.values(), -9, 5), *new_form, constants)
    t.rescale("1x5x5x4", [38, 39, 40, 39], (0, 11), double=True)
    t.op("clamp", "1x5x5x4xi8", ("Clamp", -70, 999), [], "min_val = -70 : i8, max_val = 127 : i8")

    window = {"pad": [1, 0, 0, 2], "stride": [1, 1], "dilation": [1, 2]}
    constants = t.random("2x2x4x2xi8"), t.random("8xi32", 12)
    new_form = int8(11, 0), lists(**window) + ", acc_type = i32"
    t.op("depthwise_conv2d", "1x5x5x8xi32", ("Conv", *window.values(), 11, 0), *new_form, constants)
    t.rescale("1x5x5x8", [21], (0, -4), width=16)

    window = {"pad": [1, 0, 0, 1], "kernel": [2, 4], "stride": [2, 1]}
    new_form = int8(-4, 6), lists(**window) + ", acc_type = i32"
    t.op("avg_pool2d", "1x3x3x8xi8", ("Pool", *window.values(), -4, 6, 6), *new_form)
    window = {"out_pad": [0, 1, -1, 0], "stride": [1, 2]}
    constants = t.random("3x2x2x8xi8"), t.random("3xi32", 12)
    old_form = "TransposeConv", *window.values(), [1, 5, 5, 3], 6, -2
    new_form = int8(6, -2), lists(**window) + ", acc_type = i32"
    t.op("transpose_conv2d", "1x5x5x3xi32", old_form, *new_form, constants)
    t.rescale("1x5x5x3", [38], (0, 3))

    steps = [4, 2, 3, 1], [-1, 0], [1, 2]
    new_form = list(map(Shape, steps)), "mode = #tosa.resize_mode<BILINEAR>"
    t.op("resize", "1x10x15x3xi32", ("Resize", *map(np.int16, steps), 2), *new_form)
    t.rescale("1x10x15x3", [34], (0, 1))
    t.rescale("1x10x15x3", [31], (1, 130), ("i8", "ui8"))
    t.check()


def test_elementwise_operators_and_movement():
    t = Twins("4x6xi8")
    t.op("pad", "7x9xi8", ("Pad", [1, 2, 3, 0], -4), [Shape([1, 2, 3, 0]), *int8(-4)])
    table = t.new.random(256, 8).tolist()
    t.op("table", "7x9xi8", ("Table", np.int16(table)), [Const(table, "256xi8")])
    t.op("negate", "7x9xi8", ("Negate", 20, -7), int8(20, -7))
    t.op("transpose", "9x7xi8", ("Transpose", [1, 0]), [], "perms = array<i32: 1, 0>")
    t.op("slice", "6x4xi8", ("Slice", [2, 1], [6, 4]), [Shape([2, 1]), Shape([6, 4])])
    t.op("tile", "6x8xi8", ("Tile", [1, 2]), [Shape([1, 2])])
    t.op("reshape", "2x3x8xi8", ("Reshape", [2, 3, 8]), [Shape([2, 3, 8])])
    t.op("matmul", "2x3x5xi32", ("MatMul", 3, -8), int8(3, -8), "", [t.random("2x8x5xi8")])
    t.op("mul", "2x3x5xi32", ("Mul", 9), int8(9), "", [t.random("1x3x5xi32", 12)])
    amount = Const(3, "1x1x1xi32"), Const(np.int32(3), "1x1x1xi32")
    old_form = "ArithmeticRightShift", True
    t.op("arithmetic_right_shift", "2x3x5xi32", old_form, [], "round = true", [amount])
    t.rescale("2x3x5", [32], (0, 0), ("i32", "i16"))
    table = t.new.random(513, 15).tolist()
    t.op("table", "2x3x5xi32", ("Table", np.int16(table)), [Const(table, "513xi16")])
    t.check()


def test_fully_connected_is_a_product_with_a_bias():
    t = Twins("3x20xi8")
    (_, weights), (_, bias) = t.random("5x20xi8"), t.random("5xi32", 12)
    g = t.new
    operands = g.reshape(g.input((3, 20)), (1, 3, 20)), g.const([weights.values.T], "i8")
    product = g.reshape(g.add("matmul", [*operands, *int8(-3, 5)], "1x3x5xi32"), (3, 5))
    t.link(
        g.op("add", product, g.const([bias.values], "i32")),
        t.old.op("FULLY_CONNECTED", ["3x20xi8", weights, bias], "3x5xi32", "FullyConnected", -3, 5),
    )
    t.rescale("3x5", [39], (0, 7), double=True)
    t.check()
