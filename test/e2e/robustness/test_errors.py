"""The tools refuse bad input in one line, and leave the output files as they were."""

import os
import resource
import signal
import subprocess

import numpy as np
import pytest

import ethosu_mlir
from ethosu_mlir.verify.tflite.flatbuffer import pack, unpack
from support.environment import BUILD, assert_one_line_error, run_tool, try_tool
from support.harness import compile_model, compile_with_vela
from support.tflite.builder import Graph

EARLIER_OUTPUT = b"the result of an earlier run"


@pytest.fixture
def model(tmp_path):
    g = Graph()
    path = tmp_path / "model.tflite"
    path.write_bytes(g.build(g.conv2d(g.input([1, 8, 8, 4]), 8, kernel=3)))
    return path


def assert_refused(model, *flags, naming):
    output = model.with_name("out.tflite")
    output.write_bytes(EARLIER_OUTPUT)
    before = set(model.parent.iterdir())
    assert_one_line_error(try_tool("ethosu-compile", model, *flags, "-o", output), naming)
    assert output.read_bytes() == EARLIER_OUTPUT
    assert set(model.parent.iterdir()) == before


def test_missing_file(tmp_path):
    assert_refused(tmp_path / "absent.tflite", naming="absent.tflite")


@pytest.mark.parametrize("share", [0, 0.005, 0.1, 0.5, 0.9])
def test_empty_or_truncated_file(model, share):
    data = model.read_bytes()
    model.write_bytes(data[: int(share * len(data))])
    assert_refused(model, naming=model.name)


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"version https://git-lfs.github.com/spec/v1\n", "Git LFS pointer"),
        (b"\r\n<!DOCTYPE html><title>Not found</title>\n", "HTML page"),
        (b"\x08\x07\x12\x07pytorch", "ONNX"),
        (b"\x89HDF\r\n\x1a\n", "Keras"),
        (b"\x20\0\0\0ET12", "ExecuTorch"),
    ],
)
def test_file_of_another_kind(model, data, cause):
    other = model.with_name("other.tflite")
    other.write_bytes(data)
    assert_refused(other, naming=cause)
    for command in (
        ("ethosu-run", other),
        ("ethosu-run", other, "--accelerator-config", "ethos-u55-128"),
        ("ethosu-verify", model, other),
        ("ethosu-verify", other, model),
    ):
        assert_one_line_error(try_tool(*command), other.name, cause)
    for function in (ethosu_mlir.compile, ethosu_mlir.run):
        with pytest.raises(ethosu_mlir.InputError, match=cause):
            function(data)


def edit_tensor(model, index, edit):
    """Tensors 0 to 3 are the input, the filter, the bias and the result."""
    raw = unpack(model.read_bytes())
    edit(raw.subgraphs[0].tensors[index])
    model.write_bytes(pack(raw))


def set_scale(model, index, scale):
    def edit(tensor):
        tensor.quantization.scale = [*tensor.quantization.scale[:-1], scale]

    edit_tensor(model, index, edit)


@pytest.mark.parametrize(
    ("index", "scale", "cause"),
    [
        (0, 0, "input 0 has the scale 0"),
        (0, -1, "input 0 has the scale -1"),
        (1, np.nan, "input 1 has the scale nan"),
        (3, 0, "result 0 has the scale 0"),
        (3, np.inf, "result 0 has the scale inf"),
    ],
)
def test_bad_scale(model, index, scale, cause):
    set_scale(model, index, scale)
    assert_refused(model, naming=f"CONV_2D is invalid: its {cause}")


def test_a_dead_channel_may_have_the_scale_zero(model):
    set_scale(model, 1, 0)
    assert ethosu_mlir.verify(model, compile_model(model), inferences=2).ok


@pytest.mark.parametrize(
    ("index", "shape", "cause"),
    [(0, [1, 8, 8, 5], "does not suit 5"), (0, [8, 8, 4], "rank 3"), (3, [1, 9, 8, 8], "shape")],
)
def test_wrong_shape(model, index, shape, cause):
    edit_tensor(model, index, lambda tensor: setattr(tensor, "shape", shape))
    assert_refused(model, naming=cause)
    assert compile_model(model, "ethos-u55-128", "--ignore-ops", "CONV_2D")


def test_a_shape_that_depends_on_data_is_not_wrong(model):
    g = Graph()
    found, places = g.tensor([1]), g.tensor([8], "int32")
    g.emit("UNIQUE", [g.input([8], **found.quantisation)], [found, places], idx_out_type="INT32")
    g.raw.tensors[found.index].shapeSignature = [-1]
    pair = g.tensor([2], **found.quantisation)
    g.emit("RESHAPE", [found, [2]], [pair])
    model.write_bytes(g.build(pair))
    assert b"CPU operators = 2" in run_tool("ethosu-compile", model, "-o", model.with_name("out"))


def test_float_model_is_told_to_quantise(model):
    g = Graph()
    model.write_bytes(g.build(g.pool("MAX_POOL_2D", g.input([1, 8, 8, 4], "float32"))))
    result = try_tool("ethosu-compile", model, "-o", model.with_name("out.tflite"))
    assert result.returncode == 0
    assert b"warning: no operator runs on the NPU" in result.stderr
    assert b"quantise" in result.stderr


