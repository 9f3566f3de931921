"""ethosu-compile refuses bad input in one line, and leaves the output file as it was."""

import pytest

from builder import Graph
from environment import assert_one_line_error, run_tool, try_tool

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


def test_file_of_another_kind(model):
    model.write_text("<!DOCTYPE html><title>Not found</title>\n")
    assert_refused(model, naming=model.name)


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


@pytest.mark.parametrize("name", ["SOFTMAXX", "CONV2D"])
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
