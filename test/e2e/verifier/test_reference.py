"""The expected values: which interpreter makes them, state, and control flow."""

import signal
from multiprocessing.connection import Connection

import flatbuffers.flexbuffers
import numpy as np
import pytest
from tflite_micro.python.tflite_micro import runtime as micro

from ethosu_mlir.errors import InputError
from ethosu_mlir.verify import Reference
from ethosu_mlir.verify.tflite.flatbuffer import pack, unpack
from ethosu_mlir.verify.tflite.worker import Backend, Job, Worker
from support.environment import shared, shared_model
from support.tflite.builder import Graph
from support.tflite.graphs import SHAPE, accumulator, branch, loop, two_signatures
from support.tflite.surgery import read


def results(model, *arrays):
    inferences = Reference(model, inputs=arrays, inferences=0).inferences
    return [inference.outputs[0].tolist() for inference in inferences]


def assert_agrees_with_micro(model):
    reference = Reference(model, inferences=8)
    whole = micro.Interpreter.from_bytes(read(model), arena_size=2**24)
    for inference in reference.inferences:
        for index, array in enumerate(inference.stimulus.arrays):
            whole.set_input(array, index)
        whole.invoke()
        for index, array in enumerate(inference.outputs):
            np.testing.assert_array_equal(array, whole.get_output(index))
    assert not any("LiteRT" in note for note in reference.notes)


@pytest.mark.parametrize(
    "name", ["kws", "rnnoise", "dtln_lstm", "speech_lstm_int16", "deepfilternet2_int16"]
)
def test_network_agrees_with_micro_on_the_whole_model(name):
    assert_agrees_with_micro(shared_model(name))


@pytest.mark.parametrize("name", ["dynamic_batch_flatten", "dynamic_batch_transpose_conv"])
def test_open_batch_agrees_with_micro_on_the_whole_model(name):
    assert_agrees_with_micro(shared(f"cases/{name}.tflite"))


@pytest.mark.parametrize("build", [accumulator, branch, loop])
def test_state_and_control_flow_agree_with_micro_on_the_whole_model(build):
    assert_agrees_with_micro(build())


def test_litert_serves_only_what_micro_lacks():
    g = Graph()
    x = g.op("GELU", [g.conv2d(g.input([1, 4, 4, 2]), 3)])
    assert Reference(g.build(g.op("MUL", [x, x])), inferences=2).notes == [
        "Reference: TFLite Micro for CONV_2D x1, MUL x1",
        "Reference: LiteRT's reference kernels for GELU x1",
    ]


def test_uint8_is_not_taken_for_int8():
    g = Graph()
    a = g.input([2], "uint8")
    model = g.build(g.op("MAXIMUM", [a, g.input([2], **a.quantisation)]))
    assert results(model, np.array([200, 3]), np.array([100, 130])) == [[200, 130]]


def test_relu6_rescales():
    g = Graph()
    x = g.input([3], scale=0.5, zero_point=0)
    model = g.build(g.op("RELU6", [x], scale=0.25, zero_point=0))
    assert results(model, np.array([-4, 4, 100])) == [[0, 8, 24]]


def test_open_shape_is_inferred():
    g = Graph()
    x = g.input([1, 2, 2], open_batch=True)
    y = g.tensor([1, 2], **x.quantisation)
    g.raw.tensors[y.index].shapeSignature = [-1, 2]
    g.emit("RESHAPE", [x, [-1, 2]], [y])
    assert results(g.build(y), np.array([[[1, 2], [3, 4]]])) == [[[1, 2], [3, 4]]]


def test_signatures_take_turns():
    inferences = Reference(two_signatures(), inferences=2).inferences
    assert [inference.entry for inference in inferences] == [0, 1, 0, 1]


@pytest.mark.parametrize(("dtype", "server"), [("float32", "Micro"), ("uint8", "LiteRT")])
def test_detection_post_processing_leaves_no_stale_values(dtype, server):
    g = Graph()
    scale = None if dtype == "float32" else 1 / 256
    boxes, scores = (g.input([1, 4, depth], dtype, scale, 0) for depth in (4, 2))
    anchors = g.constant(np.ones((4, 4)), dtype, scale)
    outputs = [g.tensor([], "float32") for _ in range(4)]
    options = {"max_detections": 3, "max_classes_per_detection": 1, "num_classes": 1}
    options |= {"nms_score_threshold": 0.5, "nms_iou_threshold": 0.5}
    options |= dict.fromkeys(("x_scale", "y_scale", "h_scale", "w_scale"), 1.0)
    g.emit(
        "TFLite_Detection_PostProcess",
        [boxes, scores, anchors],
        outputs,
        custom_options=list(flatbuffers.flexbuffers.Dumps(options)),
    )
    high = np.full(scores.shape, 0.75 / (scale or 1)).astype(dtype)
    still = np.zeros(boxes.shape, dtype)
    reference = Reference(g.build(*outputs), inputs=[still, high, still, 0 * high], inferences=0)
    assert server in reference.notes[0]
    found, nothing = (inference.outputs[2].tolist() for inference in reference.inferences)
    assert (found, nothing) == ([[0.75, 0, 0]], [[0, 0, 0]])


def test_litert_serves_where_micro_aborts():
    g = Graph()
    x = g.op("ABS", [g.input([2, 2, 2, 2, 2, 3])])
    model = g.build(g.op("SLICE", [x, [0] * 6, [1, 1, 1, 1, 1, 3]]))
    assert Reference(model, inferences=3).notes == [
        "Reference: TFLite Micro for ABS x1",
        "Reference: LiteRT's reference kernels for SLICE x1",
    ]


def test_input_without_a_defined_result_is_left_out():
    g = Graph()
    model = g.build(g.op("RSQRT", [g.input([1, 8])]))
    report = Reference(model, inferences=12).verify(model)
    assert not report.failure
    assert 0 < report.inferences < 12
    assert any("left out" in warning for warning in report.warnings)


def test_omitted_output_is_named():
    g = Graph()
    raw = unpack(g.build(g.op("ABS", [g.input([4])])))
    raw.subgraphs[0].operators[0].outputs = [*raw.subgraphs[0].operators[0].outputs, -1]
    with pytest.raises(InputError, match=r"operator 0 \(ABS\) omits an output"):
        Reference(pack(raw))


def test_interrupt_leaves_no_answer_for_the_next_model(monkeypatch):
    def negate(value):
        g = Graph()
        return results(g.build(g.op("NEG", [g.input([1], "float32")])), np.float32([value]))

    def interrupt(self):
        raise KeyboardInterrupt

    monkeypatch.setattr(Connection, "recv", interrupt)
    with pytest.raises(KeyboardInterrupt):
        negate(1)
    monkeypatch.undo()
    assert negate(2) == [[-2]]


def test_interpreter_ends_when_nobody_waits_for_it(monkeypatch):
    def interrupt(self):
        # As in a terminal, the worker gets the signal too.
        worker._process.send_signal(signal.SIGINT)
        raise KeyboardInterrupt

    worker, job = Worker(), Job(Backend.LITERT_REFERENCE, loop(), 1, 2**20, False)
    image = np.zeros(SHAPE, np.int8)
    worker.run(job, [np.int32([1]), image])
    monkeypatch.setattr(Connection, "recv", interrupt)
    with pytest.raises(KeyboardInterrupt):
        worker.run(job, [np.int32([2**31 - 1]), image])
    assert worker._process.wait(timeout=60) == 0
