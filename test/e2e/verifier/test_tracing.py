"""Finding the layer that is wrong, in a file or on a board, and measuring inexact ones."""

import re

import numpy as np
import pytest

import ethosu_mlir
from ethosu_mlir.errors import InputError
from ethosu_mlir.verify import Reference
from support.environment import assert_one_line_error, shared_model, try_tool
from support.harness import assert_exact, compile_with_vela
from support.tflite.builder import Graph
from support.tflite.surgery import find_mutable_layers, move_biases, negate_weights, read


def network():
    """Operator 2 is fused into 1, and 5 joins a branch that skips 3 and 4."""
    g = Graph()
    x = g.conv2d(g.input([1, 12, 12, 3], scale=2**-7, zero_point=0), 16, 3)
    x = g.op("TANH", [g.depthwise(x)])
    y = g.conv2d(g.conv2d(x, 24), 16)
    x = g.pool("MAX_POOL_2D", g.op("ADD", [x, y]), 4, stride=4)
    x = g.fully_connected(g.op("RESHAPE", [x, [1, 144]]), 10)
    names = b"stem filter squash;tanh expand project join pool flat logits".split()
    for operator, name in zip(g.raw.operators, names, strict=True):
        g.raw.tensors[operator.outputs[0]].name = name
    return g.build(x)


@pytest.fixture(scope="module")
def expected():
    return Reference(network())


@pytest.mark.parametrize("npu", ["ethos-u55-128", "ethos-u85-256"])
@pytest.mark.parametrize("mutate", [negate_weights, move_biases])
@pytest.mark.parametrize("layer", find_mutable_layers(network()))
def test_the_first_wrong_operator_is_named(layer, mutate, npu, expected):
    flags = f"--accelerator-config={npu}", "--optimise=Smallest"
    report = expected.verify(bytes(ethosu_mlir.compile(mutate(network(), layer), *flags)))
    assert report.first_difference.startswith(f"operator {layer} (")
    assert f"First difference: operator {layer} (" in str(report)


def test_operators_that_may_be_fused_are_named_together(expected):
    report = expected.verify(bytes(ethosu_mlir.compile(negate_weights(network(), 1))))
    assert report.first_difference == (
        "operator 1 (DEPTHWISE_CONV_2D) 'filter', or fused with it, operator 2 (TANH) 'squash'"
    )


def test_it_is_named_in_velas_files_too(expected):
    report = expected.verify(compile_with_vela(negate_weights(network(), 0)))
    assert report.first_difference.startswith("operator 0 (CONV_2D) 'stem'")


