"""ethosu-verify accepts what is exact, and rejects what is not."""

import itertools

import numpy as np
import pytest

from ethosu_mlir.verify import Reference, verify
from ethosu_mlir.verify.tflite.flatbuffer import pack, unpack
from ethosu_mlir.verify.tflite.model import Model
from support.environment import assert_one_line_error, shared_model, try_tool
from support.harness import assert_exact, compile_with_vela, reference
from support.tflite.builder import Graph
from support.tflite.graphs import accumulator, choose, convolve, two_signatures
from support.tflite.surgery import edit_plan, move_bias, read, with_plan

SHAPE = [1, 6, 6, 16]


@pytest.fixture(scope="module")
def mixed():
    """NPU, CPU, NPU, with the first result still needed by the last operator."""
    g = Graph()
    a = g.conv2d(g.input(SHAPE), 16, kernel=3)
    b = g.op("L2_NORMALIZATION", [a])
    model = g.build(g.op("ADD", [a, g.conv2d(b, 16)]))
    return model, compile_with_vela(model)


@pytest.fixture
def files(mixed, tmp_path):
    paths = tmp_path / "original.tflite", tmp_path / "compiled.tflite"
    for path, data in zip(paths, mixed, strict=True):
        path.write_bytes(data)
    return paths


def failure(model, compiled):
    report = reference(read(model), 8).verify(compiled)
    assert not report.ok
    return report.failure


# The command.


def test_exact_model_is_accepted(files):
    result = try_tool("ethosu-verify", *files)
    assert (result.returncode, result.stderr) == (0, b"")
    text = result.stdout.decode()
    assert "2 NPU, 1 CPU (L2_NORMALIZATION x1)" in text
    assert f"20 inferences; compared {20 * np.prod(SHAPE)} output values, 256 distinct" in text
    assert "warning" not in text


def test_mismatch_is_located(files):
    files[0].write_bytes(move_bias(files[0], channel=5, steps=40))
    result = try_tool("ethosu-verify", *files)
    assert result.returncode == 1
    assert b"FAILED: inference 1 (noise): output 0 differs" in result.stdout
    assert b"steps; first at [0, 0, 0, 5]" in result.stdout


def test_own_inputs_run(files, tmp_path):
    np.save(tmp_path / "one.npy", np.ones(SHAPE, np.int8))
    np.save(tmp_path / "three.npy", np.ones([3, *SHAPE[1:]], np.int64))
    flags = ["--input", tmp_path / "one.npy", "--input", tmp_path / "three.npy", "--inferences", 1]
    assert b"identical over 5 inferences" in try_tool("ethosu-verify", *files, *flags).stdout


def assert_refused(*arguments, naming):
    result = try_tool("ethosu-verify", *arguments)
    assert_one_line_error(result, *naming)
    assert result.returncode == 2


@pytest.mark.parametrize(
    ("array", "cause"),
    [
        (np.zeros([2, 2], np.int8), "shape [2, 2]"),
        (np.zeros(SHAPE, np.complex64), "type complex64"),
        (np.full(SHAPE, np.nan), "not numbers"),
        (np.full(SHAPE, 200), "values outside"),
        (np.array([{}]), "not a complete .npy"),
    ],
)
def test_bad_array_is_refused(files, tmp_path, array, cause):
    np.save(tmp_path / "x.npy", array)
    assert_refused(*files, "--input", tmp_path / "x.npy", naming=[cause])


@pytest.mark.parametrize(
    ("which", "length", "cause"),
    [(0, 0, "empty"), (1, 6, "not a TFLite model"), (0, 900, "truncated"), (1, 900, "truncated")],
)
def test_bad_file_is_refused(files, which, length, cause):
    files[which].write_bytes(files[which].read_bytes()[:length])
    assert_refused(*files, naming=[files[which], cause])


def test_bad_usage_is_refused(files):
    assert_refused(files[0], "absent.tflite", naming=["absent.tflite", "No such file"])
    assert_refused(files[1], files[0], naming=["already compiled"])
    assert_refused(*files, "--inferences", "many", naming=["--inferences"])


# Sensitivity.


@pytest.mark.parametrize("name", ["kws", "vww", "micro_speech", "streaming_wakeword"])
def test_one_step_in_any_bias_of_a_classifier_shows(name):
    model = read(shared_model(name))
    expected = reference(model)
    classes = expected.entries[0].outputs[0].shape[-1]
    for channel in range(classes):
        assert not expected.verify(move_bias(model, channel, (-1) ** channel)).ok, channel


@pytest.mark.parametrize("name", ["ad01", "kws"])
def test_moved_bias_shows_on_the_npu(name):
    model = read(shared_model(name))
    assert reference(model).verify(compile_with_vela(model)).ok
    assert "differs" in reference(model).verify(compile_with_vela(move_bias(model, 3))).failure


def test_search_unsaturates_a_confident_classifier():
    g = Graph()
    logits = g.fully_connected(g.input([1, 32], scale=1.0, zero_point=0), 6, scale=2.0)
    model = g.build(g.op("SOFTMAX", [logits], beta=1.0))

    assert "stayed saturated" in str(Reference(model, inferences=20).verify(model))
    searched = Reference(model)
    for channel, steps in itertools.product(range(6), (-1, 1)):
        assert "output 0 differs" in searched.verify(move_bias(model, channel, steps)).failure


def test_search_passes_over_an_empty_input():
    g = Graph()
    logits = g.fully_connected(g.input([1, 32], scale=1.0, zero_point=0), 6, scale=2.0)
    g.input([0, 3])
    model = g.build(g.op("SOFTMAX", [logits], beta=1.0))
    assert "searched" in {each.stimulus.name for each in Reference(model).inferences}


