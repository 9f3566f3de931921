"""Models as exporters write them: open dimensions, arithmetic on shapes, and float edges."""

import numpy as np
import pytest

from ethosu_mlir.verify import verify
from ethosu_mlir.verify.tflite.flatbuffer import pack, unpack
from ethosu_mlir.verify.tflite.model import Model
from support.environment import assert_one_line_error, run_tool, shared, shared_model, try_tool
from support.harness import compile_model
from support.tflite.builder import Graph, window
from support.tflite.surgery import operator_names, read

CONFIG = "ethos-u55-128"
SHAPE = [2, 8, 12, 4]
INT8 = {"dtype": "int8", "scale": 0.03125, "zero_point": -3}


def leave_open(model, *axes):
    """Hides the shapes of all computed tensors behind placeholders, and `axes` of the inputs'."""
    raw = unpack(model)
    for graph in raw.subgraphs:
        for index, tensor in enumerate(graph.tensors):
            if raw.buffers[tensor.buffer].data is None and len(tensor.shape) > 1:
                hidden = axes if index in graph.inputs else range(len(tensor.shape))
                tensor.shapeSignature = [
                    -1 if i in hidden else n for i, n in enumerate(tensor.shape)
                ]
                tensor.shape = [abs(n) for n in tensor.shapeSignature]
    return pack(raw)


def compile_exactly(model, *flags):
    compiled = compile_model(model, CONFIG, *flags)
    report = verify(read(model), compiled, inferences=3)
    assert report.ok, str(report)
    return compiled


def try_compile(folder, model, *flags):
    (folder / "in.tflite").write_bytes(read(model))
    return try_tool("ethosu-compile", folder / "in.tflite", *flags, "-o", folder / "out.tflite")


def edges(model):
    graph = Model(model).subgraphs[0]
    return [*graph.inputs, *graph.outputs]


def shape_of(g, x):
    return g.op("SHAPE", [x], out_type="INT32")


def extent(g, x, axis):
    bounds = [[axis], [axis + 1], [1]]
    return g.op("STRIDED_SLICE", [shape_of(g, x), *bounds], shrink_axis_mask=1)


def stack(g, *values):
    return g.op("PACK", values, values_count=len(values))


def image_size(g, x):
    return g.op("SLICE", [shape_of(g, x), [1], [2]])


def scaled_in_float(g, x):
    size = g.op("CAST", [image_size(g, x)], dtype="float32")
    size = g.op("MUL", [size, g.constant([1.3, 0.7], "float32")])
    return g.op("RESIZE_NEAREST_NEIGHBOR", [x, g.op("CAST", [size], dtype="int32")])


def transposed_convolution(g, x):
    batch, height, width, _ = g.op("UNPACK", [shape_of(g, x)], outputs=4, num=4)
    shape = stack(g, batch, g.op("MUL", [height, 2]), g.op("ADD", [width, width]), 3)
    weights = g.random_constant([3, 3, 3, 4], scale=0.01, zero_point=0)
    return g.op("TRANSPOSE_CONV", [shape, weights, x], **window(stride=2))


def dense_on_last_axis(g, x):
    outer = g.op("GATHER", [shape_of(g, x), [0, 1, 2]])
    rows = g.op("RESHAPE", [x, stack(g, g.op("REDUCE_PROD", [outer, [0]]), 4)])
    return g.op("RESHAPE", [g.fully_connected(rows, 5), g.op("CONCATENATION", [outer, [5]])])


def pad_to_multiple(g, x):
    margins = g.op("FLOOR_MOD", [g.op("SUB", [0, shape_of(g, x)]), [1, 5, 5, 1]])
    return g.op("PAD", [x, g.op("PACK", [[0] * 4, margins], values_count=2, axis=1)])


def first_half(g, x):
    end = stack(g, 0, g.op("FLOOR_DIV", [extent(g, x, 1), 2]))
    return g.op("STRIDED_SLICE", [x, [0, 0], end, [1, 1]], end_mask=1)


def add_filled(g, x):
    filled = g.tensor(x.shape, **INT8)
    g.emit("FILL", [shape_of(g, x), g.constant(17, **INT8)], [filled], version=3)
    return g.op("ADD", [x, filled])


