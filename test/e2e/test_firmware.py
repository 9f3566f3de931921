"""--output-format c: the sources cross-compile, and run on the host with a simulated driver."""

import ctypes
import re
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from ai_edge_litert import schema_py_generated as schema

from builder import Graph
from environment import BUILD, ROOT, run_tool, shared_model, try_tool
from graphs import loop, two_towers
from harness import compile_model, reference
from surgery import read

STUBS = Path(__file__).with_name("firmware")
STRICT = ["-Wall", "-Wextra", "-Wpedantic", "-Werror", f"-I{STUBS}"]
CORTEX_M55 = ["-mcpu=cortex-m55", "-mthumb", "-ffreestanding", "-Os", "-c"]
needs_arm_gcc = pytest.mark.skipif(not shutil.which("arm-none-eabi-gcc"), reason="needs Arm's GCC")


def generate(model, folder, *flags):
    """Writes net_vela.c and net_vela.h, and returns the header's numbers."""
    (folder / "net.tflite").write_bytes(read(model))
    flags = ("--output-format", "c", "--output-dir", folder, *flags)
    run_tool("ethosu-compile", folder / "net.tflite", *flags)
    numbers = re.findall(r"#define NET_(\w+) \(?([-+.\de]+)", (folder / "net_vela.h").read_text())
    return {name: float(text) if "SCALE" in name else int(text) for name, text in numbers}


def allocate(size, alignment):
    """Aligned bytes that hold no zeros."""
    data = np.full(size + alignment, 0xA5, np.uint8)
    return data[-data.ctypes.data % alignment :][:size]


def assert_runs_exactly(model, folder, *flags):
    macros = generate(model, folder, *flags)
    sources = [folder / "net_vela.c", STUBS / "driver.c", BUILD / "lib" / "libEthosUSimulatorC.so"]
    options = ["-shared", "-fPIC", f"-I{ROOT}/include", f"-I{STUBS}", f"-Wl,-rpath,{BUILD}/lib"]
    subprocess.run(["clang-22", *options, *sources, "-o", folder / "net.so"], check=True)
    library = ctypes.CDLL(folder / "net.so")
    sizes = {1: macros.get("REGION1_BYTES", macros["ARENA_BYTES"]), 2: macros.get("FAST_BYTES")}
    sizes |= {region: macros.get(f"REGION{region}_BYTES") for region in (3, 4)}
    regions = {
        n: allocate(size, macros["ARENA_ALIGNMENT"])
        for n, size in sizes.items()
        if size is not None
    }
    pointers = [ctypes.c_void_p(region.ctypes.data) for region in regions.values()]

    def view(edge):
        region = regions[macros.get(f"{edge}_REGION", 1)]
        return region[macros[f"{edge}_OFFSET"] :][: macros[f"{edge}_BYTES"]]

    library.net_reset(pointers[0])
    for inference in reference(read(model), 4).inferences:
        for index, array in enumerate(inference.stimulus.arrays):
            view(f"INPUT{index}")[:] = np.frombuffer(array.tobytes(), np.uint8)
        assert library.net_invoke(None, *pointers) == 0
        for index, array in enumerate(inference.outputs):
            assert view(f"OUTPUT{index}").tobytes() == array.tobytes()
    return macros, library


@pytest.mark.parametrize(
    ("config", "more"),
    [
        ("ethos-u55-128", ()),
        ("ethos-u65-256", ()),
        ("ethos-u65-256", ("--arena-cache-size=0",)),
        ("ethos-u55-32", ("--separate-io-regions", "--cpu-tensor-alignment=64")),
    ],
)
def test_entry_point(config, more, tmp_path):
    model = two_towers(name="*/ #error a name ??/\n\\")
    macros, library = assert_runs_exactly(model, tmp_path, "--accelerator-config", config, *more)
    array = (ctypes.c_uint8 * macros["MODEL_BYTES"]).in_dll(library, "net_model")
    assert bytes(array) == compile_model(model, config, *more)
    assert (macros["INPUT0_SCALE"], macros["INPUT0_ZERO_POINT"]) == (0.25, -3)
    header = (tmp_path / "net_vela.h").read_text()
    assert ("uint8_t *fast" in header) == ("u65" in config)
    ports = dict(re.findall(r"region (\d), [a-z ]+ AXI(\d)", header))
    expected = {"0": "1", "1": "1", "2": "0"} if "u65" in config else {"0": "1", "1": "0"}
    assert ports == expected | ({"3": "0", "4": "0"} if "--separate-io-regions" in more else {})


