"""The Python API, and the hook for ExecuTorch."""

import sys
from types import ModuleType

import numpy as np
import pytest

import ethosu_mlir
import ethosu_mlir.executorch
from ethosu_mlir import InputError
from support.environment import ROOT
from support.harness import compile_model, compile_with_vela, reference
from support.tflite import graphs
from support.tflite.builder import Graph

SMALL_GRAPH = ROOT / "examples/small_graph.mlir"


@pytest.fixture(scope="module")
def model():
    g = Graph()
    x = g.input([1, 8, 8, 4], scale=0.5, zero_point=3)
    wide = g.input([2, 5], "int16")
    return g.build(g.pool("MAX_POOL_2D", g.conv2d(x, 8, kernel=3)), g.op("ADD", [wide, wide]))


def assert_runs_as_original(model, compiled):
    loaded = ethosu_mlir.Model(compiled)
    for inference in reference(model, 4).inferences:
        outputs = loaded.run(*map(np.asfortranarray, inference.stimulus.arrays))
        for got, expected in zip(outputs, inference.outputs, strict=True):
            np.testing.assert_array_equal(got.reshape(expected.shape), expected, strict=True)


def test_options_are_flags(model):
    compiled = ethosu_mlir.compile(
        model,
        "--optimise=Size",
        accelerator_config="ethos-u65-256",
        ignore_ops=("ADD", "MUL"),
        preserve_inputs=True,
        allow_inexact=False,
        memory_mode=None,
    )
    flags = ("--optimise=Size", "--ignore-ops=ADD,MUL", "--preserve-inputs")
    assert compiled == compile_model(model, "ethos-u65-256", *flags)
    assert "CPU operators = 1" in compiled.summary
    assert [op["kind"] for op in compiled.report["operators"] if "reason" in op] == ["ADD"]


def test_c_sources_and_notes(capsys):
    compiled = ethosu_mlir.compile(SMALL_GRAPH, output_format="c", verbose_graph=True)
    assert b'#include "small_graph.h"' in compiled
    assert "small_graph" in compiled.header
    assert "--verbose-graph" in capsys.readouterr().err


def test_verify(model):
    compiled = ethosu_mlir.compile(model)
    assert ethosu_mlir.verify(model, compiled, inferences=2).ok
    assert not ethosu_mlir.verify(SMALL_GRAPH, compiled, inferences=2).ok


def test_verify_is_still_a_package():
    assert ethosu_mlir.verify.Report is ethosu_mlir.Report


@pytest.mark.parametrize("options", [{}, {"output_format": "raw"}, {"ignore_ops": "MAX_POOL_2D"}])
def test_run(model, options):
    assert_runs_as_original(model, ethosu_mlir.compile(model, **options))


def test_run_what_vela_compiled(model):
    assert_runs_as_original(model, compile_with_vela(model))


def test_state_lasts_between_runs():
    model = graphs.accumulator()
    assert_runs_as_original(model, ethosu_mlir.compile(model))


def test_edges_are_described(model):
    loaded = ethosu_mlir.Model(ethosu_mlir.compile(model))
    [entry] = reference(model, 4).entries
    assert (loaded.inputs, loaded.outputs) == (entry.inputs, entry.outputs)


@pytest.mark.parametrize(
    ("inputs", "cause"),
    [
        ([], "has 1 inputs, but got 0"),
        ([np.zeros((2, 4, 4), np.int8)], r"has shape \[2, 4, 4\]"),
        ([np.zeros((4, 4, 2), np.float32)], "has type float32"),
        ([np.full((4, 4, 2), 128)], "outside that type"),
    ],
)
def test_bad_arrays(inputs, cause):
    with pytest.raises(InputError, match=cause):
        ethosu_mlir.run(ethosu_mlir.compile(SMALL_GRAPH), *inputs)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: ethosu_mlir.compile(b"nonsense"), "^'model': not a TFLite model, a TOSA file or"),
        (lambda: ethosu_mlir.compile("absent.tflite"), "absent.tflite.*No such file"),
        (lambda: ethosu_mlir.compile(SMALL_GRAPH, colour="red"), "--colour"),
        (lambda: ethosu_mlir.compile(SMALL_GRAPH, "--help"), "takes no -o"),
        (lambda: ethosu_mlir.run(b"\0\0\0\0TFL3"), "^the compiled model: .*corrupt"),
    ],
)
def test_bad_input(call, cause):
    with pytest.raises(InputError, match=cause) as caught:
        call()
    assert "\n" not in str(caught.value)


@pytest.fixture
def backend(monkeypatch):
    """ExecuTorch's module, as it is without Vela. test_examples.py runs the real one."""
    module = ModuleType("executorch.backends.arm.arm_vela")
    module.has_vela = False
    monkeypatch.setitem(sys.modules, module.__name__, module)
    return module


def call_as_executorch(backend, folder, target, system="Ethos_U55_High_End_Embedded"):
    source = folder / "out.tosa"
    source.write_bytes(SMALL_GRAPH.read_bytes())
    flags = f"""--accelerator-config={target} --config=Arm/vela.ini --output-format=raw
        --debug-force-regor --system-config={system} --memory-mode=Shared_Sram"""
    backend.vela.main([*flags.split(), f"--output-dir={folder}/output", str(source)])
    return folder / "output/out_vela.npz"


def test_executorch_compiles_with_us(backend, tmp_path):
    ethosu_mlir.executorch.install()
    assert backend.has_vela
    assert ethosu_mlir.verify(SMALL_GRAPH, call_as_executorch(backend, tmp_path, "ethos-u55-64")).ok
    compiled = call_as_executorch(backend, tmp_path, "ethos-u85-256", "Ethos_U85_SYS_DRAM_Mid")
    assert ethosu_mlir.verify(SMALL_GRAPH, compiled).ok
    with pytest.raises(InputError, match="ethos-u85-64"):
        call_as_executorch(backend, tmp_path, "ethos-u85-64")


def test_unknown_executorch_is_refused(backend):
    del backend.has_vela
    with pytest.raises(InputError, match="unknown way"):
        ethosu_mlir.executorch.install()
