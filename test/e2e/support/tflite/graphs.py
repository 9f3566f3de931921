"""Small models with state or control flow."""

import numpy as np

from support.tflite.builder import Graph

SHAPE = [1, 4, 4, 8]
QUANTISATION = {"scale": 0.05, "zero_point": 3}


def _handle(g, name):
    resource = g.tensor([], "resource")
    g.emit("VAR_HANDLE", [], [resource], shared_name=name)
    return resource


def assign(g, name, value):
    g.emit("ASSIGN_VARIABLE", [_handle(g, name), value], [])


def read(g, name, shape, **quantisation):
    value = g.tensor(shape, **quantisation)
    g.emit("READ_VARIABLE", [_handle(g, name)], [value])
    return value


def initialise(g, values, **quantisation):
    """A CALL_ONCE that gives resource variables their first values, by name."""
    setup = g.subgraph()
    for name, first in values.items():
        assign(setup, name, setup.constant(first, **quantisation))
    g.emit("CALL_ONCE", [], [], init_subgraph_index=setup.finish())


def accumulator(variable="total", start=5):
    """Adds each input to a resource variable, which CALL_ONCE sets up."""
    g = Graph()
    initialise(g, {"total": np.full(SHAPE, start)}, dtype="int8", **QUANTISATION)
    before = read(g, "total", SHAPE, **QUANTISATION)
    after = g.op("ADD", [before, g.input(SHAPE, scale=0.01, zero_point=0)], **QUANTISATION)
    assign(g, variable, after)
    return g.build(after)


def host_accumulator():
    """The same with a first value that only the interpreter can give its variable."""
    return accumulator(start=np.arange(SHAPE[-1]))


def dense_layers(count=8, width=64):
    """A network that runs at the speed of its flash."""
    g = Graph()
    x = g.input([1, width])
    for _ in range(count):
        x = g.fully_connected(x, width)
    return g.build(x)


def convolve(g, kernel):
    """A convolution of a new input, to a tensor of the same type."""
    return g.conv2d(g.input(SHAPE, **QUANTISATION), SHAPE[-1], kernel, **QUANTISATION)


def choose(g, then, otherwise):
    """An IF on new inputs, between two subgraphs that each `convolve`."""
    result = g.tensor(SHAPE, **QUANTISATION)
    inputs = [g.input([1], "bool"), g.input(SHAPE, **QUANTISATION)]
    g.emit("IF", inputs, [result], then_subgraph_index=then, else_subgraph_index=otherwise)
    return result


def branch():
    g = Graph()
    a, b = g.subgraph(), g.subgraph()
    return g.build(choose(g, a.finish(convolve(a, 1)), b.finish(convolve(b, 3))))


def loop():
    """A WHILE that applies a convolution as many times as its first input says."""

    def carried(make):
        return [make([1], "int32"), make(SHAPE, **QUANTISATION)]

    g = Graph()
    test, body = g.subgraph(), g.subgraph()
    test.finish(test.op("GREATER", [carried(test.input)[0], [0]]))
    count, x = carried(body.input)
    body.finish(body.op("ADD", [count, [-1]]), body.conv2d(x, SHAPE[-1], 3, **QUANTISATION))
    results = carried(g.tensor)
    subgraphs = {"cond_subgraph_index": test.index, "body_subgraph_index": body.index}
    g.emit("WHILE", carried(g.input), results, **subgraphs)
    return g.build(results[1])


def two_signatures():
    g = Graph()
    second = g.subgraph()
    second.finish(second.fully_connected(second.input([1, 12]), 20), signature="decode")
    return g.build(g.conv2d(g.input(SHAPE), 4), signature="encode")


def two_towers(name="image"):
    """Two inputs and two outputs, none of a round size."""
    g = Graph()
    x, y = g.input([1, 9, 7, 3], scale=0.25, zero_point=-3), g.input([1, 9, 7, 5])
    g.raw.tensors[x.index].name = name
    joined = g.op("ADD", [g.conv2d(x, 5, kernel=3), y])
    return g.build(g.pool("MAX_POOL_2D", joined), g.conv2d(joined, 3))
