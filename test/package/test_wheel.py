"""The wheel works in a new environment outside the checkout, and examples/iree runs on it."""

import os
import re
import shutil
import subprocess
import sys
import venv

import pytest

from ethosu_mlir.verify.tosa import mlir
from support.environment import ROOT, assert_one_line_error
from support.tflite.builder import Graph
from support.tosa import builder as tosa_builder

IREE = ROOT / "examples/iree"
SCRIPT = """
import numpy as np, ethosu_mlir
compiled = ethosu_mlir.compile("model.tflite", accelerator_config="ethos-u55-128")
print(ethosu_mlir.run(compiled, np.ones((1, 8, 8, 4), np.int8))[0].shape)
"""


class Environment:
    """A venv that is not active, whose programs find nothing on the PATH."""

    def __init__(self, folder):
        self.folder = folder
        venv.create(folder)
        g = Graph()
        (folder / "model.tflite").write_bytes(g.build(g.conv2d(g.input([1, 8, 8, 4]), 6, kernel=3)))

    def install(self, *arguments):
        pip("--python", self.folder / "bin/python", "install", "--no-compile", *arguments)

    def run(self, program, *arguments):
        command = [self.folder / "bin" / program, *arguments]
        return subprocess.run(command, cwd=self.folder, env={"PATH": ""}, capture_output=True)

    def output(self, program, *arguments):
        result = self.run(program, *arguments)
        assert result.returncode == 0, (result.stdout + result.stderr).decode()
        return result.stdout.decode()


def pip(*arguments):
    environment = os.environ | {"PIP_CONSTRAINT": str(ROOT / "requirements.txt")}
    subprocess.check_call([sys.executable, "-m", "pip", "-q", *arguments], env=environment)


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dist")
    subprocess.check_call([ROOT / "scripts/wheel.sh", folder])
    [path] = folder.iterdir()
    return path


@pytest.fixture(scope="module")
def bare(wheel, tmp_path_factory):
    environment = Environment(tmp_path_factory.mktemp("bare"))
    environment.install(wheel)
    return environment


@pytest.fixture(scope="module")
def full(wheel, tmp_path_factory):
    environment = Environment(tmp_path_factory.mktemp("full"))
    environment.install(f"{wheel}[verify]", "-r", IREE / "requirements.txt")
    environment.install("--no-deps", "tosa-tools")
    return environment


def test_compiles_and_runs_without_extras(bare):
    assert bare.output("python", "-c", SCRIPT) == "(1, 8, 8, 6)\n"


def test_missing_extra_is_named(bare):
    bare.output("ethosu-compile", "model.tflite", "-o", "npu.tflite")
    result = bare.run("ethosu-verify", "model.tflite", "npu.tflite")
    assert_one_line_error(result, "ethosu-mlir[verify]")


def test_needs_only_what_every_linux_has(bare):
    files = [*bare.folder.glob("bin/ethosu-*"), *bare.folder.glob("lib/*/*/ethosu_mlir/*.so")]
    binaries = [file for file in files if file.read_bytes().startswith(b"\x7fELF")]
    assert len(binaries) == 5
    dynamic = subprocess.check_output(["readelf", "-d", *binaries], text=True)
    needed = set(re.findall(r"Shared library: \[lib(.*?)\.so", dynamic))
    assert {"c"} <= needed <= {"c", "m", "gcc_s", "stdc++", "z"}


@pytest.mark.parametrize("model", ["model.tflite", ROOT / "examples/small_graph.mlir"])
def test_compiles_and_verifies(full, model):
    full.output("ethosu-compile", model, "-o", "npu.tflite")
    assert "OK: identical" in full.output("ethosu-verify", model, "npu.tflite")


@pytest.fixture(scope="module")
def vela_wheel(tmp_path_factory):
    # The build leaves files beside its sources.
    source = shutil.copytree(ROOT / "python/vela", tmp_path_factory.mktemp("vela") / "source")
    pip("wheel", "--no-deps", "-w", source / "dist", source)
    [path] = (source / "dist").iterdir()
    return path


VELA_COMMANDS = [["vela"], ["python", "-m", "ethosu.vela"]]


@pytest.mark.parametrize("command", VELA_COMMANDS)
def test_stands_in_for_vela(bare, vela_wheel, command):
    bare.install(vela_wheel)
    assert "NPU time:" in bare.output(*command, "model.tflite", "--output-dir", command[0])
    assert (bare.folder / command[0] / "model_vela.tflite").exists()
    assert_one_line_error(bare.run(*command, "absent.tflite"), "absent.tflite")


@pytest.mark.parametrize("is_vela_last", [False, True])
def test_refuses_to_sit_beside_vela(wheel, vela_wheel, is_vela_last, tmp_path):
    environment = Environment(tmp_path)
    environment.install(wheel)
    for package in [vela_wheel, "ethos-u-vela"][:: 1 if is_vela_last else -1]:
        environment.install("--no-deps", package)
    for command in VELA_COMMANDS:
        assert_one_line_error(environment.run(*command, "model.tflite"), "both installed")


def test_is_marked_as_typed(bare):
    assert list(bare.folder.glob("lib/*/*/ethosu_mlir/py.typed"))


def test_iree(full):
    printed = full.output("python", IREE / "run.py", IREE / "mixed.mlir")
    assert printed == "OK: identical over 20 inferences, with 40 calls to the NPU\n"


def test_iree_with_several_tensors_of_other_types(full):
    g = tosa_builder.Graph()
    x, y = g.input([4, 6], "i16"), g.input([4, 6], "i16")
    a, b = g.cast(x, "i32"), g.cast(y, "i32")
    greater = g.op("greater", a, b, dtype="i1")
    real = g.cast(g.op("add", a, b), "f32")
    g.keep(g.op("select", greater, real, g.op("abs", real), dtype="f32"))
    (full.folder / "types.tosa").write_bytes(mlir.serialize(mlir.to_generic(str(g).encode())))
    printed = full.output("python", IREE / "run.py", "types.tosa")
    assert printed == "OK: identical over 20 inferences, with 20 calls to the NPU\n"
