"""Resource variables, which the NPU keeps in the arena where it can."""

import numpy as np
import pytest

import ethosu_mlir
from support.harness import check
from support.tflite.builder import Graph
from support.tflite.graphs import (
    QUANTISATION,
    SHAPE,
    accumulator,
    assign,
    host_accumulator,
    initialise,
    read,
)

NPUS = ["ethos-u55-128", "ethos-u65-256", "ethos-u85-256"]
ON_HOST = {"CALL_ONCE", "VAR_HANDLE", "READ_VARIABLE", "ASSIGN_VARIABLE"}


def shift_in(g, old, new, axis):
    """Drops the oldest entries of a streaming layer's history, and appends `new`."""
    joined = g.op("CONCATENATION", [old, new], axis=axis)
    start = np.subtract(joined.shape, old.shape)
    return joined, g.op("SLICE", [joined, start, list(old.shape)])


def tangle(seed):
    """Reads and assigns a few variables in any order, among operators of the NPU and the CPU."""
    g = Graph(seed)

    def choose(options):
        return options[g.rng.integers(len(options))]

    dtype = choose(["int8", "int8", "int16"])
    kind = {"dtype": dtype, "scale": 0.05, "zero_point": 3 * (dtype == "int8")}
    shape = [1, *g.rng.integers(1, [12, 6, 40]).tolist()]
    names = list("abc"[: g.rng.integers(1, 4)])
    starts = [0, 3, -128] if dtype == "int8" else [0]
    initialise(g, {name: np.full(shape, choose(starts)) for name in names}, **kind)
    values = [g.input(shape, **kind), read(g, names[0], shape, **kind)]

    def shift(x, y):
        axis = int(g.rng.integers(1, 4))
        sizes = [1 if i == axis else n for i, n in enumerate(shape)]
        return shift_in(g, x, g.op("SLICE", [y, [0] * 4, sizes]), axis)[1]

    steps = [
        lambda x, y: read(g, choose(names), shape, **kind),
        lambda x, y: assign(g, choose(names), x),
        lambda x, y: g.op("SUB", [x, y], **kind),
        lambda x, y: g.op("MAXIMUM", [x, y]),
        lambda x, y: g.op("REVERSE_V2", [x, [1]]),
        lambda x, y: g.conv2d(x, shape[-1], 3, **kind),
        shift,
    ]
    for _ in range(g.rng.integers(2, 12)):
        values += filter(None, [choose(steps)(choose(values), choose(values))])
    for name in names:
        assign(g, name, choose(values))
    return g.build(*values[1:])


@pytest.mark.parametrize("seed", range(30))
def test_any_order_of_reads_and_assignments(seed):
    goal = ["Performance", "Smallest"][seed % 2]
    flags = ["--optimise", goal, "--ignore-ops", "MAXIMUM"]
    assert set(check(tangle(seed), NPUS[seed % 3], *flags)) <= {"MAXIMUM"}


@pytest.mark.parametrize("npu", NPUS)
def test_two_variables_swap(npu):
    g = Graph()
    initialise(g, {"a": np.full(SHAPE, 1), "b": np.full(SHAPE, 90)}, dtype="int8", **QUANTISATION)
    a, b = (read(g, name, SHAPE, **QUANTISATION) for name in "ab")
    assign(g, "a", b)
    assign(g, "b", a)
    assert not check(g.build(g.op("ADD", [a, g.input(SHAPE)])), npu)


def streaming(layers):
    g = Graph()
    history = [1, 15, 1, 64]
    first = {str(layer): np.full(history, 3) for layer in range(layers)}
    initialise(g, first, dtype="int8", **QUANTISATION)
    x = g.input([1, 1, 1, 64], **QUANTISATION)
    for name in first:
        joined, kept = shift_in(g, read(g, name, history, **QUANTISATION), x, 1)
        assign(g, name, kept)
        x = g.depthwise(joined, (16, 1), padding="VALID", **QUANTISATION)
    return g.build(x)


def test_each_further_layer_takes_only_its_state_and_one_new_row():
    assert not check(streaming(3))
    few, many = (
        ethosu_mlir.compile(streaming(layers), "--optimise=Smallest").report["memory"]
        for layers in (2, 6)
    )
    assert many["arena_bytes"] - few["arena_bytes"] <= 4 * (15 + 1) * 64


def test_a_variable_that_no_reset_gives_stays_with_the_interpreter():
    model = host_accumulator()
    assert set(check(model)) == ON_HOST
    assert "starts neither as zeros" in ethosu_mlir.compile(model).summary


def test_ignoring_one_of_the_operators_keeps_all_variables_with_the_interpreter():
    assert not check(accumulator())
    assert set(check(accumulator(), NPUS[0], "--ignore-ops", "READ_VARIABLE")) == ON_HOST
