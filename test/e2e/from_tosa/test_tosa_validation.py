"""Invalid TOSA is refused before any lowering, and Arm's conformance tests pass."""

import itertools

import numpy as np
import pytest

from ethosu_mlir.errors import InputError
from ethosu_mlir.verify import verify
from support.environment import U85_CONFIGS, assert_one_line_error, try_tool
from support.harness import compile_model
from support.programs.tosa_conformance import EXACT, PASSES, REFUSED, generate, judge
from support.tosa import builder as tosa_builder


def constant(name, values, type):
    tensor = f"tensor<{type}>"
    return f'%{name} = "tosa.const"() {{values = dense<{values}> : {tensor}}} : () -> {tensor}'


def extent(name, value):
    values = f"dense<{value}> : tensor<1xindex>"
    return f"%{name} = tosa.const_shape {{values = {values}}} : () -> !tosa.shape<1>"


def function(argument, result, *lines):
    """The last line is the operator, without its result."""
    return "\n".join(
        [
            f"func.func @main(%x: tensor<{argument}>) -> tensor<{result}> {{",
            *lines[:-1],
            f"%r = {lines[-1]} -> tensor<{result}>",
            f"return %r : tensor<{result}> }}",
        ]
    )


PRODUCT = function(
    "1x2xi16",
    "5x2xi32",
    constant("c", 3, "2x2xi16"),
    constant("s", 0, "1xi8"),
    "tosa.mul %c, %x, %s : (tensor<2x2xi16>, tensor<1x2xi16>, tensor<1xi8>)",
)
TILE = function("3xi8", "9xi8", extent("m", 2), "tosa.tile %x, %m : (tensor<3xi8>, !tosa.shape<1>)")
RESCALE = function(
    "4xi16",
    "4xi16",
    constant("m", 20000, "1xi16"),
    constant("s", 16, "1xi8"),
    constant("z", 0, "1xi16"),
    "tosa.rescale %x, %m, %s, %z, %z {input_unsigned = false, output_unsigned = false, "
    "per_channel = false, rounding_mode = DOUBLE_ROUND, scale32 = false} "
    ": (tensor<4xi16>, tensor<1xi16>, tensor<1xi8>, tensor<1xi16>, tensor<1xi16>)",
)


def slicing(start, size, result):
    operator = "tosa.slice %x, %a, %n : (tensor<9xi8>, !tosa.shape<1>, !tosa.shape<1>)"
    return function("9xi8", f"{result}xi8", extent("a", start), extent("n", size), operator)


@pytest.mark.parametrize(
    ("graph", "words"),
    [
        (PRODUCT, "its operands give the shape"),
        (TILE, "its operands give the shape"),
        (slicing(1, 2, 5), "its operands give the shape"),
        (slicing(8, 2, 2), "takes 2 elements from index 8 of 9"),
        (slicing(-1, 2, 2), "takes 2 elements from index -1 of 9"),
        (RESCALE, "DOUBLE_ROUND"),
    ],
    ids=["product", "tile", "slice", "past the end", "before the start", "rescale"],
)
def test_invalid_graph_is_refused(graph, words, tmp_path):
    source = tmp_path / "graph.mlir"
    source.write_text(graph)
    assert_one_line_error(try_tool("ethosu-compile", source, "-o", tmp_path / "out"), words)
    assert words.encode() in try_tool("ethosu-opt", "--tosa-to-ethosu", source).stderr


def test_types_beyond_the_specification_are_only_for_mlir(tmp_path):
    g = tosa_builder.Graph()
    g.op("maximum", g.input([8]), g.input([8]))
    source = str(g).encode()
    with pytest.raises(InputError, match=r"tosa.maximum.*i8"):
        verify(source, compile_model(source))
    (tmp_path / "graph.tosa").write_bytes(tosa_builder.serialize(str(g)))
    result = try_tool("ethosu-compile", tmp_path / "graph.tosa", "-o", tmp_path / "out")
    assert_one_line_error(result, "tosa.maximum", "i8")


@pytest.mark.parametrize(
    "operator", ["slice", "rescale", "resize", "mul", "bitwise_xor", "avg_pool2d"]
)
def test_sample_of_the_conformance_suite(operator, tmp_path):
    """It has every invalid test of the operator, and some of the valid ones."""
    tests = generate(tmp_path / "suite", [operator])
    invalid = [test for test in tests if "ERRORIF" in test.name]
    valid = np.random.default_rng(0).choice(sorted(set(tests) - set(invalid)), 20, replace=False)
    verdicts = {test.name: judge(test) for test in (*invalid, *valid)}
    assert {name: own for name, own in verdicts.items() if own not in PASSES} == {}
    assert {EXACT, REFUSED} <= set(verdicts.values())
    for test, config in zip(valid, itertools.cycle(U85_CONFIGS)):
        # A U85 runs whatever a U55 does.
        assert judge(test, config) in (EXACT, verdicts[test.name]), (test.name, config)
