"""Models beyond the compiler's limits are refused, in little time and memory."""

import itertools
import os

import numpy as np
import pytest

from support.environment import assert_one_line_error, compile_capped, try_tool
from support.tflite.builder import Graph, window
from support.tosa.version_0_80 import OldBlock, old_file

SCALE = {"scale": 0.05, "zero_point": 0}


def tensor(g, shape, dtype="int8"):
    """Without samples, which would be as large as the tensor."""
    return g._add(shape, dtype, *(SCALE.values() if dtype == "int8" else (None, 0)))


def one_operator(name, shapes, result, constants=(), dtype="int8", **options):
    g = Graph()
    inputs, y = [tensor(g, shape) for shape in shapes], tensor(g, result, dtype)
    g.raw.inputs = [x.index for x in inputs]
    constants = [g.constant(x, "int8", **SCALE) if np.ndim(x) > 2 else x for x in constants]
    g.emit(name, [*inputs, *constants], [y], **options)
    return g.build(y)


def chain(operators):
    g = Graph()
    x = g.input([4], **SCALE)
    for _ in range(operators):
        g.emit("ABS", [x], [x := tensor(g, [4])])
    return g.build(x)


def nested_calls(depth, is_recursive=False):
    graphs = [Graph()]
    graphs += [graphs[0].subgraph() for _ in range(depth)]
    for g in graphs:
        inputs = [g.input([1], "bool"), g.input([4], **SCALE)]
        y, callee = g.tensor([4], **SCALE), (g.index + 1) % len(graphs)
        if callee or is_recursive:
            g.emit(
                "IF",
                inputs[:1] + inputs,
                [y],
                then_subgraph_index=callee,
                else_subgraph_index=callee,
            )
        else:
            g.emit("ABS", inputs[1:], [y])
        g.finish(y)
    return graphs[0].build(graphs[0].tensor([4], **SCALE))


def doubling_regions(depth):
    """Each region is both branches of the one before it."""
    blocks = [OldBlock(f"b{level}_") for level in range(depth)]
    for block, inner in itertools.pairwise(blocks):
        block.op("COND_IF", ["i1"], "i1", "CondIf", inner.name, inner.name)
    blocks[-1].op("LOGICAL_NOT", ["i1"], "i1")
    return old_file(*blocks)


def function(type, body=""):
    return f"func.func @main(%x: {type}) -> {type} {{ {body} return %x : {type} }}".encode()


def chain_of_aliases(link, length):
    lines = ["#a0 = loc(unknown)", *(link.format(n + 1, n) for n in range(length))]
    return "\n".join([*lines, f"func.func private @main() attributes {{x = #a{length}}}"]).encode()


def doubling_composites(depth):
    graphs = [Graph()]
    graphs += [graphs[0].subgraph() for _ in range(depth)]
    for g in graphs:
        x = g.input([4], **SCALE)
        for _ in range(2):
            y = g.tensor([4], **SCALE)
            if g.index < depth:
                g.composite([x], [y], g.index + 1)
            else:
                g.emit("ABS", [x], [y])
            x = y
        g.finish(y)
    return graphs[0].build(graphs[0].tensor([4], **SCALE))


def wide_pools(count):
    g = Graph()
    x = g.input([1, 1000, 1000, 1], **SCALE)
    for _ in range(count):
        options = {"filter_height": 250, "filter_width": 250, **window()}
        g.emit("AVERAGE_POOL_2D", [x], [x := tensor(g, x.shape)], **options)
    return g.build(x)


MANY, LARGE = 2_000_000, f"tensor<{2**27}xi32>"
CASES = {
    "operators": (lambda: chain(20_001), "20000 operators"),
    "operators in text": (
        lambda: function(
            "tensor<4xi8>", "tosa.identity %x : (tensor<4xi8>) -> tensor<4xi8>\n" * 20_001
        ),
        "20000 operators",
    ),
    "shared regions": (lambda: doubling_regions(60), "20000 operators"),
    "rank": (lambda: one_operator("ABS", [[1] * 17], [1] * 17), "16 dimensions"),
    "rank in text": (lambda: function(f"tensor<{'1x' * 17}i8>"), "16 dimensions"),
    "elements": (lambda: one_operator("ABS", [[2**15] * 2], [2**15] * 2), "134217728 elements"),
    "elements in text": (lambda: function(f"tensor<{f'{2**40}x' * 3}i8>"), "134217728 elements"),
    "nested calls": (lambda: nested_calls(65), "64 levels"),
    "recursion": (lambda: nested_calls(1, is_recursive=True), "recursive"),
    "nested regions": (lambda: doubling_regions(70), "64 levels"),
    "nested text": (lambda: function("i8", '"a.b"() ({' * 100_000), "64 levels"),
    "nested types": (lambda: function("i8", "// \r" + "tuple<" * 100_000), "64 levels"),
    "repeated constants": (
        lambda: function(
            "i8", 3 * f'"tosa.const"() {{values = dense<1> : {LARGE}}} : () -> {LARGE}\n'
        ),
        "bytes of constants",
    ),
    "batch": (
        lambda: one_operator(
            "MAX_POOL_2D",
            [[MANY, 4, 4, 2]],
            [MANY, 4, 4, 2],
            filter_height=3,
            filter_width=3,
            **window(),
        ),
        "NPU operations",
    ),
    "copies": (
        lambda: one_operator("TRANSPOSE", [[3] * 16], [3] * 16, [list(range(15, -1, -1))]),
        "NPU operations",
    ),
    "tiles of tiles": (
        lambda: one_operator("ADD", [[3, 1] * 8, [1, 3] * 8], [3] * 16),
        "NPU operations",
    ),
    "aliases": (lambda: chain_of_aliases("#a{} = [#a{}]", 100_000), "in aliases"),
    "locations": (lambda: chain_of_aliases('#a{} = loc("x"(#a{}))', 50_000), "in aliases"),
    "composites": (lambda: doubling_composites(40), "20000 operators"),
    "stripes": (lambda: wide_pools(24), "150000 stripes"),
    "products": (
        lambda: one_operator("BATCH_MATMUL", [[MANY, 8, 8]] * 2, [MANY, 8, 8]),
        "NPU operations",
    ),
}


@pytest.mark.parametrize("case", CASES)
def test_refused(case, tmp_path):
    build, words = CASES[case]
    (tmp_path / "model").write_bytes(build())
    assert_one_line_error(compile_capped(tmp_path / "model"), words, "limit")


def test_opt_refuses_deep_aliases_too(tmp_path):
    (tmp_path / "model").write_bytes(chain_of_aliases("#a{} // why\n= [#a{}]", 100_000))
    assert_one_line_error(try_tool("ethosu-opt", tmp_path / "model"), "in aliases")


def test_large_file_is_not_read(tmp_path):
    path = tmp_path / "model"
    path.write_bytes(chain(1))
    os.truncate(path, 2**32)
    assert_one_line_error(compile_capped(path), "1073741824 bytes")


@pytest.mark.parametrize(
    "model", [lambda: nested_calls(64), lambda: one_operator("ABS", [[1] * 16], [1] * 16)]
)
def test_accepted_at_the_limit(model, tmp_path):
    (tmp_path / "model").write_bytes(model())
    result = compile_capped(tmp_path / "model")
    assert result.returncode == 0, result.stderr
