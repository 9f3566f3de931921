"""ethosu-verify says OK only for a model in which an error would have shown."""

import numpy as np
import pytest

from ethosu_mlir.verify import Reference, verify
from support.environment import shared_model, try_tool
from support.generators.tflite_branching import random_model
from support.harness import compile_model, compile_with_vela
from support.programs.mutation import OK, judge_mutants
from support.tflite.builder import Graph, window
from support.tflite.graphs import QUANTISATION, SHAPE, convolve
from support.tflite.surgery import move_biases, negate_weights, read
from support.tosa.builder import Graph as TosaGraph


def run_verify(folder, model, compiled):
    (folder / "model").write_bytes(model)
    (folder / "compiled").write_bytes(compiled)
    result = try_tool("ethosu-verify", folder / "model", folder / "compiled")
    return result.returncode, result.stdout.decode()


def rare_branch(comparison, threshold, dtype, seed=0):
    """`seed` decides the weights of the branch that runs if the comparison holds."""
    g = Graph()
    rare, usual = Graph(seed, g.model), g.subgraph()
    sides = [side.finish(convolve(side, 1)) for side in (rare, usual)]
    condition = g.op(comparison, [g.input([1], dtype), g.constant([threshold], dtype)])
    y = g.tensor(SHAPE, **QUANTISATION)
    inputs = [condition, g.input(SHAPE, **QUANTISATION)]
    g.emit("IF", inputs, [y], then_subgraph_index=sides[0], else_subgraph_index=sides[1])
    return g.build(y)


@pytest.mark.parametrize(
    "condition", [("GREATER", 5000, "int32"), ("EQUAL", 321, "int32"), ("LESS", -70.5, "float32")]
)
def test_inputs_are_steered_into_a_rare_branch(condition):
    expected = Reference(rare_branch(*condition))
    assert expected.verify(compile_model(rare_branch(*condition))).ok
    assert "differs" in expected.verify(compile_model(rare_branch(*condition, seed=1))).failure


def test_branch_that_no_input_reaches_is_named(tmp_path):
    model = rare_branch("GREATER", 2**31 - 1, "int32")
    status, text = run_verify(tmp_path, model, compile_model(model))
    assert status == 3
    assert "NOT EXERCISED" in text
    assert "operator 0 of subgraph 1 (CONV_2D): it never ran" in text


def dead_layer(g, x):
    """Its bias keeps it below its ReLU for every input."""
    weights = g.random_constant([4, 1, 1, x.shape[-1]], scale=0.01, zero_point=0)
    bias = g.constant([-(10**7)] * 4, scale=0.01 * x.scale)
    y = g.tensor([*x.shape[:-1], 4], scale=0.05, zero_point=-128)
    g.emit("CONV_2D", [x, weights, bias], [y], fused_activation_function="RELU", **window())
    return y


def test_output_that_never_changes_is_named():
    g = Graph()
    x = g.input(SHAPE)
    model = g.build(g.conv2d(x, 4), dead_layer(g, x))
    report = verify(model, compile_model(negate_weights(model, 1)))
    assert not report.ok
    assert report.unexercised == ["operator 1 (CONV_2D): it gives an output, which was always -128"]


def test_inner_layer_that_is_always_saturated_is_named():
    g = Graph()
    x = g.input([1, 4, 4, 4])
    model = g.build(g.op("ADD", [x, dead_layer(g, x)]))
    report = verify(model, compile_model(model))
    assert report.unexercised == ["operator 0 (CONV_2D): its result was always saturated"]


def faint_layer(g, x, biases=(0, 0)):
    """Only an input that matches the signs of its weights could move it by a step."""
    weights = g.constant(g.rng.choice([-100, 100], (2, 4096)), "int8", 0.01)
    bias = g.constant(biases, "int32", 0.01 * x.scale)
    return g.op("FULLY_CONNECTED", [x, weights, bias], scale=12000.0, zero_point=0)


FAINT_INPUT = ([1, 4096], "int8", 0.05, 0)


def test_output_of_differing_constants_is_named():
    g = Graph()
    model = g.build(faint_layer(g, g.input(*FAINT_INPUT), [48_000_000, -96_000_000]))
    [gap] = verify(model, compile_model(model)).unexercised
    assert gap.endswith("it gives an output, which never changed")


def test_output_of_a_composite_that_never_changes_is_named():
    g = Graph()
    inner = g.subgraph()
    x, y = g.input(*FAINT_INPUT), g.tensor([1, 2], "int8", 12000.0, 0)
    g.composite([x], [y], inner.finish(faint_layer(inner, inner.input(*FAINT_INPUT))))
    model = g.build(y)
    [gap] = verify(model, compile_model(model)).unexercised
    assert "of subgraph 1 (FULLY_CONNECTED): it gives an output" in gap