def test_few_distinct_values_get_a_warning():
    g = Graph()
    model = g.build(g.op("RELU", [g.input([16], scale=0.01)], scale=100.0))
    assert "warning: only 1 distinct" in str(verify(model, model))


# The interface.


@pytest.mark.parametrize(
    "change", [{"shape": [2, 2]}, {"dtype": "uint8"}, {"scale": 0.25}, {"zero_point": 2}]
)
def test_changed_output_is_rejected(change):
    def build(shape=(4,), dtype="int8", scale=0.5, zero_point=1):
        g = Graph()
        x, y = g.input([4]), g.tensor(shape, dtype, scale, zero_point)
        g.emit("RESHAPE", [x, list(shape)], [y])
        return g.build(y)

    assert "output 0 should be int8[4] (scale 0.5, zero point 1)" in failure(
        build(), build(**change)
    )


def test_outputs_are_matched_by_position():
    g = Graph()
    a = g.input([8])
    b = g.input([8], **a.quantisation)
    assert "output 0 differs" in failure(g.build(a, b), g.build(b, a))


# The memory plan.


def replan(compiled, pick, offset):
    """Moves the tensor that `pick` chooses among the operators to `offset(plan)`."""
    graph = Model(compiled).subgraphs[0]

    def edit(words):
        plan = dict(zip(graph.tensors, words[3:], strict=True))
        words[3 + graph.tensors.index(pick(graph.operators))] = offset(plan, graph.operators)

    return edit_plan(compiled, edit)


def test_plan_with_the_wrong_tensor_count_is_rejected(mixed):
    def miscount(words):
        words[2] -= 1

    assert "does not list the model's" in failure(mixed[0], edit_plan(mixed[1], miscount))


def test_cpu_operator_may_not_write_over_its_input(mixed):
    broken = replan(
        mixed[1], lambda ops: ops[1].outputs[0], lambda plan, ops: plan[ops[1].inputs[0]]
    )
    assert "overlaps its input" in failure(mixed[0], broken)


@pytest.mark.parametrize(
    ("offset", "cause"),
    [(65536, "operator 0 (ethos-u)"), (-1, "operator 0 (ethos-u)"), (65540, "not aligned")],
)
def test_input_that_is_not_where_the_stream_reads_it_is_rejected(mixed, offset, cause):
    broken = replan(mixed[1], lambda ops: ops[0].inputs[4], lambda plan, ops: offset)
    assert cause in failure(mixed[0], broken)


def test_output_that_is_not_where_the_stream_writes_it_is_rejected(mixed):
    broken = replan(mixed[1], lambda ops: ops[2].outputs[0], lambda plan, ops: 65536)
    assert "never written" in failure(mixed[0], broken)


def test_tensor_that_is_overwritten_while_live_is_named():
    g = Graph()
    x = g.input([16])
    a = g.op("RESHAPE", [x, [1, 16]])
    b = g.op("ABS", [a])
    c = g.op("TANH", [b])
    model = g.build(g.op("ADD", [a, c]))

    def planned(offsets):
        return with_plan(model, {tensor.index: offset for tensor, offset in offsets.items()})

    assert_exact(model, planned({x: 0, a: 0, b: 16, c: 32}))
    assert f"'t0_{a.index}', at offset 0" in failure(model, planned({x: 0, a: 0, b: 16, c: 0}))


# State and control flow.


def test_lost_state_shows_on_the_second_inference():
    assert failure(accumulator(), accumulator(variable="other")).startswith("inference 2 ")


def test_wrong_initial_state_shows():
    assert failure(accumulator(), accumulator(start=6)).startswith("inference 1 ")


def test_npu_state_that_is_not_kept_is_rejected():
    model = shared_model("dtln_lstm")
    compiled = compile_with_vela(model)
    assert_exact(model, compiled)
    raw = unpack(compiled)
    for tensor in raw.subgraphs[0].tensors:
        tensor.isVariable = False
    assert "read before anything writes it" in failure(model, pack(raw))


def test_npu_operator_between_reading_and_assigning_a_variable():
    # Vela's default core moves the READ_VARIABLE ahead of CALL_ONCE.
    compiled = compile_with_vela(accumulator(), "ethos-u55-128", "--debug-force-legacy-core")
    assert assert_exact(accumulator(), compiled).npu_operators == 1


def test_npu_operators_inside_control_flow():
    # Vela cannot compile an IF, so it gets the two sides alone, and the IF is added afterwards.
    def with_branch(model):
        raw = unpack(model)
        raw.signatureDefs = []
        g = Graph(model=raw)
        return g.build(choose(g, 0, 1))

    def leave_unplanned(words):
        words[2] += 3
        words += [-1] * 3

    first = Graph()
    second = first.subgraph()
    second.finish(convolve(second, 3), signature="second")
    sides = first.build(convolve(first, 1), signature="first")
    compiled = edit_plan(with_branch(compile_with_vela(sides)), leave_unplanned)
    assert assert_exact(with_branch(sides), compiled).npu_operators == 2
    assert "of signature" in failure(with_branch(move_bias(sides, 0)), compiled)


def test_npu_operators_in_two_signatures():
    model = two_signatures()
    assert assert_exact(model, compile_with_vela(model)).npu_operators == 2


def test_second_signature_is_checked():
    model = two_signatures()
    assert "of signature 'decode'" in failure(model, move_bias(model, 0))
