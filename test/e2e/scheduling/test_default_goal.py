"""With no limit, a model fits the arena that Vela's plan for the same goal takes."""

import pytest

import ethosu_mlir
from ethosu_mlir.verify.tflite.model import NPU_OPERATOR, Model
from support.harness import assert_exact, compile_model, compile_with_vela
from support.tflite.builder import Graph

U55 = "ethos-u55-128"
SYSTEM = [
    "--config=Arm/vela.ini",
    "--system-config=Ethos_U55_High_End_Embedded",
    "--memory-mode=Shared_Sram",
]


def arena(compiled):
    return next(op for op in Model(compiled).operators() if op.name == NPU_OPERATOR).inputs[2].size


def heavy_classifier(g):
    """Its weights are many times its tensors, so copying them ahead would take most of the SRAM."""
    x = g.conv2d(g.input([1, 16, 10, 1]), 32, kernel=3)
    return g.fully_connected(g.fully_connected(g.conv2d(x, 32, kernel=3, stride=2), 64), 8)


def bottlenecks(g):
    x = g.input([1, 24, 24, 16])
    for _ in range(2):
        x = g.op("ADD", [x, g.conv2d(g.depthwise(g.conv2d(x, 96), kernel=3), 16)])
    return x


def unrolled_after_the_cpu(g):
    """Every step's projection of the input could run before the CPU's operator."""
    x = g.conv2d(g.input([1, 1, 12, 4]), 8)
    steps = g.op("UNPACK", [g.op("RESHAPE", [x, [12, 1, 8]])], 12, num=12, axis=0)
    first, *rest = (g.fully_connected(step, 96) for step in steps)
    state = g.op("QUANTIZE", [g.op("FLOOR", [g.op("DEQUANTIZE", [first])])], dtype="int8")
    for projection in rest:
        state = g.op("ADD", [state, projection])
    return state


@pytest.mark.parametrize("goal", ["Performance", "Size"])
@pytest.mark.parametrize("build", [heavy_classifier, bottlenecks])
def test_arena_is_within_velas(build, goal):
    g = Graph()
    model, flags = g.build(build(g)), [*SYSTEM, f"--optimise={goal}"]
    compiled = compile_model(model, U55, *flags)
    assert arena(compiled) <= arena(compile_with_vela(model, U55, *flags))
    assert_exact(model, compiled, 2)


def test_small_results_do_not_pile_up_before_a_cpu_operator():
    g = Graph()
    model = g.build(unrolled_after_the_cpu(g))
    compiled = compile_model(model, U55, "--ignore-ops=FLOOR")
    # The float tensors take 2 x 384 bytes, and the eleven projections would add 1056.
    assert arena(compiled) < 1056
    assert_exact(model, compiled, 2)


def test_limit_that_the_summary_names_buys_the_time_that_it_promises():
    g = Graph()
    model = g.build(heavy_classifier(g))
    default = ethosu_mlir.compile(model, accelerator_config=U55).report
    [words] = (hint.split() for hint in default["hints"] if hint.endswith("less time"))
    limit, promised = int(words[3]), float(words[-3].rstrip("%"))
    faster = ethosu_mlir.compile(model, accelerator_config=U55, arena_cache_size=limit).report
    assert default["memory"]["arena_bytes"] < faster["memory"]["arena_bytes"] <= limit
    gain = 1 - faster["estimate"]["cycles"] / default["estimate"]["cycles"]
    assert 100 * gain == pytest.approx(promised, abs=1)
