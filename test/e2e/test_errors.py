"""ethosu-compile refuses bad input in one line, and leaves the output file as it was."""

import pytest

from builder import Graph
from environment import assert_one_line_error, try_tool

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
