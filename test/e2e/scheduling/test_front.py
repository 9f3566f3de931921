"""Each way to save SRAM saves it, and the front says what a limit will give."""

import re

import numpy as np
import pytest

from ethosu_mlir.errors import ExecutionError
from ethosu_mlir.verify.tflite.firmware import Firmware
from ethosu_mlir.verify.tflite.model import Model
from support.environment import run_tool
from support.harness import assert_exact, compile_model
from support.tflite.builder import Graph

SMALLEST = ("--optimise", "Smallest")
SHARED_SRAM = {"u55": (), "u65": ("--system-config", "Ethos_U65_Embedded")}


def arena(compiled):
    (operator,) = Model(compiled).operators()
    return operator.inputs[2].byte_size


def bottleneck():
    g = Graph()
    x = g.conv2d(g.input([1, 32, 32, 8]), 32, kernel=3)
    return g.build(g.conv2d(x, 8, kernel=3))


def long_chain():
    g = Graph()
    x = g.input([1, 32, 16, 16])
    for _ in range(8):
        x = g.conv2d(x, 16, kernel=3)
    return g.build(x)


def expansion():
    g = Graph()
    x = g.conv2d(g.input([1, 8, 32, 8]), 200)
    return g.build(g.conv2d(g.depthwise(x, stride=2), 8))


def global_pool():
    g = Graph()
    x = g.conv2d(g.input([1, 24, 8, 2]), 64, kernel=3)
    return g.build(g.pool("AVERAGE_POOL_2D", x, kernel=(24, 8), padding="VALID"))


def dense_head():
    g = Graph()
    x = g.conv2d(g.input([1, 24, 8, 2]), 32, kernel=3)
    return g.build(g.fully_connected(g.op("RESHAPE", [x, [1, -1]]), 10, per_channel=True))


def one_row():
    g = Graph()
    x = g.conv2d(g.input([1, 1, 256, 4]), 64, kernel=(1, 5))
    return g.build(g.conv2d(x, 4, kernel=(1, 3)))


def stacked():
    g = Graph()
    x = g.input([1, 64, 16, 16], scale=0.05, zero_point=0)
    ends = g.conv2d(x, 16, stride=[8, 1], scale=0.05, zero_point=0)
    rows = g.conv2d(x, 16, scale=0.05, zero_point=0)
    return g.build(g.op("CONCATENATION", [ends, rows], axis=1, scale=0.05, zero_point=0))


def segmentation():
    g = Graph()
    x = g.op("RESIZE_BILINEAR", [g.input([1, 17, 17, 21]), [129, 129]], align_corners=True)
    classes = g.tensor([1, 129, 129], "int32")
    g.emit("ARG_MAX", [x, [3]], [classes], output_type="INT32")
    return g.build(classes)


@pytest.mark.parametrize(
    ("build", "most"),
    [
        (bottleneck, 8192 + 3 * 1024),  # the input, and a ring of three rows
        (long_chain, 8192 + 3 * 256),  # each layer overwrites the last, in alternate directions
        (expansion, 3 * 32 * 200 // 2),  # half of what three rows of all channels take
        (global_pool, 24 * 8 * 64 // 3),  # a third of the pool's input
        (dense_head, 24 * 8 * 32 // 3),  # a third of the flattened tensor
        (one_row, 256 * 64 // 4),  # a quarter of the inner tensor
        (stacked, 96 * 16 * 16),  # the output grows over the input from one end
        (segmentation, 129 * 129 * 21 // 3),  # a third of the resized tensor
    ],
)
def test_least_sram(build, most, config):
    model = build()
    compiled = compile_model(model, config, *SMALLEST, *SHARED_SRAM[config.split("-")[1]])
    assert_exact(model, compiled, inferences=2)
    assert arena(compiled) <= most


def test_each_point_of_the_front_is_a_limit_that_can_be_met(tmp_path):
    source = tmp_path / "model.tflite"
    source.write_bytes(bottleneck())
    text = run_tool("ethosu-compile", source, "--pareto", "-o", tmp_path / "out.tflite").decode()
    front = np.array(re.findall(r"^ +(\d+) +(\d+)$", text, re.MULTILINE), int)
    assert len(front) > 3
    assert (np.diff(front, axis=0) * [1, -1] > 0).all()
    for limit in front[:, 0]:
        assert arena(compile_model(source, "ethos-u55-256", "--arena-cache-size", limit)) == limit


def read_input_after_an_inference(compiled):
    model = Model(compiled)
    firmware, (tensor,) = Firmware(model), model.subgraphs[0].inputs
    data = np.random.default_rng(0).integers(-128, 128, tensor.type.shape, np.int8)
    firmware.infer(model.subgraphs[0], [data])
    np.testing.assert_array_equal(firmware.memory.read(tensor), data)


def test_inputs_survive_only_on_request():
    model = bottleneck()
    preserving = compile_model(model, "ethos-u55-128", *SMALLEST, "--preserve-inputs")
    assert_exact(model, preserving, inferences=2)
    read_input_after_an_inference(preserving)
    with pytest.raises(ExecutionError, match="overwritten"):
        read_input_after_an_inference(compile_model(model, "ethos-u55-128", *SMALLEST))
