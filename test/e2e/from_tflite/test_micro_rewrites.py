"""What TFLite Micro would misread is placed on the NPU, rewritten, or else reported."""

import itertools

import numpy as np
import pytest
from ai_edge_litert import schema_py_generated as schema

from ethosu_mlir.verify.tflite.micro_support import find_missing_kernels
from ethosu_mlir.verify.tflite.model import Model
from ethosu_mlir.verify.tflite.worker import Backend, Job, get_worker
from support.environment import assert_one_line_error, try_tool
from support.harness import assert_exact, check, compile_model
from support.tflite.builder import Graph, window
from support.tflite.micro import ALL_ON_CPU, find_missing
from support.tflite.schema import make_buffer


def run_whole(backend, model, inputs):
    outputs = len(Model(model).subgraphs[0].outputs)
    return get_worker("builtin").run(Job(backend, model, outputs, 2**20, False), inputs)


def assert_micro_reads_right(model, meaning=None, backend=Backend.LITERT_REFERENCE):
    """With nothing on the NPU, Micro runs the compiled file as LiteRT runs the original."""
    compiled = compile_model(model, "ethos-u55-128", *ALL_ON_CPU)
    assert find_missing_kernels(Model(compiled)) == []
    rng = np.random.default_rng(0)
    inputs = [
        rng.integers(-(2**15), 2**15, tensor.type.shape).astype(tensor.type.dtype)
        for tensor in Model(model).subgraphs[0].inputs
    ]
    expected = run_whole(backend, meaning or model, inputs)
    for got, wanted in zip(run_whole(Backend.MICRO, compiled, inputs), expected, strict=True):
        assert np.array_equal(got, wanted)
    if not meaning:
        assert_exact(model, compiled, 2)


# Sparse constants.

INDEX_TYPES = {"int32": "Int32Vector", "uint16": "Uint16Vector", "uint8": "Uint8Vector"}


def make_sparse(g, tensor, values, formats, blocks=(), order=None, index_type="int32"):
    """Stores `values` as a tree with a "d"ense or a "s"parse level for each of `formats`.

    `blocks` has pairs of an axis and the size of a block along it.
    """
    rank = values.ndim
    for axis, size in blocks:
        shape = [*values.shape[:axis], -1, size, *values.shape[axis + 1 :]]
        values = np.moveaxis(values.reshape(shape), axis + 1, -1)
    order = order or list(range(rank + len(blocks)))
    nodes, levels = [values.transpose(order)], []
    for form in formats:
        level = schema.DimensionMetadataT(denseSize=len(nodes[0]))
        kept = [[i for i, child in enumerate(n) if form == "d" or child.any()] for n in nodes]
        nodes = [node[i] for node, indices in zip(nodes, kept, strict=True) for i in indices]
        if form == "s":
            table = INDEX_TYPES[index_type]
            level.format = schema.DimensionType.SPARSE_CSR
            level.arraySegmentsType = getattr(schema.SparseIndexVector, table)
            level.arrayIndicesType = level.arraySegmentsType
            level.arraySegments, level.arrayIndices = (
                getattr(schema, f"{table}T")(np.array(numbers, index_type))
                for numbers in (np.cumsum([0, *map(len, kept)]), [*itertools.chain(*kept)])
            )
        levels.append(level)
    raw = g.raw.tensors[tensor.index]
    raw.sparsity = schema.SparsityParametersT(order, [axis for axis, _ in blocks], levels)
    g.model.buffers[raw.buffer] = make_buffer(np.array(nodes, values.dtype))
    return levels