@pytest.mark.parametrize("name", ["ADD", "CONCATENATION"])
def test_inner_layer_that_never_changes_is_named(name):
    g = Graph()
    parts = [faint_layer(g, g.input(*FAINT_INPUT)), g.input([1, 2], "int8", 12000.0, 0)]
    model = g.build(g.op(name, parts, scale=12000.0, zero_point=0))
    report = verify(model, compile_model(model))
    assert report.ok == (name == "CONCATENATION")
    assert "operator 0 (FULLY_CONNECTED)" in str(report)


def test_unused_result_of_a_composite_is_exempt():
    g = Graph()
    inner = g.subgraph()
    x = inner.input(SHAPE, **QUANTISATION)
    results = [inner.conv2d(x, 4), dead_layer(inner, x)]
    copies = [g.tensor(y.shape, y.dtype, y.scale, y.zero_point) for y in results]
    g.composite([g.input(SHAPE, **QUANTISATION)], copies, inner.finish(*results))
    model = g.build(copies[0])
    assert verify(model, compile_model(model)).ok


def test_layer_before_the_softmax_of_one_class_is_exempt():
    g = Graph()
    x = g.input(SHAPE, **QUANTISATION)
    model = g.build(g.conv2d(x, 4), g.op("SOFTMAX", [g.conv2d(x, 1)], beta=1.0))
    assert verify(model, compile_model(model)).ok


def test_inputs_are_added_for_a_sum_that_is_fused_into_a_decision():
    g = Graph()
    hidden = g.fully_connected(g.input([1, 16]), 16, activation="RELU")
    y = g.op("LOGISTIC", [g.fully_connected(hidden, 1)])
    model = g.build(g.op("GREATER", [y, g.constant([0], "int8", y.scale, y.zero_point)]))
    assert verify(model, compile_model(model)).ok
    assert verify(model, compile_model(move_biases(model, 1))).failure


def test_entry_point_that_no_input_runs_is_named():
    g = Graph()
    other = g.subgraph()
    y = other.tensor([1], "float32")
    other.emit("GATHER", [other.constant([1.0], "float32"), other.constant([7])], [y])
    other.finish(y, signature="broken")
    model = g.build(g.conv2d(g.input(SHAPE), 4), signature="main")
    assert verify(model, model).unexercised == ["entry point 'broken': no input ran"]


def coarse_classifier():
    """The index of the largest sum hides an error of one step in any layer."""
    g = Graph(3)
    x = g.conv2d(g.conv2d(g.input([1, 12, 12, 3]), 16, kernel=3), 16, kernel=3, stride=2)
    return g.build(g.op("ARG_MAX", [g.op("MEAN", [x, [1, 2]]), [1]], output_type="INT32"))


@pytest.mark.parametrize("flags", [(), ("--optimise=Smallest",), ("--ignore-ops=CONV_2D",)])
def test_error_behind_an_unchanged_output_is_found_inside(flags):
    model = coarse_classifier()
    expected = Reference(model)
    right = expected.verify(compile_model(model, "ethos-u55-128", *flags))
    assert right.ok
    assert right.inner_tensors >= 3
    first, last = (
        expected.verify(compile_model(move_biases(model, layer), "ethos-u55-128", *flags))
        for layer in (0, 1)
    )
    assert first.failure
    assert not last.ok


def test_inner_mismatch_names_its_operator():
    g = Graph()
    inner = g.conv2d(g.input([1, 6, 6, 4]), 16)
    # Its weights for channel 0 are so small that one step there changes nothing.
    taps = np.where(np.arange(16) == 0, 1, 127).reshape(1, 1, 1, 16)
    weights = g.constant(taps, "int8", 0.01)
    bias = g.constant([0], scale=0.01 * inner.scale)
    model = g.build(g.op("CONV_2D", [inner, weights, bias], scale=4.0, zero_point=0, **window()))
    wrong = move_biases(model, 0, channels=[0])
    failure = verify(model, compile_model(wrong), inferences=8).failure
    assert "the result of operator 0 (CONV_2D) 't0_3' differs in 36 of 576 elements" in failure


def test_tensors_of_another_compiler_are_confirmed_too():
    g = Graph()
    model = g.build(g.conv2d(g.conv2d(g.input(SHAPE), 8), 4))
    report = verify(model, compile_with_vela(model))
    assert report.ok
    assert report.inner_tensors == 2


def test_dead_layer_of_tosa_is_named():
    g = TosaGraph()
    x = g.input([1, 4, 4, 4])
    g.keep(g.clamp(x, 5, 5))
    g.keep(g.clamp(x, -9, 9))
    source = str(g).encode()
    [gap] = verify(source, compile_model(source), inferences=4).unexercised
    assert gap.endswith("which was always 5")


@pytest.mark.parametrize("name", ["kws", "resnet", "wakeword_stateful"])
def test_no_mutant_of_a_real_model_passes(name):
    verdicts = dict(judge_mutants(read(shared_model(name)), 6, seed=0))
    assert len(verdicts) == 6
    assert OK not in verdicts.values()


def test_no_mutant_of_a_random_graph_passes():
    verdicts = [
        verdict for seed in range(12) for _, verdict in judge_mutants(random_model(seed), 3, seed)
    ]
    assert len(verdicts) >= 12
    assert OK not in verdicts
