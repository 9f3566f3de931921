"""Each way to save cycles saves them, by the cycle model, and stays exact."""

import re

import numpy as np
import pytest

import ethosu_mlir
from ethosu_mlir.verify.tflite.flatbuffer import pack
from support.environment import run_tool
from support.harness import assert_exact, compile_model, disassemble
from support.tflite.builder import Graph
from support.tflite.cases import Cases
from support.tflite.layers import lstm

U55 = "--accelerator-config=ethos-u55-128"
AMPLE = "--arena-cache-size=1M"


def cycles(compiled, folder):
    path = folder / "compiled.tflite"
    path.write_bytes(compiled)
    text = run_tool("ethosu-run", "--profile", path)
    return int(re.findall(rb"estimated cycles: (\d+)", text)[-1])


def test_weights_arrive_behind_layers_long_before_theirs(tmp_path):
    def build(with_head):
        g = Graph()
        x = g.conv2d(g.conv2d(g.input([1, 64, 64, 8]), 16, kernel=3), 16, kernel=3, stride=2)
        for _ in range(6):
            x = g.conv2d(x, 16, kernel=3)
        x = g.pool("MAX_POOL_2D", x, kernel=8, stride=8)
        return g.build(g.fully_connected(x, 128) if with_head else x)

    model = build(with_head=True)
    compiled = compile_model(model)
    assert_exact(model, compiled, inferences=1)
    # The flash takes two cycles for each of the head's weights.
    head = cycles(compiled, tmp_path) - cycles(compile_model(build(with_head=False)), tmp_path)
    assert head < 2 * 256 * 128 / 8


@pytest.mark.parametrize("dtype", ["int8", "uint8"])
def test_sums_by_factors_agree_on_every_pair(dtype):
    g, outputs = Graph(seed=5), []
    values = np.arange(256) + np.iinfo(dtype).min
    for index in range(12):
        # Powers of two put many results exactly on a tie.
        scales = 2.0 ** (g.rng.uniform(-6, -3, 3) if index % 3 else g.rng.integers(-5, -3, 3))
        zeros = g.rng.choice(values, 3).tolist()
        x = g.input([1, 48, 48, 1], dtype, scales[0], zeros[0])
        y = g.constant(values.reshape(1, 1, 1, 256), dtype, scales[1], zeros[1])
        name = "SUB" if index % 2 else "ADD"
        outputs.append(g.op(name, [x, y], scale=scales[2], zero_point=zeros[2]))
    model = g.build(*outputs)
    assert_exact(model, compile_model(model), inferences=2)
    source = run_tool("ethosu-translate", "--import-tflite", stdin=model)
    passes = ["--ethosu-attach-system", "--tfl-to-ethosu", "--ethosu-simplify"]
    assert run_tool("ethosu-opt", *passes, stdin=source).count(b"operands <factors") >= 8


def recurrence(steps):
    g = Graph()
    like = {"scale": 0.05, "zero_point": 0}
    x = g.input([1, 96], **like)
    weights = g.random_constant([96, 96], scale=0.002, zero_point=0)
    for _ in range(steps):
        x = g.op("FULLY_CONNECTED", [x, weights, None], **like)
    return g.build(x)


def test_weights_that_every_step_reads_are_fetched_once(tmp_path):
    compiled = compile_model(recurrence(8), "ethos-u55-128", "--arena-cache-size=16384")
    assert_exact(recurrence(8), compiled, inferences=2)
    assert cycles(compiled, tmp_path) < 3 * cycles(compile_model(recurrence(1)), tmp_path)


def two_signatures():
    g = Graph()
    for graph, name in ((g, "small"), (g.subgraph(), "large")):
        x = graph.input([1, 16, 16, 8])
        for channels in (48, 48, 8) if name == "large" else (16, 8):
            x = graph.conv2d(x, channels, kernel=3)
        graph.finish(x, signature=name)
    return pack(g.model)


