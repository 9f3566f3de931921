"""Shapes that would hold a large tensor whole, and flags that must never cost SRAM."""

import numpy as np
import pytest

import ethosu_mlir
from ethosu_mlir.errors import InputError
from support.environment import assert_one_line_error, try_tool
from support.generators.tflite_bottlenecks import bottleneck
from support.generators.tflite_branching import random_model
from support.harness import assert_exact
from support.tflite.builder import Graph
from support.tflite.cases import Cases
from support.tflite.graphs import assign, initialise, read

npus = pytest.mark.parametrize("npu", ["ethos-u55-128", "ethos-u85-256"])
CACHED = "--accelerator-config=ethos-u65-256", "--memory-mode=Dedicated_Sram"


def build(model, *flags):
    """Compiles and verifies a model, and gives the sizes of its memories."""
    compiled = ethosu_mlir.compile(model, *flags)
    assert_exact(model, bytes(compiled), inferences=3)
    return compiled.report["memory"]


def least(model, npu, *flags):
    goal = f"--accelerator-config={npu}", "--memory-mode=Shared_Sram", "--optimise=Smallest"
    return build(model, *goal, *flags)["arena_bytes"]


def funnel(g, x):
    """Layers that are far wider than their input, and end in little."""
    return g.conv2d(g.depthwise(g.conv2d(x, 48, 3), stride=2), 2, stride=2)


@npus
def test_concatenation_holds_only_the_skipped_piece(npu):
    g = Graph()
    skipped = g.conv2d(g.input([1, 32, 32, 3]), 8, 3)
    x = g.conv2d(skipped, 64, stride=2)
    x = g.op("MUL", [x, g.op("LOGISTIC", [g.pool("AVERAGE_POOL_2D", x, 16, padding="VALID")])])
    x = g.op("RESIZE_NEAREST_NEIGHBOR", [g.conv2d(x, 56, **skipped.quantisation), [32, 32]])
    model = g.build(g.conv2d(g.op("CONCATENATION", [x, skipped], axis=3, **x.quantisation), 2))
    assert least(model, npu) < 32 * 32 * 64 * 0.6


@npus
@pytest.mark.parametrize("name", ["MAX_POOL_2D", "AVERAGE_POOL_2D"])
@pytest.mark.parametrize("dtype", ["int8", "uint8"])
def test_cascade_passes_through_a_pool_of_large_stride(npu, name, dtype):
    g = Graph()
    x = g.conv2d(g.input([1, 40, 100, 1], dtype), 16, 3)
    model = g.build(g.conv2d(g.pool(name, x, 5, stride=5, padding="VALID"), 4))
    assert least(model, npu) < 40 * 100 * 16 / 2


@npus
@pytest.mark.parametrize("dtype", ["int8", "uint8", "int16"])
@pytest.mark.parametrize(
    ("size", "kernel", "stride", "padding"),
    [(35, 7, 4, "SAME"), (112, 7, 4, "SAME"), (115, 11, 4, "VALID"), (110, 9, 5, "SAME")],
)
@pytest.mark.parametrize("kind", ["convolution", "depthwise", "pool"])
def test_overlapping_windows_are_not_copied_out(npu, dtype, size, kernel, stride, padding, kind):
    g = Graph()
    x, options = g.input([1, size, size, 4], dtype), {"stride": stride, "padding": padding}
    layers = {
        "convolution": lambda: g.conv2d(x, 16, kernel, **options),
        "depthwise": lambda: g.depthwise(x, kernel, **options),
        "pool": lambda: g.pool("MAX_POOL_2D", x, kernel, **options),
    }
    # The windows have at least three times the input's elements.
    input_bytes = size * size * 4 * np.dtype(dtype).itemsize
    assert least(g.build(layers[kind]()), npu) < 2.1 * input_bytes


@npus
def test_cascade_passes_through_the_transpose_of_planes(npu):
    g = Graph()
    x = g.op("TRANSPOSE", [g.input([1, 3, 96, 96]), [0, 2, 3, 1]])
    assert least(g.build(g.conv2d(x, 2, 3, stride=2)), npu) < 1.25 * 3 * 96 * 96


@npus
@pytest.mark.parametrize(("rows", "added"), [(4, 1), (14, 1), (9, 2)])
def test_sliding_state_lives_once(npu, rows, added):
    g = Graph()
    kind, shape = {"dtype": "int8", "scale": 0.05, "zero_point": 3}, [1, rows, 16, 32]
    initialise(g, {"history": np.full(shape, 3)}, **kind)
    new = g.conv2d(g.input([1, added, 16, 1]), 32, **kind)
    window = g.op("CONCATENATION", [read(g, "history", shape, **kind), new], axis=1, **kind)
    assign(g, "history", g.op("SLICE", [window, [0, added, 0, 0], shape], **kind))
    model = g.build(g.conv2d(window, 2, (rows + added, 1), padding="VALID"))
    assert_exact(model, bytes(ethosu_mlir.compile(model, accelerator_config=npu)), inferences=16)
    assert least(model, npu) < 1.2 * (rows + added) * 16 * 32