def test_model_for_another_npu(model):
    compiled = model.with_name("compiled.tflite")
    compiled.write_bytes(compile_model(model, "ethos-u55-128"))
    result = try_tool("ethosu-run", compiled, "--accelerator-config", "ethos-u55-256")
    assert_one_line_error(result, "compiled for ethos-u55-128")
    compiled.write_bytes(compile_with_vela(model, "ethos-u85-256"))
    assert_refused(compiled, naming="already compiled")
    result = try_tool("ethosu-run", compiled, "--accelerator-config", "ethos-u55-256")
    assert_one_line_error(result, "compiled for ethos-u85-256")


def test_misspelt_flag_of_the_verifier(model):
    result = try_tool("ethosu-verify", model, model, "--inferencs", 3)
    assert_one_line_error(result, "did you mean '--inferences'")


def test_bare_stream_needs_its_npu(tmp_path):
    (tmp_path / "stop.bin").write_bytes(b"\0\0\xff\xff")
    result = try_tool("ethosu-run", tmp_path / "stop.bin", "--region-size", "1=16")
    assert_one_line_error(result, "needs --accelerator-config")


@pytest.mark.parametrize(
    ("flag", "value"),
    [
        ("--accelerator-config", "ethos-u55-100"),
        ("--system-config", "Ethos_U55_Imaginary"),
        ("--memory-mode", "Plenty_Of_Sram"),
    ],
)
def test_unknown_name(model, flag, value):
    assert_refused(model, flag, value, naming=value)


def test_output_in_a_missing_folder(model):
    output = model.parent / "absent" / "out.tflite"
    assert_one_line_error(try_tool("ethosu-compile", model, "-o", output), output)


def test_no_file_is_replaced_unless_all_are(model):
    source, header = model.with_name("net.c"), model.with_name("net.h")
    run_tool("ethosu-compile", model, "-o", source, "--accelerator-config=ethos-u65-256")
    earlier = header.read_bytes()
    source.unlink()
    source.mkdir()
    result = try_tool("ethosu-compile", model, "-o", source, "--report", model.with_name("r.html"))
    assert_one_line_error(result, source)
    assert header.read_bytes() == earlier
    assert set(model.parent.iterdir()) == {model, source, header}


def test_output_that_does_not_fit(model):
    def fill_the_disk():
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGXFSZ])
        resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))

    output = model.with_name("out.tflite")
    output.write_bytes(EARLIER_OUTPUT)
    command = [BUILD / "bin/ethosu-compile", model, "-o", output]
    result = subprocess.run(command, capture_output=True, preexec_fn=fill_the_disk)
    assert_one_line_error(result, output, "too large")
    assert output.read_bytes() == EARLIER_OUTPUT
    assert set(model.parent.iterdir()) == {model, output}


def test_read_only_output(model):
    output = model.with_name("out.tflite")
    output.write_bytes(EARLIER_OUTPUT)
    output.chmod(0o444)
    # Root may write to anything, unless it gives that right up.
    as_user = [] if os.geteuid() else ["setpriv", "--bounding-set=-dac_override"]
    command = [*as_user, BUILD / "bin/ethosu-compile", model, "-o", output]
    assert_one_line_error(subprocess.run(command, capture_output=True), "Permission denied")
    assert output.read_bytes() == EARLIER_OUTPUT


@pytest.mark.parametrize("name", ["SOFTMAXX", "CONV_4D"])
def test_unknown_operator_to_ignore(model, name):
    assert_refused(model, "--ignore-ops", name, naming=name)


def test_empty_accelerator(model):
    assert_refused(model, "--accelerator-config=", naming="--accelerator-config")


def test_output_that_is_the_input(model):
    original = model.read_bytes()
    assert_one_line_error(try_tool("ethosu-compile", model, "-o", model), model.name)
    assert model.read_bytes() == original


def test_output_that_is_a_link(model):
    target, link = model.with_name("target.tflite"), model.with_name("link.tflite")
    target.write_bytes(EARLIER_OUTPUT)
    link.symlink_to(target)
    run_tool("ethosu-compile", model, "-o", link)
    assert link.is_symlink()
    assert target.read_bytes()[4:8] == b"TFL3"


def test_compiled_model(model):
    compiled = model.with_name("compiled.tflite")
    run_tool("ethosu-compile", model, "-o", compiled)
    assert_refused(compiled, naming="already compiled")
    text = model.with_name("compiled.mlir")
    run_tool("ethosu-translate", "--import-tflite", compiled, "-o", text)
    result = try_tool("ethosu-opt", "--ethosu-pipeline", text)
    assert_one_line_error(result, "already compiled")


@pytest.mark.parametrize("command", [("ethosu-translate", "--import-tflite"), ("ethosu-opt",)])
def test_failed_driver_keeps_its_output(model, command):
    model.write_bytes(model.read_bytes()[:100])
    output = model.with_name("out.mlir")
    output.write_bytes(EARLIER_OUTPUT)
    assert try_tool(*command, model, "-o", output).returncode
    assert output.read_bytes() == EARLIER_OUTPUT
