"""--self-test: what its programs use, and its verdicts in Arm's firmware."""

import contextlib
import functools
import re
import subprocess

import pytest

from ethosu_mlir.verify.board import npu as device
from ethosu_mlir.verify.board.runner import Board
from support import board
from support.environment import (
    CONFIGS,
    ROOT,
    STUBS,
    U85_CONFIGS,
    assert_one_line_error,
    run_tool,
    try_tool,
)
from support.harness import disassemble
from support.settings import find_extensions

# The linker has dropped these from Arm's images, which do not call them.
ABSENT = """
#include <pmu_ethosu.h>
#define EVENT(name) void name(struct ethosu_driver *d, enum ethosu_pmu_event_type e) {}
EVENT(ETHOSU_PMU_PMCCNTR_CFG_Set_Start_Event)
EVENT(ETHOSU_PMU_PMCCNTR_CFG_Set_Stop_Event)
void ETHOSU_PMU_Disable(struct ethosu_driver *d) {}
"""
KINDS = {"conv", "depthwise", "max_pool", "average_pool", "reduce_sum", "add", "sub", "mul"}
KINDS |= {"min", "max", "shl", "shr", "clz", "abs", "leaky_relu", "dma"}
U85_KINDS = {"matmul", "sum_pool", "argmax_x", "bilinear", "nearest", "div", "xor", "gt", "gather"}


@functools.cache
def write(npu, *flags):
    return run_tool(
        "ethosu-compile", "--self-test", "--accelerator-config", npu, "-o", "-", *flags
    ).decode()


def read_arrays(source, role):
    """By the name of each test, its array of that role."""
    names = re.findall(r'^    \{"(\w+)",', source, re.MULTILINE)
    arrays = re.findall(rf"uint8_t {role}\d+\[\] CONSTANT = \{{(.*?)\}}", source, re.DOTALL)
    data = (bytes.fromhex(re.sub("0x|,", "", text)) for text in arrays)
    return dict(zip(names, data, strict=True))


def read_documented(npu):
    """By name, the patterns of each extension that the NPU has."""
    heading = "### Ethos-U85" if "u85" in npu else "### Ethos-U55 and U65"
    page = (ROOT / "docs/internals/extensions.md").read_text()
    table = page.partition(heading)[2].partition("\n##")[0]
    rows = re.findall(r"^\| ([a-z_]+) \|.*\|(.*)\|$", table, re.MULTILINE)
    return {
        f"extension_{name}": [
            " ".join(
                f"({word.replace('*', '[^ ]+').replace('/', '|')})" for word in pattern.split()
            )
            for pattern in re.findall("`(.*?)`", cell)
        ]
        for name, cell in rows
        if name != "dma_waits" or "u55" not in npu
    }


@pytest.mark.parametrize("npu", CONFIGS + U85_CONFIGS)
def test_it_has_each_kind_of_operation_and_each_extension(npu):
    payloads, documented = read_arrays(write(npu), "payload"), read_documented(npu)
    assert {name for name in payloads if name.startswith("extension")} == documented.keys()
    kinds = set()
    for name, payload in payloads.items():
        used = find_extensions(payload, npu)
        kinds.update(re.findall(r"^ *\d+  (\w+)", disassemble(payload), re.MULTILINE))
        if name not in documented:
            assert not used, name
        elif patterns := documented[name]:
            assert any(re.fullmatch(own, setting) for own in patterns for setting in used), name
        else:
            assert re.search(
                r"kernel_wait +0\n(.*dma_wait.*\n)?.* conv .*weights=r1", disassemble(payload)
            ), name
    assert kinds >= KINDS | (U85_KINDS if "u85" in npu else set())
    for name, output in read_arrays(write(npu), "output").items():
        assert len(set(output)) >= (2 if "comparisons" in name else 12), name


def test_without_extensions_it_tests_none():
    names = read_arrays(write("ethos-u85-256", "--no-extensions"), "payload")
    assert "convolution" in names
    assert not [name for name in names if name.startswith("extension")]


@pytest.mark.parametrize("language", ["c", "c++"])
def test_it_builds_without_warnings(language):
    flags = ["-Wall", "-Wextra", "-Wpedantic", "-Werror", f"-I{STUBS}", "-fsyntax-only"]
    command = ["clang-22", *flags, "-x", language, "-"]
    subprocess.run(command, input=write("ethos-u55-128").encode(), check=True)


def run_in_firmware(npu, folder):
    """Returns the function's result, and the rest of each test's line."""
    source = write(npu)
    (folder / "self_test.c").write_text(source)
    (folder / "absent.c").write_text(ABSENT)
    payloads = list(read_arrays(source, "payload").values())
    with contextlib.closing(Board("tflm", device.choose_device(payloads), 300)) as own:
        symbols = board.load_sources(own, *folder.glob("*.c"))
        driver = own.call(own.machine.image.address("ethosu_reserve_driver"))
        failed = own.call(symbols["ethosu_self_test"].start, driver)
        return failed, dict(re.findall(r"^(\w+) +((?:ok|FAILED).*?)\r?$", own.log, re.MULTILINE))


@pytest.mark.parametrize("npu", ["ethos-u55-64", "ethos-u65-512", "ethos-u85-256"])
def test_it_passes_in_arms_firmware(npu, tmp_path):
    failed, lines = run_in_firmware(npu, tmp_path)
    assert failed == 0
    assert list(lines) == list(read_arrays(write(npu), "payload"))
    for line in lines.values():
        assert re.fullmatch(r"ok +\d+ cycles, estimated [1-9]\d+", line)


@pytest.mark.parametrize(
    ("npu", "name", "right", "wrong"),
    [
        ("ethos-u55-128", "unequal_factors", r"<factors (\d+), \d+>", r"<factors \1, \1>"),
        ("ethos-u85-256", "comparisons", r"(u85.kernel greater .*ofm .*zero_point =) 1", r"\1 0"),
    ],
)
def test_it_fails_on_an_npu_that_gets_an_extension_wrong(
    npu, name, right, wrong, tmp_path, monkeypatch
):
    run_rightly = device.Npu._run

    def run_wrongly(self, stream, bases):
        flags = "--import-command-stream", "--accelerator-config", npu
        text = run_tool("ethosu-translate", *flags, stdin=stream).decode()
        spoilt = re.sub(right, wrong, text).encode()
        run_rightly(
            self, run_tool("ethosu-translate", "--emit-command-stream", stdin=spoilt), bases
        )

    monkeypatch.setattr(device.Npu, "_run", run_wrongly)
    failed, lines = run_in_firmware(npu, tmp_path)
    assert failed == 1
    assert re.match(r"FAILED: \d+ of \d+ bytes differ", lines[f"extension_{name}"])


@pytest.mark.parametrize("flags", [["-o", "-"], ["--board=himax-we2"], ["x.tflite", "-o=-"]])
def test_it_needs_an_npu_and_a_file(flags):
    assert_one_line_error(try_tool("ethosu-compile", "--self-test", *flags), "--self-test takes")
