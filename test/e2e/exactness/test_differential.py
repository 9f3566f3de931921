"""A short run of the random graphs, and checks of the machinery that makes and shrinks them."""

import re

import pytest

from support.environment import CONFIGS, ROOT, U85_CONFIGS
from support.generators.shrinking import shrink
from support.generators.tflite_branching import random_model
from support.generators.tosa_branching import random_graph
from support.programs.differential import BOTTLENECKS, EXTREME, GENERATORS, Tally, attempt, kinds_in

BATCH = 20
NPU = ("--accelerator-config", "ethos-u55-64")
families = pytest.mark.parametrize("configs", [CONFIGS, U85_CONFIGS], ids=["u55", "u85"])


@families
@pytest.mark.parametrize(
    ("front_end", "first"),
    [*(("tflite", n * BATCH) for n in range(4)), ("tosa", 0), ("tosa", BATCH)],
)
def test_random_graphs_are_exact(front_end, first, configs):
    tally = Tally(configs=configs)
    for seed in range(first, first + BATCH):
        failure = tally.run(front_end, seed)
        assert not failure, failure
    # A run that compares little, or leaves much on the CPU, proves little.
    assert tally.refusals.total() <= 1, tally
    assert tally.left.total() < 0.15 * tally.operators, tally


@families
@pytest.mark.parametrize("front_end", GENERATORS)
def test_extreme_scales_are_exact(front_end, configs):
    tally = Tally(EXTREME, configs)
    assert not [failure for seed in range(BATCH) if (failure := tally.run(front_end, seed))]
    assert tally.left.total() < 0.3 * tally.operators, tally


@families
def test_bottlenecks_are_exact(configs):
    tally = Tally(BOTTLENECKS, configs)
    assert not [failure for seed in range(10 * BATCH) if (failure := tally.run("tflite", seed))]
    assert tally.left.total() < 0.15 * tally.operators, tally


@families
@pytest.mark.parametrize("style", [{}, BOTTLENECKS], ids=["branching", "bottlenecks"])
def test_strips_and_small_arenas_are_exact(style, configs):
    tally = Tally(style, configs, share_moved=1)
    seeds = range(1000, 1000 + 2 * BATCH)
    assert not [failure for seed in seeds if (failure := tally.run("tflite", seed))]
    assert tally.with_strips >= 4, tally


@pytest.mark.parametrize("front_end", GENERATORS)
def test_generators_reach_every_supported_operator(front_end):
    table = (ROOT / "docs/supported-operators.md").read_text()
    missing = set(re.findall(rf"^\| {front_end} \| (\w+)", table, re.MULTILINE | re.IGNORECASE))
    assert len(missing) > 40
    for seed in range(1000):
        missing -= set(kinds_in(GENERATORS[front_end](seed, is_network=False)))
        if not missing:
            break
    assert not missing


@pytest.mark.parametrize(
    ("generate", "call"), [(random_model, "check"), (random_graph, "check_tosa")]
)
def test_a_failure_shrinks_to_a_test_of_what_matters(generate, call):
    model = generate(3, steps=8)
    assert generate(3, steps=8) == model
    kinds = kinds_in(model)
    culprits = {kinds[1], kinds[-1]}

    def fails(model, flags):
        return culprits <= set(kinds_in(model)) and ("--optimise", "Size") in flags

    source = shrink(model, [NPU, ("--preserve-inputs",), ("--optimise", "Size")], fails)
    calls = []
    names = {call: lambda *arguments: calls.append(arguments)}
    exec(f"from support.tflite.builder import Graph\n{source}\ntest_shrunk()", names)
    [(small, *arguments)] = calls
    assert sorted(kinds_in(small)) == sorted(culprits)
    assert arguments == ["ethos-u55-64", "--optimise", "Size"]
    assert not attempt(small, [NPU], 2).failure