@pytest.mark.parametrize("build", [two_signatures, lambda: recurrence(8)])
def test_the_front_gives_the_cycles_of_the_streams(build, tmp_path):
    source = tmp_path / "model.tflite"
    source.write_bytes(build())
    flags = ["--accelerator-config", "ethos-u55-128", "--pareto", "-o", tmp_path / "out.tflite"]
    text = run_tool("ethosu-compile", source, *flags).decode()
    front = np.array(re.findall(r"^ +(\d+) +(\d+)$", text, re.MULTILINE), int)
    front = front[:: -(-len(front) // 8)]
    measured = [
        cycles(compile_model(source, "ethos-u55-128", "--arena-cache-size", limit), tmp_path)
        for limit in front[:, 0]
    ]
    assert len(front) > 1
    assert measured == sorted(measured, reverse=True)
    assert measured == pytest.approx(front[:, 1], rel=0.01)


@pytest.mark.parametrize("config", ["ethos-u55-128", "ethos-u65-512", "ethos-u85-1024"])
def test_layers_with_their_own_scales_fetch_shared_weights_once(config):
    g = Graph()
    weights = g.constant(g.rng.integers(-127, 128, [96, 96]), "int8", 0.002)
    x = g.input([1, 96])
    for _ in range(6):
        bias = g.constant(g.rng.integers(-999, 999, 96), "int32", x.scale * 0.002)
        x = g.op("FULLY_CONNECTED", [x, weights, bias])
    model = g.build(x)
    compiled = compile_model(model, config, "--arena-cache-size=100000")
    assert_exact(model, compiled)

    commands = disassemble(compiled)
    streams = re.findall(r"weights=(r[12]\S+) .*scales=(r0\S+)", commands)
    assert [len(set(column)) for column in zip(*streams, strict=True)] == [1, 6]
    assert commands.count(" dma ") == 1
    assert len(compiled) < 2 * 96 * 96 + 6 * 960


def checked_commands(model, *flags):
    compiled = compile_model(model, "ethos-u55-128", *flags)
    assert_exact(model, compiled, inferences=2)
    return disassemble(compiled)


def test_an_odd_width_becomes_the_height():
    g = Graph()
    x = g.input([1, 24, 5, 16])
    for _ in range(4):
        x = g.depthwise(g.conv2d(x, 64), (3, 2))
    commands = checked_commands(g.build(g.op("MEAN", [x, [1, 2]], keep_dims=True)), AMPLE)
    assert "kernel=2x3" in commands
    assert "kernel=3x2" not in commands


def test_pixels_of_sixteen_channels_are_read_as_two():
    g = Graph()
    commands = checked_commands(g.build(g.conv2d(g.input([1, 32, 32, 16]), 32, 3)), AMPLE)
    assert "kernel=3x6 stride=1x2" in commands


@pytest.mark.parametrize("outputs", [1, 4])
def test_idle_lanes_of_a_dense_layer_take_half_of_its_input(outputs):
    g = Graph()
    commands = checked_commands(g.build(g.fully_connected(g.input([1, 4000]), outputs)), AMPLE)
    assert f"ofm(1x2x{2 * outputs}xi32" in commands


def test_aligned_corners_blend_in_16_bits_where_the_weights_allow():
    g = Graph()
    model = g.build(
        g.op("RESIZE_BILINEAR", [g.input([1, 32, 32, 24]), [64, 64]], align_corners=True)
    )
    assert "xi32" not in checked_commands(model)


def test_lstm_shares_each_fetch_of_its_input_weights_among_steps(tmp_path):
    g = Cases(np.random.default_rng(0))
    model = g.build(lstm(g, g.input([1, 28, 28]), 20))
    least = ethosu_mlir.compile(model, U55, "--optimise=Smallest")
    limit = least.report["memory"]["arena_bytes"] * 3 // 2
    grouped = compile_model(model, "ethos-u55-128", f"--arena-cache-size={limit}")
    assert_exact(model, grouped, inferences=2)
    assert cycles(grouped, tmp_path) < 0.75 * cycles(bytes(least), tmp_path)


def test_unrolled_steps_share_each_fetch_of_their_input_weights(tmp_path):
    g = Graph()
    inputs, recurrent = (
        g.constant(g.rng.integers(-127, 128, [128, 128]), "int8", 0.002) for _ in range(2)
    )
    steps = g.op("UNPACK", [g.input([1, 7, 128])], outputs=7, num=7, axis=1)
    state = g.input([1, 128])
    for x in steps:
        sums = [g.op("FULLY_CONNECTED", pair) for pair in ([x, inputs], [state, recurrent])]
        state = g.op("TANH", [g.op("ADD", sums)])
    model = g.build(state)
    least, grouped = (
        compile_model(model, "ethos-u55-128", flag)
        for flag in ("--optimise=Smallest", "--arena-cache-size=4096")
    )
    assert_exact(model, grouped, inferences=2)
    assert cycles(grouped, tmp_path) < 0.85 * cycles(least, tmp_path)


def test_u85_copies_only_the_scales_of_weights_that_stay_in_dram():
    g = Graph()
    x = g.input([1, 64])
    model = g.build(*(g.fully_connected(x, 256, per_channel=True) for _ in range(4)))
    flags = "--system-config=Ethos_U85_SYS_DRAM_Mid", "--arena-cache-size=8192"
    compiled = compile_model(model, "ethos-u85-256", *flags)
    assert_exact(model, compiled, inferences=2)
    assert re.search(r"weights=r0\S+ .*scales=r2", disassemble(compiled))