def pruned_layer(dtype="int8", densify=False, **sparsity):
    """A FULLY_CONNECTED with blocks of zeros, the same with dense weights, and its levels."""
    g = Graph(1)
    values = g.rng.integers(-127, 128, [24, 160]) * g.rng.integers(0, 2, [24, 10]).repeat(16, 1)
    values = values.astype(dtype)
    scale = 2**-10 if dtype == "int8" else None
    x, weights = g.input([40, 160], dtype), g.constant(values, dtype, scale)
    bias = g.constant(np.arange(24), "int32" if scale else dtype, scale and scale * x.scale)
    y = g.op("FULLY_CONNECTED", [x, weights, bias])
    dense = g.build(y)
    levels = make_sparse(g, weights, values, **sparsity)
    if densify:
        whole = g.tensor(values.shape, dtype, scale, 0)
        g.emit("DENSIFY", [weights], [whole])
        g.raw.operators.reverse()
        g.raw.operators[1].inputs[1] = whole.index
    return g, y, dense, levels


@pytest.mark.parametrize(
    "sparsity",
    [
        {"formats": "dsd", "blocks": [(1, 16)]},
        {"formats": "ds", "index_type": "uint16", "densify": True},
        {"formats": "ss", "order": [1, 0], "densify": True},
        {"formats": "dsdd", "blocks": [(0, 4), (1, 2)], "index_type": "uint16", "densify": True},
        {"formats": "sd", "order": [1, 0], "index_type": "uint8", "densify": True},
    ],
    ids=lambda sparsity: sparsity["formats"],
)
def test_sparse_weights_go_to_the_npu(sparsity):
    g, y, dense, _ = pruned_layer(**sparsity)
    assert compile_model(g.build(y)) == compile_model(dense)
    assert check(g.build(y)) == []


@pytest.mark.parametrize("dtype", ["int8", "float32"])
@pytest.mark.parametrize("densify", [False, True])
def test_sparse_weights_are_dense_on_the_cpu(dtype, densify):
    g, y, dense, _ = pruned_layer(dtype, densify, formats="dsd", blocks=[(1, 16)])
    # LiteRT rounds a dense layer differently.
    assert_micro_reads_right(g.build(y), meaning=dense, backend=Backend.MICRO)


@pytest.mark.parametrize("damage", ["index", "segment", "segments", "block", "order", "data"])
def test_damaged_sparse_weights(damage, tmp_path):
    g, y, _, levels = pruned_layer(formats="dsd", blocks=[(1, 16)])
    raw = next(tensor for tensor in g.raw.tensors if tensor.sparsity)
    match damage:
        case "index":
            levels[1].arrayIndices.values[3] = 10
        case "segment":
            levels[1].arraySegments.values[-1] += 1
        case "segments":
            levels[1].arraySegments.values = [0]
        case "block":
            levels[2].denseSize = 0
        case "order":
            raw.sparsity.traversalOrder = [0, 1, 1]
        case "data":
            g.model.buffers[raw.buffer].data = g.model.buffers[raw.buffer].data[:-1]
    (tmp_path / "net.tflite").write_bytes(g.build(y))
    result = try_tool("ethosu-compile", tmp_path / "net.tflite", "-o", tmp_path / "out.tflite")
    assert_one_line_error(result, raw.name, "sparse")


# Biases.


def transposed_convolutions():
    g = Graph(2)
    x = g.input([2, 5, 4, 6], "int16")
    outputs = []
    for size, kernel, stride, padding, activation in (
        ((10, 8), (3, 3), 2, "SAME", "NONE"),
        ((9, 7), (4, 4), 2, "SAME", "RELU"),
        ((5, 4), (3, 2), 1, "SAME", "NONE"),
        ((15, 8), (1, 5), (3, 2), "SAME", "NONE"),
        ((11, 13), (3, 4), (2, 3), "VALID", "RELU6"),
        ((14, 11), (2, 2), 3, "VALID", "NONE"),
    ):
        scales = np.float32(g.rng.uniform(1, 2, 3) / 512)
        weights = g.constant(g.rng.integers(-127, 128, [3, *kernel, 6]), "int8", scales)
        bias = g.constant(g.rng.integers(-(2**20), 2**20, 3), "int32", scales * x.scale)
        options = window(stride, padding=padding, fused_activation_function=activation)
        outputs.append(g.op("TRANSPOSE_CONV", [[2, *size, 3], weights, x, bias], **options))
    return g.build(*outputs)


