"""ethosu-run on streams that other compilers wrote, and on bad input."""

import re

import numpy as np
import pytest

from ethosu_mlir.verify import verify
from ethosu_mlir.verify.tflite.flatbuffer import pack, unpack
from ethosu_mlir.verify.tflite.model import Model
from support.environment import (
    assert_one_line_error,
    run_tool,
    shared,
    shared_files,
    shared_model,
    try_tool,
)
from support.harness import assert_exact, compile_with_vela
from support.tflite.builder import Graph
from support.tflite.surgery import edit_plan

VECTORS = [path.parent.name for path in shared_files("precompiled/*/model.tflite")]
PAIRS = [path.parent.name for path in shared_files("precompiled/pairs/*/model.tflite")]


@pytest.fixture
def model():
    return shared("precompiled/kws_cnn_small_u55_128/model.tflite")


@pytest.fixture
def mixed_model():
    return shared("precompiled/pairs/yolo_fastest_face_u55_128/model.tflite")


@pytest.fixture
def driver_test():
    return shared("precompiled/driver_conv_u55_128")


def write(path, data):
    path.write_bytes(data)
    return path


@pytest.mark.parametrize("name", VECTORS)
def test_published_vector(name, tmp_path):
    folder, output = shared(f"precompiled/{name}"), tmp_path / "output.bin"
    arguments = ["--input", folder / "input0.bin", "--output", output]
    run_tool("ethosu-run", folder / "model.tflite", *arguments)
    assert output.read_bytes() == (folder / "expected0.bin").read_bytes()


@pytest.mark.parametrize("name", PAIRS)
def test_published_model_equals_its_original(name):
    compiled = shared(f"precompiled/pairs/{name}/model.tflite")
    run_tool("ethosu-run", compiled)
    assert_exact(shared_model(name.rsplit("_", 2)[0]), compiled.read_bytes(), inferences=2)


def test_built_in_functions_equal_tflite_on_every_input():
    g = Graph()
    x = g.input([1, 256, 256, 1], "int16", scale=2**-12)
    model = g.build(g.op("TANH", [x]), g.op("LOGISTIC", [x]))
    values = np.arange(-(2**15), 2**15, dtype=np.int16).reshape(x.shape)
    report = verify(model, compile_with_vela(model), inputs=[values], inferences=1)
    assert report.ok, str(report)
    assert report.cpu_operators == []


@pytest.mark.parametrize(
    ("dtype", "config"), [("int8", "ethos-u55-32"), ("int16", "ethos-u65-512")]
)
def test_operations_that_real_models_rarely_use(dtype, config):
    g = Graph()
    x = g.input([1, 6, 7, 19], dtype)
    y = g.input([1, 6, 1, 19], dtype, x.scale, x.zero_point)
    model = g.build(
        g.op("MINIMUM", [x, y]),
        g.op("MAXIMUM", [y, x]),
        g.op("SUB", [y, x]),
        g.op("ABS", [x]),
        g.op("LEAKY_RELU", [x], scale=x.scale, zero_point=x.zero_point, alpha=0.3),
        g.op("SOFTMAX", [x], beta=1.0),
        g.op("RESIZE_NEAREST_NEIGHBOR", [x, [12, 14]]),
        g.op("MIRROR_PAD", [x, [[0, 0], [2, 2], [2, 2], [0, 0]]], mode="REFLECT"),
        g.pool("AVERAGE_POOL_2D", x, kernel=(3, 5)),
    )
    assert assert_exact(model, compile_with_vela(model, config), 4).cpu_operators == []


def test_tensors_that_vela_keeps_between_npu_operators(tmp_path):
    original = shared_model("blazepose_detector")
    compiled = compile_with_vela(original)
    run_tool("ethosu-run", write(tmp_path / "model.tflite", compiled))
    assert_exact(original, compiled, 1)


def test_separate_input_and_output_regions(tmp_path):
    def run(*flags):
        compiled = compile_with_vela(shared_model("rnnoise"), "ethos-u65-256", *flags)
        return run_tool("ethosu-run", write(tmp_path / "model.tflite", compiled), "--seed", 1)

    assert run("--separate-io-regions", "--cop-format", "COP2") == run()


def stream_arguments(folder):
    regions = [f"--region={n}={folder}/region{n}.bin" for n in (0, 1)]
    return ["--accelerator-config", "ethos-u55-128", *regions]


def test_published_bare_stream(driver_test, tmp_path):
    arena = tmp_path / "arena.bin"
    arguments = [*stream_arguments(driver_test), f"--output-region=1={arena}"]
    run_tool("ethosu-run", driver_test / "cmd.bin", *arguments)
    assert arena.read_bytes()[1024:1152] == (driver_test / "expected0.bin").read_bytes()


def test_stream_without_its_wait_is_refused(driver_test, tmp_path):
    words = (driver_test / "cmd.bin").read_bytes()
    broken = write(tmp_path / "cmd.bin", words[: 81 * 4] + words[82 * 4 :])
    result = try_tool("ethosu-run", broken, *stream_arguments(driver_test))
    assert_one_line_error(result, "conv at word 81", "C1", "DMA_WAIT")