ARITHMETIC = {
    "flatten": lambda g, x: g.op("RESHAPE", [x, stack(g, extent(g, x, 0), -1)]),
    "upsampling": lambda g, x: g.op("RESIZE_BILINEAR", [x, g.op("MUL", [image_size(g, x), 2])]),
    "float": scaled_in_float,
    "transposed convolution": transposed_convolution,
    "dense": dense_on_last_axis,
    "padding": pad_to_multiple,
    "half": first_half,
    "fill": add_filled,
}
FOLDED = {"SHAPE", "STRIDED_SLICE", "SLICE", "PACK", "UNPACK", "GATHER", "CAST", "MUL", "FILL"}


@pytest.mark.parametrize("name", ARITHMETIC)
def test_arithmetic_on_shapes_folds(name):
    g = Graph()
    static = g.build(ARITHMETIC[name](g, g.conv2d(g.input(SHAPE), 4)))
    compiled = compile_exactly(leave_open(static, 0, 1, 2), "--input-shape", "2,8,12,4")
    assert [t.type for t in edges(compiled)] == [t.type for t in edges(static)]
    assert not any(t.has_open_shape for t in edges(compiled))
    assert not FOLDED & set(operator_names(compiled))


def test_each_rule_gives_the_interpreters_shape():
    g = Graph()
    x = g.input(SHAPE)
    blocks = g.op("SPACE_TO_BATCH_ND", [x, [2, 3], [[1, 1], [0, 3]]])
    means = g.op("MEAN", [x, [1, -2]], keep_dims=True)
    masks = {"ellipsis_mask": 2, "new_axis_mask": 4, "shrink_axis_mask": 1}
    static = g.build(
        g.conv2d(x, 6, (3, 2), groups=2, stride=(2, 3), padding="VALID"),
        g.depthwise(x, 3, multiplier=2, dilation=(2, 3), padding="VALID"),
        g.pool("MAX_POOL_2D", x, 3, stride=5),
        g.pool("AVERAGE_POOL_2D", x, (2, 5), stride=2, padding="VALID"),
        g.fully_connected(x, 3),
        g.fully_connected(x, 3, keep_num_dims=True),
        g.op("BATCH_MATMUL", [x, x], adj_x=True),
        g.op("BATCH_MATMUL", [x, means], adj_y=True),
        g.op("ADD", [means, g.op("SOFTMAX", [x], beta=1.0)]),
        g.op("LESS", [x, means]),
        g.op("REDUCE_MAX", [x, [2, 2]]),
        g.op("ARG_MAX", [x, 2], output_type="INT32"),
        g.op("SQUEEZE", [means]),
        g.op("SQUEEZE", [means], squeeze_dims=[-2]),
        g.op("EXPAND_DIMS", [x, -2]),
        g.op("CONCATENATION", [x, x, x], axis=-2),
        g.op("PACK", [x, x], values_count=2, axis=2),
        *g.op("UNPACK", [x], outputs=2, num=2),
        *g.op("SPLIT", [2, x], outputs=3, num_splits=3),
        *g.op("SPLIT_V", [x, [3, -1], 1], outputs=2, num_splits=2),
        g.op("SLICE", [x, [1, 2, 3, 0], [1, -1, 4, -1]]),
        g.op("STRIDED_SLICE", [x, [1, 0, 0, 3], [2, 0, 0, 0], [1, 1, 1, -2]], **masks),
        g.op("GATHER", [x, [[1, 2, 0], [0, 0, 3]]], axis=2, batch_dims=1),
        g.op("GATHER_ND", [x, [[1, 2], [0, 0], [1, 1]]]),
        g.op("MIRROR_PAD", [x, [[0, 0], [1, 2], [3, 0], [0, 0]]]),
        g.op("TILE", [x, [1, 2, 1, 3]]),
        g.op("BROADCAST_TO", [means, [2, 3, 5, 4]], version=2),
        g.op("TRANSPOSE", [x, [2, 0, 3, 1]]),
        g.op("DEPTH_TO_SPACE", [x], block_size=2),
        g.op("SPACE_TO_DEPTH", [x], block_size=4),
        blocks,
        g.op("BATCH_TO_SPACE_ND", [blocks, [2, 3], [[0, 1], [2, 0]]]),
    )
    text = run_tool("ethosu-translate", "--import-tflite", stdin=leave_open(static, 0, 1, 2))
    text = run_tool("ethosu-opt", "--tfl-resolve-shapes=input-shape=2x8x12x4", stdin=text)
    resolved = run_tool("ethosu-translate", "--export-tflite", stdin=text)
    assert [t.type.shape for t in edges(resolved)] == [t.type.shape for t in edges(static)]