def test_int16_transposed_convolutions_with_int32_biases():
    model = transposed_convolutions()
    assert_micro_reads_right(model)
    assert check(model) == []


def test_int16_depthwise_convolution_with_an_int32_bias():
    """No interpreter runs it as it is, so it must do what it would with an int64 bias."""

    def build(bias):
        g = Graph(3)
        return g.build(g.depthwise(g.input([1, 5, 5, 4], "int16"), bias=bias))

    assert_micro_reads_right(build("int32"), meaning=build("int64"))


# Other operators.


def test_strided_slices():
    g = Graph(4)
    x = g.input([3, 5, 6], "int8")
    cases = [
        ([0, 1], [0, 5], [1, 2], {"ellipsis_mask": 1}),
        ([0, 0], [0, 0], [1, 1], {"ellipsis_mask": 1, "new_axis_mask": 2}),
        ([1, 0, 4], [2, 0, 0], [1, 1, -2], {"new_axis_mask": 2, "end_mask": 4}),
        ([0, 0], [0, 0], [1, -1], {"ellipsis_mask": 1, "begin_mask": 2, "end_mask": 2}),
        ([2, 0, -1], [3, 0, 0], [1, 1, 1], {"ellipsis_mask": 2, "shrink_axis_mask": 5}),
        ([1, 1, 2], [2, 3, 3], [1, 1, 1], {"offset": True}),
    ]
    outputs = [g.op("STRIDED_SLICE", [x, *lists], **masks) for *lists, masks in cases]
    assert_micro_reads_right(g.build(*outputs))


@pytest.mark.parametrize("dtype", ["int8", "float32"])
def test_space_to_batch_that_pads(dtype):
    g = Graph(5)
    outputs = [
        g.op("SPACE_TO_BATCH_ND", [g.input([2, 5, 4, 3], dtype), [2, 3], [[1, 2], [0, 2]]]),
        g.op("SPACE_TO_BATCH_ND", [g.input([1, 7, 3], dtype), [4], [[3, 2]]]),
    ]
    assert_micro_reads_right(g.build(*outputs))


@pytest.mark.parametrize("dtype", ["int8", "int16"])
def test_relu6_that_rescales(dtype):
    g = Graph(6)
    step = 1 / np.iinfo(dtype).max
    x = g.input([30000], dtype, 9.1 * step)
    outputs = [g.op("RELU6", [x], scale=g.rng.uniform(2, 12) * step) for _ in range(12)]
    assert_micro_reads_right(g.build(*outputs))


def test_int64_indices():
    g = Graph(7)
    x = g.input([2, 3, 4], "int8")
    outputs = [
        g.op(name, [x, g.constant(indices, "int64")], **options)
        for name, indices, options in (
            ("PAD", [[1, 0], [2, 1], [0, 3]], {}),
            ("GATHER", [2, 0, 1], {"axis": 1}),
            ("GATHER_ND", [[1, 2], [0, 1]], {}),
            ("EXPAND_DIMS", [-1], {}),
            ("ARG_MAX", [2], {"output_type": "INT32"}),
        )
    ]
    assert_micro_reads_right(g.build(*outputs))


def test_what_cannot_be_rewritten_is_reported(tmp_path):
    g = Graph(8)
    x, wide = g.input([1, 4, 4, 2], "float32"), g.input([1, 4, 4, 2], "int16")
    outputs = [g.tensor([4, 3, 3, 2], "float32"), g.tensor(wide.shape, "int16")]
    g.emit("SPACE_TO_BATCH_ND", [x, [2, 2], g.input([2, 2], "int32")], outputs[:1])
    inputs = [wide.shape, g.input([2, 1, 1, 2], "int8", zero_point=0), wide, [1, 2]]
    g.emit("TRANSPOSE_CONV", inputs, outputs[1:], **window())
    listed, refused = find_missing(g, outputs, tmp_path)
    assert listed == refused
    assert {name for name, *_ in listed} == {"SPACE_TO_BATCH_ND", "TRANSPOSE_CONV"}
    assert (tmp_path / "out.h").read_text().count("gives wrong results") == 2
