"""--output-format raw writes the archive that ExecuTorch reads."""

import io

import numpy as np
import pytest

from ethosu_mlir.errors import InputError
from ethosu_mlir.verify.raw import RawModel
from support.environment import assert_one_line_error, run_tool, shared_model, try_tool
from support.harness import assert_exact, compile_model, reference
from support.tflite.builder import Graph

RAW = ("--output-format", "raw")


@pytest.fixture(scope="module")
def model():
    g = Graph()
    x = g.input([1, 8, 8, 4], scale=0.5, zero_point=3)
    g.input([5], "int16")
    y = g.conv2d(x, 8, kernel=3)
    return g.build(g.pool("MAX_POOL_2D", y), x, y)


def test_is_exact(model, config):
    assert_exact(model, compile_model(model, config, *RAW))


@pytest.mark.parametrize("shape", [[], [2, 3, 1, 2, 1, 2, 2]])
def test_graph_without_operators(shape):
    g = Graph()
    model = g.build(g.input(shape))
    assert_exact(model, compile_model(model, "ethos-u55-128", *RAW))


@pytest.mark.parametrize("name", ["mnist_lstm", "dtln_lstm"])
def test_state(name):
    model = shared_model(name)
    data = compile_model(model, "ethos-u55-128", *RAW)
    assert np.load(io.BytesIO(data))["variable_offset"].size
    assert_exact(model, data)


def test_state_without_zero_points_starts_from_zero():
    """Vela's files are like that."""
    data = compile_model(shared_model("mnist_lstm"), "ethos-u55-128", *RAW)
    entries = dict(np.load(io.BytesIO(data)))
    entries["variable_zero_point"] *= 0
    np.savez(zeros := io.BytesIO(), **entries)
    del entries["variable_zero_point"]
    np.savez(without := io.BytesIO(), **entries)
    models = [RawModel(file.getvalue()) for file in (zeros, without)]
    inputs = [np.ones(x.shape, x.dtype) for x in models[0].entries[0].inputs]
    np.testing.assert_equal(*(model.run(0, inputs) for model in models))


def test_keys(model):
    data = compile_model(model, "ethos-u55-128", *RAW)
    assert data == compile_model(model, "ethos-u55-128", *RAW)
    archive = dict(np.load(io.BytesIO(data), allow_pickle=False))
    assert archive["cmd_data"].tobytes().startswith(b"COP1")
    assert archive["scratch_shape"].dtype == np.int64
    assert archive["scratch_shape"].tolist() == [archive["scratch_size"]]
    regions = [archive[f"{name}_region"] for name in ("weight", "scratch", "scratch_fast")]
    assert regions == [0, 1, 0]
    assert archive["input_shape"].tolist() == [[1, 1, 1, 8, 8, 4], [1, 1, 1, 1, 1, 5]]
    assert archive["input_elem_size"].tolist() == [1, 2]
    assert (archive["input_scale"][0], archive["input_zero_point"][0]) == (0.5, 3)
    assert archive["output_region"].tolist() == [1, 1, 1]
    assert not archive["variable_offset"].size


def test_name_of_the_output_selects_it(model, tmp_path):
    run_tool("ethosu-compile", write(model, tmp_path), "-o", tmp_path / "out.npz")
    assert (tmp_path / "out.npz").read_bytes() == compile_model(model, "ethos-u55-256", *RAW)


def test_translation_of_finished_ir(model):
    text = run_tool("ethosu-translate", "--import-tflite", stdin=model)
    finished = run_tool("ethosu-opt", "--ethosu-pipeline", stdin=text)
    raw = run_tool("ethosu-translate", "--export-raw", stdin=finished)
    assert raw == compile_model(model, "ethos-u55-256", *RAW)


def test_host_operators_are_listed(model, tmp_path):
    flags = (*RAW, "--ignore-ops=CONV_2D,MAX_POOL_2D", "-o", tmp_path / "out")
    result = try_tool("ethosu-compile", write(model, tmp_path), *flags)
    assert_one_line_error(result, "CONV_2D (", "MAX_POOL_2D (", "ignore")
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    ("key", "words"),
    [("output_offset", "output 0"), ("input_shape", "input 0 should be"), ("input_offset", "")],
)
def test_verifier_finds_a_wrong_entry(model, key, words):
    archive = dict(np.load(io.BytesIO(compile_model(model, "ethos-u55-128", *RAW))))
    # Downwards if it can, since a tensor may lie at the end of the arena.
    archive[key][0] += -16 if "offset" in key and archive[key][0] else 16
    np.savez(file := io.BytesIO(), **archive)
    report = reference(model, 8).verify(file.getvalue())
    assert not report.ok
    assert words in report.failure


def test_verifier_refuses_another_archive(model):
    np.savez(file := io.BytesIO(), x=[1])
    with pytest.raises(InputError, match="cmd_data"):
        reference(model, 8).verify(file.getvalue())


def test_damaged_archive_is_refused(model):
    archive = np.load(io.BytesIO(compile_model(model, "ethos-u55-128", *RAW)))
    np.savez_compressed(file := io.BytesIO(), **archive)
    refused = 0
    for position in range(0, len(file.getvalue()), 7):
        damaged = bytearray(file.getvalue())
        damaged[position] ^= 0x41
        try:
            RawModel(bytes(damaged))
        except InputError:
            refused += 1
    assert refused > 100


def write(model, folder):
    (folder / "model.tflite").write_bytes(model)
    return folder / "model.tflite"