@pytest.mark.parametrize("flags", [[], ["--input-shape", "3,{0},{0},3"]])
@pytest.mark.parametrize(("name", "size"), [("flatten", 12), ("transpose_conv", 8)])
def test_keras_models_with_an_open_batch(name, size, flags):
    model = shared(f"cases/dynamic_batch_{name}.tflite")
    compiled = compile_exactly(model, *(flag.format(size) for flag in flags))
    assert {t.type.shape[0] for t in edges(compiled)} == {3 if flags else 1}
    assert not FOLDED & set(operator_names(compiled))


def test_an_open_batch_settles_the_placeholders_after_it():
    g = Graph()
    model = leave_open(g.build(ARITHMETIC["flatten"](g, g.conv2d(g.input([1, 3, 5, 4]), 2))), 0)
    compiled = compile_exactly(model)
    assert operator_names(compiled) == ["ethos-u"]
    assert edges(compiled)[1].type.shape == (1, 30)


def test_shapes_reach_the_body_of_a_loop():
    def carried(make):
        return [make([1], "int32"), make(SHAPE, **INT8)]

    g = Graph()
    test, body = g.subgraph(), g.subgraph()
    test.finish(test.op("GREATER", [carried(test.input)[0], [0]]))
    count, x = carried(body.input)
    body.finish(body.op("ADD", [count, [-1]]), body.conv2d(x, 4, 3, **INT8))
    results = carried(g.tensor)
    g.emit("WHILE", carried(g.input), results, cond_subgraph_index=1, body_subgraph_index=2)
    model = leave_open(g.build(results[1], signature="run"), 1, 2)
    compiled = compile_exactly(model, "--input-shape", "in1=2,5,7,4")
    assert operator_names(compiled) == ["WHILE"]
    assert [op.name for op in Model(compiled).operators()].count("ethos-u") >= 1
    assert edges(compiled)[2].type.shape == (2, 5, 7, 4)


def with_state(name, is_open, **options):
    """Combines a variable and an input whose batch is open, and stores a projection of that."""

    def handle(graph):
        resource = graph.tensor([], "resource")
        graph.emit("VAR_HANDLE", [], [resource], shared_name="state")
        return resource

    g = Graph()
    setup = g.subgraph()
    setup.emit("ASSIGN_VARIABLE", [handle(setup), setup.constant([[9, -70, 3, 50]], **INT8)], [])
    g.emit("CALL_ONCE", [], [], init_subgraph_index=setup.finish())
    before = g.tensor([1, 4], **INT8)
    if is_open:
        g.raw.tensors[-1].shapeSignature = [-1, 4]
    g.emit("READ_VARIABLE", [handle(g)], [before])
    after = g.op(name, [before, g.input([1, 4], **INT8, open_batch=True)], **options)
    after = g.fully_connected(after, 4, **INT8)
    g.emit("ASSIGN_VARIABLE", [handle(g), after], [])
    return g.build(after)


@pytest.mark.parametrize(
    ("name", "is_open", "options"), [("ADD", False, {}), ("CONCATENATION", True, {"axis": 1})]
)
def test_shapes_pass_through_variables(name, is_open, options):
    model = with_state(name, is_open, **options)
    compiled = compile_model(model, CONFIG, "--input-shape=3,4")
    raw = unpack(model)
    for graph in raw.subgraphs:
        for tensor in graph.tensors:
            if len(tensor.shape) == 2 and tensor.shape[0] == 1:
                tensor.shape, tensor.shapeSignature = [3, tensor.shape[1]], None
                if (buffer := raw.buffers[tensor.buffer]).data is not None:
                    buffer.data = np.tile(buffer.data, 3)
    report = verify(pack(raw), compiled, inferences=3)
    assert report.ok, str(report)


@pytest.mark.parametrize(
    ("shapes", "words"),
    [
        ([], ["'t0_0'", "[-1, -1, 12, 4]", "dimension 1 is open", "--input-shape"]),
        (["2,8,10,4"], ["'t0_0'", "dimension 2 is not open"]),
        (["8,12,4"], ["rank 4, not 3"]),
        (["image=2,8,12,4"], ["no input has that name", "'t0_0'"]),
        (["2,8,12,4", "1,4"], ["more shapes than inputs"]),
        (["2,8,12,4", "t0_0=2,8,12,4"], ["twice"]),
        (["2,0,12,4"], ["positive"]),
        (["2,99999999999,12,4"], ["too many elements"]),
        (["2,2,12,4"], ["CONV_2D", "cannot take [2, 2, 12, 4]"]),
        (["1,8,12,4"], ["RESHAPE", "cannot take [1, 6, 10, 4] and the values [2, 240]"]),
    ],
)
def test_bad_shapes(tmp_path, shapes, words):
    g = Graph()
    y = g.op("RESHAPE", [g.conv2d(g.input(SHAPE), 4, 3, padding="VALID"), [2, 240]])
    flags = [f"--input-shape={shape}" for shape in shapes]
    assert_one_line_error(try_compile(tmp_path, leave_open(g.build(y), 0, 1), *flags), *words)
    assert not (tmp_path / "out.tflite").exists()


