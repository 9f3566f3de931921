"""A U55 or a U65 multiplies two activations by encoding one of them as weights."""

import io
import re

import numpy as np
import pytest
from ethosu import mlw_codec

from ethosu_mlir.simulator import Program, Region
from support.environment import CONFIGS
from support.harness import assert_exact, compile_model, disassemble
from support.tflite.cases import SIGNED, types
from support.tflite.layers import batch_matmul
from support.tosa import builder as tosa_builder

COMPUTED_WEIGHTS = re.compile(r"conv .* weights=r[12]\[")


def check_convolves(model, config):
    compiled = compile_model(model, config)
    assert assert_exact(model, compiled, 3).cpu_operators == []
    # These models have no other weights, which a copy could have brought there.
    assert COMPUTED_WEIGHTS.search(disassemble(compiled))


@types(SIGNED)
@pytest.mark.parametrize("config", CONFIGS)
def test_any_shape(g, dtype, config):
    batches = g.choose([[[], []], [[2], [2]], [[3], [1]], [[1], [2]], [[2, 1], [1, 2]]])
    sizes = g.between(33, 50), g.between(45, 80), g.between(45, 100)
    check_convolves(g.build(batch_matmul(g, dtype, batches, *sizes)), config)


@pytest.mark.parametrize("zero_point", [-128, -1, 0, 126])
def test_any_zero_point(g, zero_point):
    x, y = (g.input(shape, "int8", zero_point=zero_point) for shape in ([40, 50], [50, 41]))
    check_convolves(g.build(g.op("BATCH_MATMUL", [x, y])), g.choose(CONFIGS))


def test_an_offset_beyond_a_byte_takes_the_slow_form(g):
    x, y = (g.input(shape, "int8", zero_point=127) for shape in ([40, 50], [50, 41]))
    g.check([g.op("BATCH_MATMUL", [x, y])])


@pytest.mark.parametrize(
    ("dtype", "depth", "columns"), [("int8", 992, 65), ("int8", 64, 1025), ("int16", 530, 17)]
)
def test_weights_that_need_several_streams(g, dtype, depth, columns):
    product = batch_matmul(g, dtype, [[], []], 16, depth, columns)
    check_convolves(g.build(product), "ethos-u65-512")


def test_unscaled_sums():
    t = tosa_builder.Graph(0)
    t.matmul(t.input((2, 32, 70), "i8"), t.input((2, 70, 33), "i8"))
    check_convolves(str(t).encode(), "ethos-u55-128")


@pytest.mark.parametrize(("config", "lanes"), [("ethos-u55-32", 4), ("ethos-u55-128", 8)])
def test_arms_decoder_reads_the_stream(g, config, lanes):
    rows, depth, columns, zero_point = 32, 45, 75, 11
    x, y = g.input([rows, depth]), g.input([columns, depth], zero_point=zero_point)
    model = g.build(g.op("BATCH_MATMUL", [x, y], adj_y=True))
    compiled = compile_model(model, config, "--output-format=raw")
    [(begin, end)] = re.findall(r"weights=r1\[(\d+):(\d+)\]", disassemble(compiled))

    with np.load(io.BytesIO(compiled)) as archive:
        flash = np.frombuffer(archive["weight_data"].tobytes(), np.uint8)
        sizes = flash.size, archive["scratch_shape"][0], 0
        constants, arena, _ = regions = list(map(Region.allocate, sizes))
        constants.data[:] = flash
        arena.data[:] = g.rng.integers(256, size=arena.data.size)
        constants.defined[:] = arena.defined[:] = True
        right = arena.view(archive["input_offset"][1], columns * depth).data.view("int8")
        right[:256] = np.arange(-128, 128)
        right = np.int16(right).reshape(columns, depth)
        Program(archive["cmd_data"].tobytes()).run(regions)

    # The offsets come first, and fill whole slabs of 32 channels.
    weights = np.zeros((columns, 1, 1, 64 + depth), np.int16)
    weights[..., :depth] = -1 - zero_point
    weights[:, 0, 0, 64:] = right + 1
    arms, _ = mlw_codec.reorder_encode(8, lanes, weights, 32, False, False, 8, 8, 8)
    ours = bytearray(arena.data[int(begin) : int(end)])
    assert mlw_codec.decode(ours) == mlw_codec.decode(arms)