def test_payload_runs_on_regions(model, tmp_path):
    (operator,) = Model(model.read_bytes()).operators()
    payload, constants, scratch = operator.inputs[:3]
    arguments = [
        write(tmp_path / "payload.bin", payload.constant().tobytes()),
        f"--region=0={write(tmp_path / 'constants.bin', constants.constant().tobytes())}",
        f"--region-size=1={scratch.byte_size}",
    ]
    assert_one_line_error(try_tool("ethosu-run", *arguments), "never written")
    arena = write(tmp_path / "arena.bin", bytes(scratch.byte_size))
    run_tool("ethosu-run", *arguments, f"--region=1={arena}")


def test_input_is_zeros_or_seeded_noise(model, tmp_path):
    zeros = run_tool("ethosu-run", model, "--input", write(tmp_path / "zeros.bin", bytes(490)))
    assert re.fullmatch(rb"int8\[1,12\] 'Identity':( -?\d+){12}\n", zeros)
    assert run_tool("ethosu-run", model) == zeros
    noise = run_tool("ethosu-run", model, "--seed", 1)
    assert noise == run_tool("ethosu-run", model, "--seed", 1) != zeros


def test_mixed_model_is_run_only_if_it_is_given_data(mixed_model):
    assert b"break no static rule" in run_tool("ethosu-run", mixed_model)
    outputs = run_tool("ethosu-run", mixed_model, "--seed=1").decode().splitlines()
    assert [line.partition(" ")[0] for line in outputs] == ["int8[1,6,6,18]", "int8[1,12,12,18]"]


def test_output_that_is_never_written_is_refused(mixed_model, tmp_path):
    graph = Model(mixed_model.read_bytes()).subgraphs[0]

    def move(words):
        words[3 + graph.tensors.index(graph.outputs[0])] = 1 << 20

    broken = write(tmp_path / "model.tflite", edit_plan(mixed_model, move))
    assert_one_line_error(try_tool("ethosu-run", broken), "undefined: ", graph.outputs[0].name)


def test_tensor_overwritten_while_needed_is_refused(model, tmp_path):
    """Vela reuses the input's bytes, so they cannot be an output too."""
    raw = unpack(model.read_bytes())
    graph = raw.subgraphs[0]
    graph.outputs = [*graph.outputs, *graph.inputs]
    broken = write(tmp_path / "model.tflite", pack(raw))
    assert_one_line_error(try_tool("ethosu-run", broken), "live: ", "'input'")


def test_info(mixed_model):
    lines = run_tool("ethosu-run", mixed_model, "--info").decode().splitlines()
    rows = dict(re.split(" {2,}", line) for line in lines)
    assert rows["NPU"] == "ethos-u55-128"
    assert rows["CPU operators"] == "1: 1 RESIZE_NEAREST_NEIGHBOR"
    scratch = next(iter(Model(mixed_model.read_bytes()).operators())).inputs[2]
    assert rows["Arena"] == f"{scratch.byte_size} bytes"
    assert rows["Input"].startswith("int8[1,192,192,1]")


def test_disassembly(driver_test):
    flags = ["--accelerator-config", "ethos-u55-128", "--disassemble"]
    text = run_tool("ethosu-run", driver_test / "cmd.bin", *flags).decode()
    assert [" ".join(line.split()) for line in text.splitlines()] == [
        "8 dma r0[48:128] -> r1[1152:1232]",
        "81 dma_wait 0",
        "82 conv ifm(8x8x16xu8 nhwc r1+0) ofm(8x8x2xu8 nhwc r1+1024) kernel=1x1"
        " weights=r1[1152:1232] scales=r0[0:32] round=tfl clamp=0..255 block=8x8x8 blockdep=0",
    ]


def test_missing_file(tmp_path):
    assert_one_line_error(try_tool("ethosu-run", tmp_path / "absent.tflite"), "absent.tflite")


@pytest.mark.parametrize(
    ("share", "cause"), [(0, "empty"), (0.01, "truncated"), (0.9, "truncated")]
)
def test_empty_or_truncated_model(model, tmp_path, share, cause):
    data = model.read_bytes()
    cut = write(tmp_path / "cut.tflite", data[: int(share * len(data))])
    output = write(tmp_path / "output.bin", b"earlier")
    assert_one_line_error(try_tool("ethosu-run", cut, "--output", output), cut, cause)
    assert output.read_bytes() == b"earlier"


@pytest.mark.parametrize(("size", "cause"), [(0, "empty"), (330, "middle"), (332, "STOP")])
def test_empty_or_truncated_stream(driver_test, tmp_path, size, cause):
    cut = write(tmp_path / "cut.bin", (driver_test / "cmd.bin").read_bytes()[:size])
    assert_one_line_error(try_tool("ethosu-run", cut, *stream_arguments(driver_test)), cause)


def test_model_that_is_not_compiled():
    assert_one_line_error(try_tool("ethosu-run", shared_model("kws")), "compile it first")


def test_input_of_the_wrong_size(model, tmp_path):
    short = write(tmp_path / "short.bin", bytes(489))
    assert_one_line_error(try_tool("ethosu-run", model, "--input", short), short, 489, 490)


@pytest.mark.parametrize("npu", ["ethos-u55-100", "ethos-u65-256"])
def test_unknown_or_other_accelerator(model, npu):
    assert_one_line_error(try_tool("ethosu-run", model, "--accelerator-config", npu), npu)
