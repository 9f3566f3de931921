"""The compiler and the verifier name exactly the CPU operators that TFLite Micro cannot run."""

import numpy as np
import pytest

from ethosu_mlir.errors import ExecutionError
from ethosu_mlir.verify.tflite.kernel import Kernel
from ethosu_mlir.verify.tflite.model import Model
from ethosu_mlir.verify.tflite.worker import Backend
from support.tflite.builder import Graph
from support.tflite.micro import ALL_ON_CPU, BUILTINS, find_missing
from support.tflite.operator_samples import DETECTION, IMAGE, SAMPLES, TYPES, add_sample


@pytest.mark.parametrize("dtype", TYPES)
def test_each_operator_with_each_type(dtype, tmp_path):
    g = Graph()
    # Micro takes any bytes for the booleans of these two.
    names = [n for n in SAMPLES if dtype == "bool" or n not in ("LOGICAL_AND", "LOGICAL_OR")]
    outputs = [result for name in names for result in add_sample(g, name, dtype)]
    listed, refused = find_missing(g, outputs, tmp_path, *ALL_ON_CPU)
    assert listed == refused
    assert 10 < len(listed) < len(names) - 3


def test_mixed_types(tmp_path):
    g = Graph()
    mixes = [(name, a, {1: b}) for name in ("CAST", "QUANTIZE") for a in TYPES for b in TYPES]
    for name in ("CONV_2D", "DEPTHWISE_CONV_2D", "FULLY_CONNECTED", "TRANSPOSE_CONV"):
        mixes.append((name, "float32", {1: "int8"}))
    mixes += [
        ("CONV_2D", "int16", {2: "int32"}),
        ("FULLY_CONNECTED", "int16", {2: "int32"}),
        ("FULLY_CONNECTED", "int16", {1: "int16"}),
        ("FULLY_CONNECTED", "int8", {3: "int16"}),
        ("PRELU", "int16", {1: "int16"}),
        ("BATCH_MATMUL", "float32", {1: "int8"}),
        ("BATCH_MATMUL", "int8", {2: "int32"}),
        ("MUL", "int16", {2: "int8"}),
        ("ARG_MAX", "float32", {2: "int64"}),
        ("GATHER", "int8", {1: "int16"}),
    ]
    outputs = [result for mix in mixes for result in add_sample(g, *mix)]
    listed, refused = find_missing(g, outputs, tmp_path, *ALL_ON_CPU)
    assert listed == refused


def test_micro_has_no_kernel_for_the_other_builtins(tmp_path):
    g = Graph()
    # These need subgraphs or state, and other tests run them.
    stateful = {"IF", "WHILE", "CALL_ONCE", "VAR_HANDLE", "READ_VARIABLE", "ASSIGN_VARIABLE"}
    stateful |= {"SVDF", "UNIDIRECTIONAL_SEQUENCE_LSTM"}
    names = sorted({*BUILTINS, "Sin"} - {*SAMPLES, *stateful, "CUSTOM"})
    x, outputs = g.input([4], "float32"), [g.tensor([4], "float32") for _ in names]
    for name, result in zip(names, outputs, strict=True):
        g.emit(name, [x], [result])
        # Their default options would name this subgraph as one to call.
        g.raw.operators[-1].builtinOptionsType, g.raw.operators[-1].builtinOptions = 0, None
    listed, _ = find_missing(g, outputs, tmp_path)
    # The compiler turns RANK into a constant.
    assert {name for name, *_ in listed} == set(names) - {"RANK"}
    for operator in Model(g.build(*outputs)).operators():
        with pytest.raises(ExecutionError, match=r"Didn't find op|Failed to get registration"):
            Kernel(operator).run_on(Backend.MICRO, [np.ones(4, "float32")])


def test_limits_beyond_types(tmp_path):
    g = Graph()
    x, deep = g.input(IMAGE, "int8"), g.input([2] * 6, "float32")
    five = g.input([2] * 5, "float32")
    same = x.quantisation
    cases = [
        ("CONCATENATION", [five] * 11, g.tensor([22, 2, 2, 2, 2], "float32")),
        ("CONCATENATION", [x, x], g.tensor([2, 4, 4, 4], "int8")),
        ("TRANSPOSE", [deep, [5, 4, 3, 2, 1, 0]], g.tensor(deep.shape, "float32")),
        ("STRIDED_SLICE", [five, [0] * 5, [2] * 5, [1] * 5], g.tensor(five.shape, "float32")),
        ("L2_NORMALIZATION", [five], g.tensor(five.shape, "float32")),
        ("PAD", [x, g.input([4, 2], "int32")], g.tensor(IMAGE, **same)),
        ("RESIZE_BILINEAR", [x, g.input([2], "int32")], g.tensor(IMAGE, **same)),
    ]
    for name, inputs, result in cases:
        g.emit(name, inputs, [result])
    listed, refused = find_missing(g, [case[2] for case in cases], tmp_path, *ALL_ON_CPU)
    assert listed == refused
    assert len(listed) == len(cases)


def test_only_what_stays_on_the_cpu_is_listed(tmp_path):
    g = Graph()
    x = g.conv2d(g.input([1, 6, 6, 3], "uint8"), 4)
    outputs = [g.op("RESIZE_BILINEAR", [x, [36, 36]], half_pixel_centers=True) for _ in range(2)]
    outputs += add_sample(g, DETECTION, "uint8")
    expected = {("RESIZE_BILINEAR", "uint8, int32 -> uint8", 2), (DETECTION, "uint8 -> float32", 1)}
    assert find_missing(g, outputs, tmp_path) == (expected, expected)
