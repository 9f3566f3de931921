"""--stream-input, --stream-output and --separate-state."""

import json
import re
import subprocess

import numpy as np
import pytest

import ethosu_mlir
from ethosu_mlir.errors import InputError
from ethosu_mlir.verify.tflite.flatbuffer import pack, unpack
from support import board
from support.environment import BUILD, ROOT, STUBS, run_tool, shared_model
from support.harness import assert_exact, reference
from support.tflite.builder import Graph
from support.tflite.cases import Cases
from support.tflite.graphs import accumulator, host_accumulator
from support.tflite.layers import lstm
from support.tflite.schema import make_buffer
from support.tflite.surgery import read

BOTH = "--stream-input", "--stream-output"
ROWS, ROW_BYTES = 61, 48 * 3


def image_filter():
    """Its table must be loaded again in each step, and its last band is short."""
    g = Graph()
    x = g.op("TANH", [g.conv2d(g.input([1, ROWS, 48, 3]), 16, 3)])
    return g.build(g.conv2d(g.op("ADD", [x, g.depthwise(x)]), 3, 3))


def recurrent():
    g = Cases(np.random.default_rng(0))
    return g.build(lstm(g, g.input([1, 3, 8]), 12))


@pytest.mark.parametrize("npu", ["ethos-u55-32", "ethos-u65-512", "ethos-u85-256"])
@pytest.mark.parametrize("flags", [BOTH[:1], BOTH[1:], BOTH, (*BOTH, "--band-rows=7")], ids=str)
def test_strips_are_exact(npu, flags):
    model = image_filter()
    compiled = bytes(ethosu_mlir.compile(model, *flags, accelerator_config=npu))
    assert_exact(model, compiled, inferences=2)
    inference = reference(model, 2).inferences[0]
    assert np.array_equal(ethosu_mlir.run(compiled, *inference.stimulus.arrays), inference.outputs)


def test_the_whole_image_never_exists(tmp_path):
    flags = (*BOTH, "--band-rows=2", "--optimise=Smallest", "--report", f"{tmp_path}/page.html")
    compiled = ethosu_mlir.compile(image_filter(), *flags)
    assert compiled.report["memory"]["arena_bytes"] < ROWS * ROW_BYTES
    for edge in compiled.report["inputs"] + compiled.report["outputs"]:
        assert (edge["band_rows"], edge["bands"]) == (2, 31)
    assert "in 31 bands of 2 rows" in compiled.summary
    assert sum(op["cycles"] for op in compiled.report["operators"]) == pytest.approx(
        compiled.report["estimate"]["cycles"], rel=0.02
    )
    (tmp_path / "model.tflite").write_bytes(compiled)
    assert b"in 31 bands of 2 rows" in run_tool("ethosu-run", "--info", tmp_path / "model.tflite")


def test_even_the_fastest_plan_holds_only_part_of_the_input():
    compiled = ethosu_mlir.compile(image_filter(), "--stream-input", "--arena-cache-size=1M")
    copy = compiled.report["buffers"][compiled.report["cascades"][0][0]["output"]]
    assert copy["rows"] < copy["height"] == ROWS


@pytest.mark.parametrize(
    ("make", "flags", "words"),
    [
        (
            lambda g: g.fully_connected(g.op("RESHAPE", [g.input([1, 32, 16, 4]), [1, 2048]]), 300),
            BOTH[:1],
            "needs its whole input at once; that is for FULLY_CONNECTED",
        ),
        (lambda g: g.fully_connected(g.input([1, 64]), 8), BOTH[:1], "only one row"),
        (lambda g: g.conv2d(g.input([1, 4, 4, 4]), 8), (*BOTH, "--band-rows=4"), "holds all of it"),
        (
            lambda g: g.conv2d(g.input([1, 32, 32, 4]), 8),
            (*BOTH, "--ignore-ops=CONV_2D"),
            "CONV_2D stays on the CPU",
        ),
        (lambda g: g.conv2d(g.input([1, 32, 32, 4]), 8), (*BOTH, "--output-format=raw"), "write C"),
        (lambda g: g.conv2d(g.input([1, 32, 32, 4]), 8), (*BOTH, "--separate-io-regions"), "drop"),
        (lambda g: g.conv2d(g.input([1, 32, 32, 4]), 8), ["--band-rows=2"], "needs --stream-input"),
    ],
)
def test_refusals_name_their_cause(make, flags, words):
    g = Graph()
    with pytest.raises(InputError, match=words):
        ethosu_mlir.compile(g.build(make(g)), *flags)


def edit_strips(compiled, edit):
    raw = unpack(compiled)
    index = next(entry.buffer for entry in raw.metadata if entry.name == b"ethosu.strips")
    strips = json.loads(bytes(raw.buffers[index].data))
    edit(strips[0])
    raw.buffers[index] = make_buffer(np.frombuffer(json.dumps(strips).encode(), np.uint8))
    return pack(raw)