@pytest.mark.parametrize("name", ["kws", "resnet", "vww"])
def test_a_fault_in_the_middle_of_a_real_model_is_traced(name):
    model = read(shared_model(name))
    layers = list(find_mutable_layers(model))
    layer = layers[len(layers) // 2]
    report = ethosu_mlir.verify(model, bytes(ethosu_mlir.compile(move_biases(model, layer))))
    assert report.first_difference.startswith(f"operator {layer} (")


def test_exposed_tensors_are_further_outputs():
    compiled = ethosu_mlir.compile(network(), expose=["squash", "3", "logits", "3"])
    assert [edge["name"] for edge in compiled.report["outputs"]] == [
        "logits",
        "squash;tanh",
        "expand",
    ]
    report = ethosu_mlir.verify(network(), bytes(compiled))
    assert report.ok
    assert "output 2 of 'subgraph 0' is the tensor 'expand'" in str(report)


@pytest.mark.parametrize("name", ["expand", "3"])
def test_one_operator_stays_on_the_cpu(name):
    compiled = ethosu_mlir.compile(network(), keep_on_cpu=name)
    [left] = (op for op in compiled.report["operators"] if op["runs_on"] == "CPU")
    assert (left["name"], "--keep-on-cpu" in left["reason"]) == ("expand", True)
    assert assert_exact(network(), bytes(compiled)).cpu_operators == ["CONV_2D"]


@pytest.mark.parametrize("flag", ["--expose", "--keep-on-cpu"])
@pytest.mark.parametrize(
    ("name", "words"), [("expnad", "did you mean 'expand'"), ("9", "of the operators 0 to 8")]
)
def test_an_unknown_name_is_refused(flag, name, words):
    with pytest.raises(InputError, match=f"{flag} '{name}': .*{words}"):
        ethosu_mlir.compile(network(), f"{flag}={name}")


def verify_files(folder, compiled, *flags, original=network):
    (folder / "model.tflite").write_bytes(original())
    (folder / "npu.tflite").write_bytes(compiled)
    return try_tool("ethosu-verify", folder / "model.tflite", folder / "npu.tflite", *flags)


def test_dumps_from_a_board_name_the_first_wrong_tensor(tmp_path):
    exposed = ["join", "stem", "expand"]
    compiled = ethosu_mlir.compile(network(), expose=exposed)
    image = np.random.default_rng(0).integers(-128, 128, (1, 12, 12, 3), np.int8)
    image.tofile(tmp_path / "x.bin")

    def compare(board):
        flags = ["--input", tmp_path / "x.bin"]
        for index, array in enumerate(ethosu_mlir.run(board, image)):
            # As a terminal on Windows saves them.
            text = "\r\n".join(f"0x{byte:02X}," for byte in array.tobytes())
            (tmp_path / f"{index}.txt").write_text(text, "utf-8-sig")
            flags += ["--dump", tmp_path / f"{index}.txt"]
        return verify_files(tmp_path, compiled, *flags)

    result = compare(compiled)
    assert (result.returncode, b"the dumped outputs are right" in result.stdout) == (0, True)
    result = compare(ethosu_mlir.compile(negate_weights(network(), 3), expose=exposed))
    assert result.returncode == 1
    assert b"First difference: the result of operator 3 (CONV_2D) 'expand'" in result.stdout
    assert b"right on the simulator, but the board's output 3 differs" in result.stdout


def test_bad_dumps_are_refused(tmp_path):
    compiled, short = ethosu_mlir.compile(network()), tmp_path / "short.bin"
    short.write_bytes(bytes(9))
    (tmp_path / "x.bin").write_bytes(bytes(432))
    (tmp_path / "log.txt").write_text("INFO: 7f 80")
    given = ["--input", tmp_path / "x.bin", "--inferences=0"]
    for flags, words in (
        (["--dump", short], "give it with --input"),
        ([*given, "--dump", short], "of 10 bytes, but its dump has 9"),
        ([*given, "--dump", short, "--dump", short], "1 outputs, but 2 were dumped"),
        ([*given, "--dump", tmp_path / "log.txt"], "log.txt: expected bytes of two hexadecimal"),
    ):
        assert_one_line_error(verify_files(tmp_path, compiled, *flags), words)


def test_floats_are_quantised_as_tflite_does():
    reals = np.zeros((1, 12, 12, 3))
    reals.flat[:6] = np.array([0.5, -0.5, 1.5, 2.4, 200, -200]) / 128
    [inference] = Reference(network(), inputs=[reals], inferences=0).inferences
    assert inference.stimulus.arrays[0].flat[:7].tolist() == [1, -1, 2, 2, 127, -128, 0]
    report = ethosu_mlir.verify(network(), ethosu_mlir.compile(network()), inputs=[reals + 255])
    assert "100% of the floats in your inputs lie outside" in str(report)


def test_a_folder_gives_the_accuracy_of_an_inexact_model(tmp_path):
    images = np.random.default_rng(0).uniform(-1, 1, (40, 1, 12, 12, 3))
    (folder := tmp_path / "images").mkdir()
    for index, image in enumerate(images):
        np.save(folder / f"{index:02}.npy", image)
    (folder / "._00.npy").write_bytes(b"left by macOS")
    (folder / "labels.txt").write_text("cat")
    # Half of the classes are two steps too high.
    raised = network()
    for _ in range(2):
        raised = move_biases(raised, 8, slice(0, 5))
    compiled = ethosu_mlir.compile(raised)
    runs = Reference(network(), inputs=[images], inferences=0).inferences
    right = np.concatenate([run.outputs[0] for run in runs]).astype(int)
    got = np.concatenate([ethosu_mlir.run(compiled, *run.stimulus.arrays)[0] for run in runs])
    largest, same = np.abs(got - right).max(), (got.argmax(1) == right.argmax(1)).mean()
    assert largest >= 2

    for flags, status in (([], 1), (["--tolerance=1"], 1), (["--tolerance=3"], 0)):
        result = verify_files(tmp_path, compiled, "--input", folder, *flags)
        assert result.returncode == status
        text = result.stdout.decode()
        assert f"Accuracy over 40 inferences: output 0 is off by at most {largest} steps" in text
        assert f"{same:.1%} of its top classes are unchanged" in text
        assert re.search(r"FAILED: inference 1 \(your 00.npy\)" if status else "OK: within 3", text)


def test_steps_of_a_float_output_are_those_that_it_was_dequantised_from():
    g = Graph()
    model = g.build(g.op("DEQUANTIZE", [g.conv2d(g.input([1, 4, 4, 3]), 4)], dtype="float32"))
    compiled = ethosu_mlir.compile(move_biases(model, 0))
    assert ethosu_mlir.verify(model, compiled, tolerance=0).failure
    report = ethosu_mlir.verify(model, compiled, tolerance=2)
    assert report.ok
    assert report.accuracy[0].largest_error in (1, 2)


def test_a_bad_file_in_a_folder_is_named(tmp_path):
    (folder := tmp_path / "images").mkdir()
    compiled = ethosu_mlir.compile(network())
    assert_one_line_error(verify_files(tmp_path, compiled, "--input", folder), "no .npy or .bin")
    np.save(folder / "small.npy", np.zeros((1, 4, 4, 3)))
    assert_one_line_error(verify_files(tmp_path, compiled, "--input", folder), "small.npy: input 0")