def float_edges(dtype="int8", scale=0.03125):
    g = Graph()
    x = g.op("QUANTIZE", [g.input(SHAPE, "float32")], dtype=dtype, scale=scale, zero_point=0)
    y = g.op("LOGISTIC", [g.conv2d(x, 3)])
    # One tensor gives two outputs, and the input is a third.
    return g.build(*(g.op("DEQUANTIZE", [t]) for t in (y, y, x)), signature="run")


@pytest.mark.parametrize("dtype", ["int8", "uint8", "int16"])
def test_io_type_drops_float_edges(tmp_path, dtype):
    model = float_edges(dtype)
    assert f"--io-type {dtype} would" in try_compile(tmp_path, model).stdout.decode()
    summary = try_compile(tmp_path, model, "--io-type", dtype).stdout.decode()
    assert f"'t0_0' {dtype}[2, 8, 12, 4], scale 0.03125, zero point 0" in summary
    assert "--io-type" not in summary

    compiled = compile_exactly(model, "--io-type", dtype)
    assert operator_names(compiled) == ["ethos-u"]
    assert {t.type.dtype for t in edges(compiled)} == {np.dtype(dtype)}
    assert [t.name for t in edges(compiled)] == [t.name for t in edges(model)]
    assert Model(compiled).signatures == Model(model).signatures


def test_io_type_never_requantises(tmp_path):
    summary = try_compile(tmp_path, float_edges("int16"), "--io-type", "int8").stdout.decode()
    assert "'t0_0' float32[2, 8, 12, 4]" in summary
    assert "--io-type int16 would" in summary
    assert_one_line_error(try_compile(tmp_path, float_edges(), "--io-type", "int4"), "'int4'")


@pytest.mark.parametrize("output", ["tflite", "raw"])
def test_both_flags(output):
    flags = ["--io-type", "int8", "--input-shape", "in0=1,5,3,4", "--output-format", output]
    compile_exactly(leave_open(float_edges(), 0, 1, 2), *flags)


def test_the_pipeline_takes_both_flags():
    model = leave_open(float_edges(), 0, 1, 2)
    options = f"accelerator-config={CONFIG} io-type=int8 input-shape=1x5x3x4"
    text = run_tool("ethosu-translate", "--import-tflite", stdin=model)
    text = run_tool("ethosu-opt", f"--ethosu-pipeline={options}", stdin=text)
    expected = compile_model(model, CONFIG, "--io-type=int8", "--input-shape=1,5,3,4")
    assert run_tool("ethosu-translate", "--export-tflite", stdin=text) == expected


def test_a_shape_may_be_an_output():
    g = Graph()
    y = g.conv2d(g.input(SHAPE), 4, stride=2)
    model = leave_open(g.build(y, shape_of(g, y)), 1, 2)
    assert operator_names(compile_exactly(model, "--input-shape", "2,5,9,4")) == ["ethos-u"]


def test_a_real_model_with_float_edges():
    compiled = compile_exactly(shared_model("iris_landmark"), "--io-type", "int8")
    assert not {"QUANTIZE", "DEQUANTIZE"} & set(operator_names(compiled))


def test_the_verifier_holds_new_edges_to_the_original():
    def failure(original, compiled):
        return verify(original, compiled, inferences=2).failure

    model = leave_open(float_edges(), 0, 1)
    compiled = compile_model(model, CONFIG, "--io-type=int8", "--input-shape=1,5,12,4")
    assert failure(model, compiled) is None
    assert "input 0 should be" in failure(leave_open(float_edges(scale=0.04), 0, 1), compiled)
    assert "input 0 should be" in failure(leave_open(float_edges(), 0), compiled)

    def tampered(change):
        raw = unpack(compiled)
        change(raw.subgraphs[0].tensors[raw.subgraphs[0].outputs[0]])
        return pack(raw)

    for change in (
        lambda tensor: setattr(tensor, "shape", [1, 1, 1, 1]),
        lambda tensor: setattr(tensor.quantization, "zeroPoint", [5]),
    ):
        assert "output 0 should be" in failure(model, tampered(change))