@npus
def test_softmax_of_few_heads_is_cut_within_a_head(npu):
    g = Graph()
    model = g.build(g.op("SOFTMAX", [g.input([1, 2, 48, 48])], beta=1.0))
    assert least(model, npu) < 2 * (2 * 48 * 48)


def test_product_encodes_its_right_operand_a_little_at_a_time():
    g = Graph()
    model = g.build(g.op("BATCH_MATMUL", [g.input([16, 256]), g.input([256, 256])], adj_y=True))
    assert least(model, "ethos-u55-128") < 1.5 * 256 * 256


def float_input(dtype="int8"):
    g = Graph()
    x = g.op("QUANTIZE", [g.input([1, 48, 48, 3], "float32")], dtype=dtype)
    return g.build(g.conv2d(x, 2, 3, stride=2))


def test_float_input_is_quantised_over_its_own_bytes():
    floats = 4 * 48 * 48 * 3
    assert least(float_input(), "ethos-u55-128") == floats + 64
    assert least(float_input(), "ethos-u55-128", "--preserve-inputs") > 1.25 * floats
    # Only stores of bytes are sure to stay behind the loads.
    assert least(float_input("int16"), "ethos-u55-128") >= 1.5 * floats


def test_separate_regions_leave_the_arena_before_it_is_planned():
    g = Graph()
    model = g.build(funnel(g, g.input([1, 128, 32, 8])))
    whole = least(model, "ethos-u55-128")
    assert least(model, "ethos-u55-128", "--separate-io-regions") < whole - 0.8 * 128 * 32 * 8


def test_arena_beside_a_cache_is_small_and_can_be_limited():
    g = Graph()
    model = g.build(funnel(g, g.input([1, 64, 64, 3])))
    assert build(model, *CACHED, "--optimise=Smallest")["arena_bytes"] < 64 * 64 * 48 / 4
    for limit in (30_000, 60_000):
        memory = build(model, *CACHED, "--arena-cache-size=4096", f"--arena-size={limit}")
        assert memory["arena_bytes"] <= limit
        assert memory["fast_bytes"] <= 4096
    with pytest.raises(
        InputError, match=r"needs at least \d+ bytes of arena, but the limit is 900"
    ):
        ethosu_mlir.compile(model, *CACHED, "--arena-size=900")


def test_model_that_does_not_fit_is_told_why_and_what_would(tmp_path):
    (tmp_path / "model.tflite").write_bytes(float_input())
    flags = [tmp_path / "model.tflite", "--arena-cache-size=4000", "-o", tmp_path / "out.tflite"]
    result = try_tool("ethosu-compile", *flags, "--report", tmp_path / "page.html")
    assert_one_line_error(
        result,
        "needs at least 27712 bytes",
        "[1,48,48,3] (27648 bytes), part of",
        "(64 bytes); the peak is at QUANTIZE",
        "it fits with --io-type int8 and with --stream-input",
    )
    assert "27712" in (tmp_path / "page.html").read_text()
    assert not (tmp_path / "out.tflite").exists()
    assert try_tool("ethosu-compile", *flags, "--io-type=int8", "--stream-input").returncode == 0
    assert_one_line_error(
        try_tool("ethosu-compile", *flags, "--arena-cache-size=64"), "no other flag makes it fit"
    )


def with_float_edge(seed):
    g = Cases(np.random.default_rng(seed))
    x = g.input([1, *g.between(8, 40, 2), g.between(1, 4)], "float32")
    x = g.op("QUANTIZE", [x], dtype="int8")
    for _ in range(g.between(2, 6)):
        x = g.conv2d(x, g.between(4, 48), g.choose([1, 3]), stride=g.choose([1, 1, 2]))
        if g.rng.random() < 0.5:
            x = g.op("ADD", [x, g.conv2d(g.depthwise(x), x.shape[3])])
    return g.build(x)


@pytest.mark.parametrize(
    ("make", "more", "fewer"),
    [
        (with_float_edge, [], ["--io-type=int8"]),
        (random_model, ["--preserve-inputs"], []),
        (random_model, [], ["--separate-io-regions"]),
        (lambda seed: random_model(seed, grow=bottleneck), [], ["--separate-io-regions"]),
    ],
    ids=["io-type", "preserve-inputs", "separate", "separate-bottlenecks"],
)
def test_removing_tensors_never_raises_the_least_sram(make, more, fewer):
    def measure(model, flags):
        compiled = ethosu_mlir.compile(model, "--optimise=Smallest", *flags)
        return compiled.report["memory"]["arena_bytes"]

    for seed in range(30):
        model = make(seed)
        assert measure(model, fewer) <= 1.01 * measure(model, more), seed
