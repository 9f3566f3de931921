"""--no-extensions, checked with the census's own code."""

import re

import pytest

import ethosu_mlir
from ethosu_mlir.errors import InputError
from support.environment import one_of_each, run_tool, shared_model, try_tool
from support.generators.tflite_bottlenecks import bottleneck
from support.generators.tflite_branching import random_model
from support.harness import assert_exact, check, disassemble, reference
from support.settings import find_extensions
from support.tflite.builder import Graph


def list_reported(compiled, tmp_path):
    (tmp_path / "model.tflite").write_bytes(compiled)
    text = run_tool("ethosu-run", "--info", tmp_path / "model.tflite").decode()
    return set(re.findall(r"^Extension +(.*)", text, re.MULTILINE))


@pytest.mark.parametrize("seed", range(40))
def test_random_graphs_use_none_and_stay_exact(seed, tmp_path):
    model = random_model(seed, grow=None if seed % 4 else bottleneck)
    try:
        expected = reference(model, 3)
    except InputError:
        pytest.skip("the reference refuses it")
    for npu in one_of_each(seed):
        flags = f"--accelerator-config={npu}", f"--optimise={'Smallest' if seed % 2 else 'Size'}"
        usual = ethosu_mlir.compile(model, *flags)
        plain = ethosu_mlir.compile(model, *flags, "--no-extensions")
        assert not expected.verify(bytes(plain)).failure
        if plain.report["estimate"]["cycles"]:
            assert not find_extensions(plain, npu)
        if usual.report["estimate"]["cycles"]:
            found = {setting.removeprefix("u85 ") for setting in find_extensions(usual, npu)}
            assert list_reported(usual, tmp_path) == found


@pytest.mark.parametrize("npu", ["ethos-u55-128", "ethos-u85-256"])
@pytest.mark.parametrize("name", ["resnet", "person_detect", "mnist_lstm", "blazeface"])
def test_ordinary_networks_stay_on_the_npu(name, npu):
    plain = ethosu_mlir.compile(shared_model(name), "--no-extensions", accelerator_config=npu)
    assert "--no-extensions" not in str(plain.report["operators"])
    assert not find_extensions(plain, npu)


def test_a_product_is_sums_of_elements_and_no_convolution_by_written_weights():
    g = Graph()
    model = g.build(g.op("BATCH_MATMUL", [g.input([48, 48]), g.input([48, 48])]))
    assert " reduce_sum " not in disassemble(ethosu_mlir.compile(model))
    plain = ethosu_mlir.compile(model, "--no-extensions")
    assert " reduce_sum " in disassemble(plain)
    assert not assert_exact(model, bytes(plain)).cpu_operators


def normalised():
    g = Graph()
    x = g.conv2d(g.input([1, 4, 4, 8]), 8)
    return g.build(g.conv2d(g.op("L2_NORMALIZATION", [x], scale=2**-7, zero_point=0), 4))


def test_an_operator_that_needs_one_goes_to_the_cpu_alone():
    plain = ethosu_mlir.compile(normalised(), "--no-extensions")
    [left] = (op for op in plain.report["operators"] if op["runs_on"] == "CPU")
    assert left["kind"] == "L2_NORMALIZATION"
    assert re.fullmatch(
        r"the setting '.+' is needed for it, .*drop --no-extensions", left["reason"]
    )
    assert_exact(normalised(), bytes(plain))


def test_the_pipeline_alone_refuses_it():
    text = run_tool("ethosu-translate", "--import-tflite", stdin=normalised())
    result = try_tool("ethosu-opt", "--ethosu-pipeline=no-extensions", stdin=text)
    assert result.returncode == 1
    assert b"--no-extensions cannot be met" in result.stderr


def test_alike_copies_of_which_only_one_changes_the_sign():
    """That one is a pool, and cannot share the block of the other."""
    g = Graph()
    x = g.input([1, 2, 9, 24], scale=0.5, zero_point=-27)
    model = g.build(g.op("RELU", [x]), g.op("QUANTIZE", [x], dtype="uint8", scale=0.5))
    assert not check(model, "ethos-u85-128", "--no-extensions")