def test_entry_point_keeps_state(tmp_path):
    assert_runs_exactly(shared_model("mnist_lstm"), tmp_path)


def write_resolver_user(folder, methods):
    """A resolver that has exactly `methods`, and a function that fills it."""
    members = "".join(
        f"  int Add{name}() {{ return added |= {1 << i}, 0; }}\n" for i, name in enumerate(methods)
    )
    (folder / "user.cpp").write_text(
        f'extern "C" {{\n#include "net_vela.h"\n}}\n'
        f"struct Resolver {{\n  int added = 0;\n{members}}};\n"
        f"static_assert(NET_NUM_OPERATORS == {len(methods)});\n"
        "int main() {\n  Resolver resolver;\n"
        f"  return !net_add_operators(resolver) || resolver.added != {2 ** len(methods) - 1};\n}}\n"
    )
    return folder / "user.cpp"


MIXED = ("--ignore-ops", "MAX_POOL_2D,ADD")


def test_resolver_has_exactly_the_operators_left(tmp_path):
    generate(two_towers(), tmp_path, *MIXED)
    assert "net_invoke" not in (tmp_path / "net_vela.h").read_text()
    user = write_resolver_user(tmp_path, ["Add", "EthosU", "MaxPool2D"])
    subprocess.run(["clang++-22", *STRICT, user, "-o", tmp_path / "user"], check=True)
    subprocess.run(tmp_path / "user", check=True)


@needs_arm_gcc
@pytest.mark.parametrize(
    ("flags", "methods"), [((), ["EthosU"]), (MIXED, ["Add", "EthosU", "MaxPool2D"])]
)
def test_cross_compiles(flags, methods, tmp_path):
    macros = generate(two_towers(), tmp_path, *flags)
    section = '-DNET_MODEL_ATTRIBUTE=__attribute__((section("model")))'
    for source, options in (
        (write_resolver_user(tmp_path, methods), ["-std=c++17"]),
        (tmp_path / "net_vela.c", ["-std=c99", section]),
    ):
        command = ["arm-none-eabi-gcc", *STRICT, *CORTEX_M55, *options, source]
        subprocess.run([*command, "-o", tmp_path / "net.o"], check=True)
    table = subprocess.check_output(["arm-none-eabi-objdump", "-h", tmp_path / "net.o"], text=True)
    size, power = re.search(r" model +(\w+) .* 2\*\*(\d+)", table).groups()
    assert int(size, 16) == macros["MODEL_BYTES"]
    assert int(power) >= 4


def test_warns_of_a_missing_kernel(tmp_path):
    g = Graph()
    (tmp_path / "net.tflite").write_bytes(g.build(g.op("SIGN", [g.input([4], "float32")])))
    result = try_tool("ethosu-compile", tmp_path / "net.tflite", "-o", tmp_path / "9 lives.c")
    assert result.returncode == 0
    assert b"warning: TFLite Micro has no kernel for SIGN" in result.stderr
    assert "model_9_lives_add_operators" in (tmp_path / "9 lives.h").read_text()


ALLOCATE = """
import sys
from tflite_micro.python.tflite_micro import runtime
runtime.Interpreter.from_file(sys.argv[1], arena_size=int(sys.argv[2]))
"""


@pytest.mark.parametrize("name", ["loop", "kws", "person_detect", "mnist_lstm"])
def test_recommended_arena_is_enough_for_micro(name, tmp_path):
    """The packaged interpreter lacks the NPU's kernel, so every operator is left to the CPU."""
    model = loop() if name == "loop" else shared_model(name)
    flags = ("--ignore-ops", ",".join(filter(str.isupper, vars(schema.BuiltinOperator))))
    macros = generate(model, tmp_path, *flags)
    (tmp_path / "cpu.tflite").write_bytes(compile_model(model, "ethos-u55-256", *flags))

    def fits(size):
        command = [sys.executable, "-c", ALLOCATE, tmp_path / "cpu.tflite", str(size)]
        return subprocess.run(command, capture_output=True, check=False).returncode == 0

    assert fits(macros["RECOMMENDED_ARENA_BYTES"])
    assert not fits(macros["ARENA_BYTES"])