def test_a_band_that_comes_in_the_wrong_step_is_found():
    model = image_filter()
    compiled = bytes(ethosu_mlir.compile(model, "--stream-input", "--band-rows=8"))
    swapped = edit_strips(compiled, lambda strips: strips["steps"].reverse())
    assert reference(model, 2).verify(swapped).failure
    with pytest.raises(InputError, match="strips are damaged"):
        ethosu_mlir.Model(swapped)


@pytest.mark.parametrize(
    "flags",
    [
        ("--accelerator-config=ethos-u55-128", "--resident-size=8K", "--separate-state"),
        ("--accelerator-config=ethos-u65-256",),
    ],
    ids=["u55", "u65"],
)
def test_strips_in_arms_firmware(flags, tmp_path):
    model = image_filter()
    board.assert_exact(model, board.write_sources(tmp_path, model, *BOTH, "--band-rows=9", *flags))


def test_mobilenet_runs_in_64_kib(tmp_path):
    model = shared_model("mobilenet_v2")
    flags = "--accelerator-config=ethos-u55-128", "--stream-input", "--arena-cache-size=64K"
    source = board.write_sources(tmp_path, model, *flags)
    size = re.search(r"NET_ARENA_BYTES (\d+)", (tmp_path / "net.h").read_text())[1]
    assert int(size) <= 64 * 1024
    assert not reference(read(model), 1).verify(source, firmware=True).failure


@pytest.mark.parametrize("npu", ["ethos-u55-128", "ethos-u65-256", "ethos-u85-256"])
@pytest.mark.parametrize("make", [accumulator, recurrent])
def test_separate_state_is_exact(make, npu):
    model = make()
    compiled = ethosu_mlir.compile(model, "--separate-state", accelerator_config=npu)
    assert compiled.report["memory"]["separate_state_bytes"] > 0
    assert_exact(model, bytes(compiled))


def test_separate_state_in_arms_firmware(tmp_path):
    model, flags = recurrent(), ("--accelerator-config=ethos-u55-128", "--separate-state")
    board.assert_exact(model, board.write_sources(tmp_path, model, *flags))


def test_state_of_the_interpreter_cannot_be_separate():
    with pytest.raises(InputError, match="--separate-state needs a model that is one graph"):
        ethosu_mlir.compile(host_accumulator(), "--separate-state")


BY_TURNS = """
#include "first.h"
#include "second.h"
#include <stdio.h>

enum { SCRATCH = FIRST_SCRATCH_BYTES > SECOND_SCRATCH_BYTES ? FIRST_SCRATCH_BYTES
                                                            : SECOND_SCRATCH_BYTES };
_Alignas(32) static uint8_t scratch[SCRATCH];
_Alignas(32) static uint8_t firstState[FIRST_STATE_BYTES];
_Alignas(32) static uint8_t secondState[SECOND_STATE_BYTES];

int main(void) {
  first_reset(firstState);
  second_reset(secondState);
  while (fread(scratch + FIRST_INPUT0_OFFSET, FIRST_INPUT0_BYTES, 1, stdin)) {
    if (first_invoke(NULL, scratch, firstState))
      return 1;
    fwrite(scratch + FIRST_OUTPUT0_OFFSET, FIRST_OUTPUT0_BYTES, 1, stdout);
    if (!fread(scratch + SECOND_INPUT0_OFFSET, SECOND_INPUT0_BYTES, 1, stdin) ||
        second_invoke(NULL, scratch, secondState))
      return 1;
    fwrite(scratch + SECOND_OUTPUT0_OFFSET, SECOND_OUTPUT0_BYTES, 1, stdout);
  }
  return 0;
}
"""


def test_two_models_with_state_take_turns_in_one_arena(tmp_path):
    models = {"first": accumulator(), "second": recurrent()}
    for name, model in models.items():
        (tmp_path / "model.tflite").write_bytes(model)
        flags = "--separate-state", "--resident-size=1K", "-o", tmp_path / f"{name}.c"
        run_tool("ethosu-compile", tmp_path / "model.tflite", *flags)
    (tmp_path / "main.c").write_text(BY_TURNS)
    sources = [*tmp_path.glob("*.c"), STUBS / "driver.c", BUILD / "lib/libEthosUSimulatorC.so"]
    options = [f"-I{ROOT}/include", f"-I{STUBS}", f"-Wl,-rpath,{BUILD}/lib"]
    subprocess.run(["clang-22", *options, *sources, "-o", tmp_path / "turns"], check=True)

    runs = (reference(model, 6).inferences for model in models.values())
    turns = [inference for pair in zip(*runs, strict=False) for inference in pair]
    given = b"".join(inference.stimulus.arrays[0].tobytes() for inference in turns)
    taken = subprocess.check_output([tmp_path / "turns"], input=given)
    assert taken == b"".join(inference.outputs[0].tobytes() for inference in turns)
