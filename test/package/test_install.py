"""`cmake --install` gives a package on which examples/embed builds."""

import subprocess

import numpy as np
import pytest

from ethosu_mlir.verify import Reference
from support.environment import BUILD, ROOT, assert_one_line_error

EXAMPLES = ROOT / "examples"


def build(source, folder, prefix):
    """With the system's default compiler and linker, which are not those of our own build."""
    flags = ["-G", "Ninja", f"-DCMAKE_PREFIX_PATH={prefix}"]
    subprocess.check_call(["cmake", "-S", source, "-B", folder, *flags])
    subprocess.check_call(["cmake", "--build", folder])


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    """Moved after the installation, as an SDK is."""
    folder = tmp_path_factory.mktemp("install")
    subprocess.check_call(["cmake", "--install", BUILD, "--prefix", folder / "first"])
    return (folder / "first").rename(folder / "moved")


@pytest.fixture(scope="module")
def embed(prefix, tmp_path_factory):
    folder = tmp_path_factory.mktemp("embed")
    build(EXAMPLES / "embed", folder, prefix)
    return folder


def test_c_compiles_and_simulates(embed):
    model = EXAMPLES / "small_graph.mlir"
    command = [embed / "compile-and-run", model, "--accelerator-config", "ethos-u55-64"]
    printed = subprocess.check_output(command, text=True)
    ramp = np.arange(32).reshape(1, 4, 4, 2)
    [inference] = Reference(model, inputs=[ramp], inferences=0).inferences
    assert "Ethos_U55_64" in printed
    assert f"int8 output: {inference.outputs[0].tobytes().hex(' ')}\n" in printed


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["iree/mixed.mlir"], "stay on the host"),
        (["small_graph.mlir", "--colour"], "--colour"),
        (["small_graph.mlir", "other.tflite"], "is not a flag"),
    ],
)
def test_c_reports_errors(embed, arguments, cause):
    command = [embed / "compile-and-run", *arguments]
    assert_one_line_error(subprocess.run(command, cwd=EXAMPLES, capture_output=True), cause)


def test_cxx_runs_the_pipeline(embed):
    host = subprocess.check_output([embed / "partition", EXAMPLES / "iree/mixed.mlir"], text=True)
    assert host.count("call @ethosu.") == 2
    assert "linalg.generic" in host
    assert "tosa.conv2d" not in host


def test_c_component_needs_no_mlir(prefix, tmp_path):
    (tmp_path / "CMakeLists.txt").write_text(f"""
        cmake_minimum_required(VERSION 3.25)
        project(firmware C)
        set(CMAKE_DISABLE_FIND_PACKAGE_MLIR ON)
        find_package(EthosU REQUIRED COMPONENTS C)
        add_executable(app {EXAMPLES}/embed/compile-and-run.c)
        target_link_libraries(app EthosU::CompilerC)
        add_custom_target(model ALL EthosU::ethosu-compile {EXAMPLES}/small_graph.mlir -o x.tflite)
    """)
    build(tmp_path, tmp_path / "build", prefix)
    assert (tmp_path / "build/x.tflite").read_bytes()[4:8] == b"TFL3"


RELEASES_WITH_CLIENTS = sorted(path.parent for path in ROOT.glob("test/frozen/*/client.c"))


@pytest.mark.parametrize("release", RELEASES_WITH_CLIENTS, ids=lambda path: path.name)
def test_clients_of_each_release(release, prefix, tmp_path):
    build(release, tmp_path, prefix)
    subprocess.check_call([tmp_path / "client-c"])
    subprocess.check_call([tmp_path / "client-cxx", release / "model.tflite"])


def test_plugin_loads(prefix):
    [plugin] = prefix.glob("lib*/libEthosUPlugin.so")
    command = ["mlir-opt-22", f"--load-dialect-plugin={plugin}", "--show-dialects"]
    assert "ethosu" in subprocess.check_output(command, text=True)
