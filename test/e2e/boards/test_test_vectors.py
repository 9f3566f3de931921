"""--test-vector, and ethosu-run on arrays and CPU operators."""

import re
import subprocess

import numpy as np
import pytest

from support.board import write_sources
from support.environment import BUILD, ROOT, STUBS, assert_one_line_error, run_tool, try_tool
from support.harness import compile_model, reference
from support.tflite.builder import Graph
from support.tflite.graphs import accumulator, two_towers

STRICT = ["-Wall", "-Wextra", "-Wpedantic", "-Werror", f"-I{STUBS}"]
# It checks twice, since a check must not depend on the state that it finds.
MAIN = """
#include "net.h"
#include <stdio.h>
_Alignas(64) static uint8_t buffers[5][1 << 16];
int main(void) {{
  int first = net_check(NULL, {0});
  printf("%d %d", first, net_check(NULL, {0}));
  return 0;
}}
"""
# Stands in for TFLite Micro's interpreter, and gives the output that is read from a file.
INTERPRETER = """
#include "net.h"
#include <cstdio>
struct Tensor { struct { uint8_t uint8[4096]; } data; };
struct Interpreter {
  Tensor in, out;
  Tensor *input(int) { return &in; }
  Tensor *output(int) { return &out; }
  int Invoke() {
    fwrite(in.data.uint8, NET_INPUT0_BYTES, 1, stderr);
    return !fread(out.data.uint8, NET_OUTPUT0_BYTES, 1, stdin);
  }
};
int main() {
  Interpreter interpreter;
  printf("%d", net_check_interpreter(interpreter));
}
"""


def image_filter():
    g = Graph()
    return g.build(g.conv2d(g.conv2d(g.input([1, 21, 16, 3]), 8, 3), 3, 3))


def with_float_edges():
    g = Graph()
    x = g.op("QUANTIZE", [g.input([1, 4, 4, 3], "float32")], dtype="int8", scale=2**-7)
    return g.build(g.op("DEQUANTIZE", [g.conv2d(x, 4)], dtype="float32"))


def run_check(folder):
    count = re.search(r"int net_check\(.*\)", (folder / "net.h").read_text())[0].count("uint8_t")
    (folder / "main.c").write_text(MAIN.format(", ".join(f"buffers[{i}]" for i in range(count))))
    subprocess.run(["clang-22", *STRICT, "-c", "net.c"], cwd=folder, check=True)
    sources = ["net.o", "main.c", STUBS / "driver.c", BUILD / "lib/libEthosUSimulatorC.so"]
    options = [f"-I{ROOT}/include", f"-I{STUBS}", f"-Wl,-rpath,{BUILD}/lib"]
    subprocess.run(["clang-22", *options, *sources, "-o", "check"], cwd=folder, check=True)
    return subprocess.check_output([folder / "check"], text=True)


def read_array(source, name):
    text = re.search(rf"net_test_{name}\[\][^{{]*\{{(.*?)\}}", source.read_text(), re.DOTALL)[1]
    return bytes.fromhex(re.sub("0x|,", "", text))


@pytest.mark.parametrize(
    ("make", "flags"),
    [
        (two_towers, []),
        (two_towers, ["--separate-io-regions", "--board=nxp-imx93"]),
        (accumulator, ["--resident-size=1K"]),
        (accumulator, ["--separate-state"]),
        (image_filter, ["--stream-input", "--stream-output", "--band-rows=4"]),
    ],
)
def test_the_check_passes_and_counts_wrong_bytes(make, flags, tmp_path):
    source = write_sources(tmp_path, make(), "--test-vector", *flags)
    assert run_check(tmp_path) == "0 0"
    last = r"(net_test_output0\[\][^}]*)0x(..),\n\}"
    source.write_text(re.sub(last, r"\1(0x\2 ^ 1),}", source.read_text()))
    assert run_check(tmp_path) == "1 1"


@pytest.mark.parametrize("make", [image_filter, with_float_edges])
@pytest.mark.parametrize("suffix", ["npy", "bin"])
def test_the_vector_has_the_references_outputs(make, suffix, tmp_path):
    inference = reference(make(), 1).inferences[0]
    [array], path = inference.stimulus.arrays, tmp_path / f"x.{suffix}"
    np.save(path, array) if suffix == "npy" else array.tofile(path)
    source = write_sources(tmp_path, make(), "--test-input", path)
    assert read_array(source, "input0") == array.tobytes()
    assert read_array(source, "output0") == inference.outputs[0].tobytes()


def test_a_model_with_cpu_operators_is_checked_on_the_interpreter(tmp_path):
    source = write_sources(tmp_path, with_float_edges(), "--test-vector")
    given, right = read_array(source, "input0"), read_array(source, "output0")
    assert np.abs(np.frombuffer(given, np.float32)).max() <= 1
    (tmp_path / "main.cpp").write_text(INTERPRETER)
    subprocess.run(["clang-22", *STRICT, "-c", "net.c"], cwd=tmp_path, check=True)
    subprocess.run(["clang++-22", *STRICT, "net.o", "main.cpp"], cwd=tmp_path, check=True)
    for output, verdict in ((right, b"0"), (bytes([right[0] ^ 1]) + right[1:], b"1"), (b"", b"-1")):
        result = subprocess.run([tmp_path / "a.out"], input=output, capture_output=True, check=True)
        assert (result.stdout, result.stderr) == (verdict, given)


def test_a_bad_vector_writes_nothing(tmp_path):
    (tmp_path / "net.tflite").write_bytes(image_filter())
    np.save(tmp_path / "x.npy", np.zeros(5, np.int8))
    for flags, words in (
        (["--test-input", tmp_path / "x.npy", "-o", tmp_path / "net.c"], "x.npy: input 0 is int8"),
        (["--test-vector", "-o", tmp_path / "out.tflite"], "part of the C output"),
    ):
        assert_one_line_error(try_tool("ethosu-compile", tmp_path / "net.tflite", *flags), words)
    assert {path.name for path in tmp_path.iterdir()} == {"net.tflite", "x.npy"}


@pytest.mark.parametrize("make", [image_filter, with_float_edges])
def test_run_takes_and_gives_arrays(make, tmp_path):
    inference = reference(make(), 1).inferences[0]
    (tmp_path / "npu.tflite").write_bytes(compile_model(make()))
    np.save(tmp_path / "x.npy", inference.stimulus.arrays[0])
    for name in ("y.npy", "y.bin"):
        files = "--input", tmp_path / "x.npy", "--output", tmp_path / name
        run_tool("ethosu-run", tmp_path / "npu.tflite", *files)
    np.testing.assert_array_equal(np.load(tmp_path / "y.npy"), inference.outputs[0], strict=True)
    assert (tmp_path / "y.bin").read_bytes() == inference.outputs[0].tobytes()
