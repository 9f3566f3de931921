"""--output-format c: the sources cross-compile, and run on the host with a simulated driver."""

import ctypes
import re
import shutil
import subprocess
import sys

import numpy as np
import pytest

from support.board import assert_exact, write_sources
from support.environment import (
    BUILD,
    ROOT,
    STUBS,
    assert_one_line_error,
    run_tool,
    shared_model,
    try_tool,
)
from support.harness import compile_model, reference
from support.tflite.builder import Graph, window
from support.tflite.graphs import accumulator, dense_layers, host_accumulator, loop, two_towers
from support.tflite.micro import ALL_ON_CPU
from support.tflite.operator_samples import DETECTION, detection_options
from support.tflite.surgery import read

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


def assert_runs_exactly(model, folder, *flags, defines=()):
    macros = generate(model, folder, *flags)
    sources = [folder / "net_vela.c", STUBS / "driver.c", BUILD / "lib" / "libEthosUSimulatorC.so"]
    options = ["-shared", "-fPIC", f"-I{ROOT}/include", f"-I{STUBS}", f"-Wl,-rpath,{BUILD}/lib"]
    subprocess.run(["clang-22", *options, *defines, *sources, "-o", folder / "net.so"], check=True)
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
    # An unused region 2 must be empty, or the driver may find its fast memory too small.
    passed = (ctypes.c_size_t * 8).in_dll(library, "lastSizes")
    if resident := macros.get("RESIDENT_BYTES"):
        sizes |= {1: sizes[1] - resident, 3: resident}
    assert {n: passed[n] for n in sizes} == {n: size or 0 for n, size in sizes.items()}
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


@pytest.mark.parametrize("defines", [[], ["-DNET_RESIDENT_ATTRIBUTE="]], ids=["arena", "section"])
def test_entry_point_with_resident_weights(defines, tmp_path):
    flags = ("--accelerator-config=ethos-u55-128", "--resident-size=20K")
    macros, _ = assert_runs_exactly(dense_layers(), tmp_path, *flags, defines=defines)
    assert 0 < macros["RESIDENT_BYTES"] <= 20 << 10
    assert "AddCallOnce" in (tmp_path / "net_vela.h").read_text()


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
    assert int(power) >= 5


def test_warns_of_a_missing_kernel(tmp_path):
    g = Graph()
    (tmp_path / "net.tflite").write_bytes(g.build(g.op("SIGN", [g.input([4], "float32")])))
    result = try_tool("ethosu-compile", tmp_path / "net.tflite", "-o", tmp_path / "9 lives.c")
    assert result.returncode == 0
    assert b"warning: TFLite Micro has no kernel for SIGN" in result.stderr
    assert "model_9_lives_add_operators" in (tmp_path / "9 lives.h").read_text()


def test_keeps_a_hand_written_header(tmp_path):
    model, header = tmp_path / "net.tflite", tmp_path / "net.h"
    model.write_bytes(two_towers())
    text = "// Wraps what is Generated by ethosu-compile.\nint mine(void);\n"
    header.write_text(text)
    flags = ("-o", tmp_path / "net.c", "--report", tmp_path / "net.html")
    assert_one_line_error(try_tool("ethosu-compile", model, *flags), header, "did not write")
    assert header.read_text() == text
    assert set(tmp_path.iterdir()) == {model, header}


@pytest.mark.parametrize("start", ["", "\ufeff"])
def test_replaces_its_own_header(start, tmp_path):
    generate(two_towers(), tmp_path)
    header = tmp_path / "net_vela.h"
    header.write_text(start + header.read_text(), newline="\r\n")
    assert "FAST_BYTES" not in generate(two_towers(), tmp_path, "--accelerator-config=ethos-u55-32")


@pytest.mark.parametrize(
    ("model", "count"),
    [(accumulator, 0), (host_accumulator, 1), (lambda: accumulator(variable="other"), 2)],
)
def test_counts_resource_variables(model, count, tmp_path):
    assert generate(model(), tmp_path)["NUM_RESOURCE_VARIABLES"] == count


ALLOCATE = """
import sys
from tflite_micro.python.tflite_micro import runtime
runtime.Interpreter.from_file(sys.argv[1], arena_size=int(sys.argv[2]))
"""


def detector():
    g = Graph()
    inputs = [g.input(shape, "float32") for shape in ([1, 900, 4], [1, 900, 3], [900, 4])]
    outputs = [g.tensor(shape, "float32") for shape in ([1, 50, 4], [1, 50], [1, 50], [1])]
    g.emit(DETECTION, inputs, outputs, **detection_options(max_detections=50))
    return g.build(*outputs)


def products():
    """Each keeps a transposed copy of its weights."""
    g = Graph()
    x = g.input([1, 2, 96], "int8")
    for _ in range(8):
        x = g.op("BATCH_MATMUL", [x, g.random_constant([1, 96, 96], zero_point=0)])
    return g.build(x)


BUILT = {"loop": loop, "detector": detector, "products": products, "accumulator": accumulator}


@pytest.mark.parametrize("name", [*BUILT, "kws", "person_detect", "mnist_lstm"])
def test_recommended_arena_is_enough_for_micro(name, tmp_path):
    """The packaged interpreter lacks the NPU's kernel, so every operator is left to the CPU."""
    model = BUILT[name]() if name in BUILT else shared_model(name)
    macros = generate(model, tmp_path, *ALL_ON_CPU)
    (tmp_path / "cpu.tflite").write_bytes(compile_model(model, "ethos-u55-256", *ALL_ON_CPU))

    def fits(size):
        command = [sys.executable, "-c", ALLOCATE, tmp_path / "cpu.tflite", str(size)]
        return subprocess.run(command, capture_output=True, check=False).returncode == 0

    assert fits(macros["RECOMMENDED_ARENA_BYTES"])
    assert not fits(macros["ARENA_BYTES"])


def upsample(g):
    x = g.input([1, 3, 4, 4])
    weights = g.random_constant([64, 3, 3, 4], zero_point=0)
    return g.op("TRANSPOSE_CONV", [[1, 3, 4, 64], weights, x], **window())


# In each, the temporary of CMSIS-NN's kernel is most of the arena.
LAYERS = {
    "depthwise": lambda g: g.depthwise(g.input([1, 8, 8, 4]), kernel=7),
    "depthwise_int16": lambda g: g.depthwise(g.input([1, 2, 2, 48], "int16"), kernel=7),
    "convolution_int16": lambda g: g.conv2d(g.input([1, 2, 2, 48], "int16"), 2, kernel=7),
    "transposed_convolution": upsample,
}


@pytest.mark.parametrize("name", LAYERS)
def test_recommended_arena_is_enough_for_cmsis_nn(name, tmp_path):
    g = Graph()
    model = g.build(LAYERS[name](g))
    assert_exact(model, write_sources(tmp_path, model, *ALL_ON_CPU))
