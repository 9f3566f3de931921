"""ethosu-verify --firmware: compiled models in Arm's firmware, on QEMU."""

import importlib.metadata
import os
import re
import select
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest

import ethosu_mlir
from ethosu_mlir import FirmwareLimitError, InputError
from support.board import (
    FAST_SCRATCH,
    SCRATCH,
    assert_exact,
    edit_npu_operand,
    flip_payload_bits,
    prepend_to_invoke,
    run,
    write_sources,
)
from support.environment import BUILD, ROOT, assert_one_line_error, run_tool, shared_model, try_tool
from support.harness import compile_model, compile_with_vela
from support.tflite.builder import Graph
from support.tflite.graphs import host_accumulator, loop, two_signatures, two_towers
from support.tflite.surgery import move_bias, with_plan

SHAPE = [1, 6, 6, 16]
U55 = ("ethos-u55-128",)
U65_CACHE = ("ethos-u65-256",)
U65_NO_CACHE = ("ethos-u65-512", "--system-config=Ethos_U65_Embedded", "--memory-mode=Shared_Sram")


def failure(model, compiled, **options):
    report = run(model, compiled, **options)
    assert not report.ok
    return report.failure


def mixed():
    """NPU, CPU and NPU again, with two inputs and outputs of three types."""
    g = Graph()
    a = g.conv2d(g.input(SHAPE), 16, kernel=3)
    b = g.op("L2_NORMALIZATION", [a])
    c = g.op("ADD", [g.conv2d(b, 16), g.input(SHAPE)])
    wide = g.op("QUANTIZE", [c], dtype="int16", zero_point=0)
    return g.build(wide, g.op("DEQUANTIZE", [a], dtype="float32"), c)


MIXED = mixed()
KEEP_ON_CPU = "--ignore-ops=L2_NORMALIZATION"


def big_add(rows):
    g = Graph()
    return g.build(g.op("ADD", [g.input([1, rows, 64, 16]), g.input([1, rows, 64, 16])]))


def write_files(folder, model, compiled):
    paths = folder / "original.tflite", folder / "compiled.tflite"
    for path, data in zip(paths, (model, compiled), strict=True):
        path.write_bytes(data)
    return paths


def children(pid="self"):
    tasks = Path(f"/proc/{pid}/task").iterdir()
    return [int(child) for task in tasks for child in (task / "children").read_text().split()]


def emulators(pid="self"):
    return [c for c in children(pid) if Path(f"/proc/{c}/comm").read_text().startswith("qemu")]


@pytest.fixture(autouse=True)
def _leaves_no_process():
    yield
    assert not emulators()


# What is exact.


@pytest.mark.parametrize("system", [U55, U65_CACHE, U65_NO_CACHE], ids=lambda system: system[0])
def test_cpu_and_npu_operators(system):
    report = assert_exact(MIXED, compile_model(MIXED, *system, KEEP_ON_CPU))
    assert report.npu_operators == 2
    assert f"simulated {system[0]}" in str(report)


@pytest.mark.parametrize("system", [U55, U65_CACHE], ids=lambda system: system[0])
def test_vela(system):
    assert assert_exact(MIXED, compile_with_vela(MIXED, *system)).npu_operators


def test_control_flow():
    assert_exact(loop(), compile_model(loop()))


@pytest.mark.parametrize(
    ("name", "system"),
    [("vww", U55), ("kws", (*U55, "--optimise=Smallest")), ("mnist_lstm", U65_CACHE)],
)
def test_real_networks(name, system):
    assert_exact(shared_model(name), compile_model(shared_model(name), *system))


def test_command_prints_the_arena_that_was_used(tmp_path):
    compiled = ethosu_mlir.compile(two_towers())
    result = try_tool("ethosu-verify", *write_files(tmp_path, two_towers(), compiled), "--firmware")
    assert (result.returncode, result.stderr) == (0, b"")
    assert b"OK: identical over 20 inferences" in result.stdout
    used = int(re.search(rb"Arena: the interpreter used (\d+) bytes", result.stdout)[1])
    assert 0 < used - compiled.report["memory"]["arena_bytes"] < 2048


def test_benchmark_lists_what_cannot_run(tmp_path):
    (tmp_path / "towers.tflite").write_bytes(two_towers())
    (tmp_path / "total.tflite").write_bytes(host_accumulator())
    command = [sys.executable, ROOT / "benchmarks/firmware.py", tmp_path, "--inferences=1"]
    printed = subprocess.check_output(command, text=True)
    assert "total: it gives its interpreter no resource variables" in printed
    assert "7 exact, 7 not run, 0 failed" in printed


# What fails.


def test_wrong_bytes(tmp_path):
    wrong = compile_model(move_bias(two_towers(), channel=1, steps=9))
    result = try_tool("ethosu-verify", *write_files(tmp_path, two_towers(), wrong), "--firmware")
    assert result.returncode == 1
    assert b"FAILED: inference 1 (noise): output 1 differs" in result.stdout
    assert b"Cause: the file, which fails without --firmware too" in result.stdout


def test_driver_refuses_another_architecture():
    compiled = flip_payload_bits(compile_model(two_towers()), 3, 2 << 28)
    assert "refuses the model: NPU arch mismatch" in failure(two_towers(), compiled)


def test_driver_refuses_a_large_unused_fast_region():
    def edit(_, tensor):
        tensor.shape = [400_000]

    compiled = edit_npu_operand(compile_model(two_towers(), *U65_NO_CACHE), FAST_SCRATCH, edit)
    assert "Fast memory area too small" in failure(two_towers(), compiled)


def test_job_must_stay_within_what_the_driver_cleans():
    """The interpreter gives the driver sizes in elements, so these bytes would be stale."""
    g = Graph()
    model = g.build(g.conv2d(g.conv2d(g.input([1, 8, 8, 4]), 64, kernel=3), 4, kernel=3))

    def edit(_, tensor):
        tensor.type, tensor.shape = 2, [tensor.shape[0] // 4]  # int32

    compiled = edit_npu_operand(compile_model(model), SCRATCH, edit)
    assert "the bytes that the driver cleans" in failure(model, compiled)


def test_state_is_kept_between_inferences():
    """The firmware's own kernel keeps this state, and the plan lets a later tensor overwrite it."""
    g = Graph()
    x = g.input([1, 4], "float32")
    weights = [g.constant(np.full(shape, 0.5), "float32") for shape in ([2, 4], [2, 3], [2])]
    state = g.tensor([1, 6], "float32", variable=True)
    y, z = g.tensor([1, 2], "float32"), g.tensor([1, 2], "float32")
    g.emit("SVDF", [x, *weights, state], [y], rank=1)
    g.emit("NEG", [y], [z])
    model = g.build(z)
    plan = {x.index: 0, y.index: 16, state.index: 32}
    assert_exact(model, with_plan(model, plan | {z.index: 64}))
    assert failure(model, with_plan(model, plan | {z.index: 48})).startswith("inference 2")


def test_difference_of_a_cpu_kernel_is_traced():
    """This firmware's CMSIS-NN pools only the first of a batch."""
    g = Graph()
    model = g.build(g.pool("MAX_POOL_2D", g.conv2d(g.input([2, 4, 4, 8]), 8)))
    compiled = compile_model(model, *U55, "--ignore-ops=MAX_POOL_2D")
    assert "CPU kernel for operator 1 (MAX_POOL_2D) is not the reference's" in failure(
        model, compiled
    )


def test_operator_that_the_file_garbles_is_no_limit():
    compiled = compile_model(two_towers()).replace(b"ethos-u\0", b"ethos-v\0")
    assert "Cause: the file" in failure(two_towers(), compiled)


# What the firmware cannot do.


def test_limit_has_a_status_of_its_own(tmp_path):
    compiled = compile_model(two_towers(), *U55, "--cop-format=COP2")
    result = try_tool("ethosu-verify", *write_files(tmp_path, two_towers(), compiled), "--firmware")
    assert result.returncode == 3
    assert re.fullmatch(rb"NOT RUN: .* only COP1 .*\n", result.stdout)


def lone(name, dtype):
    g = Graph()
    x = g.input([4, 8], dtype)
    return g.build(g.op(name, [x, x] if name == "MUL" else [x]))


@pytest.mark.parametrize(
    ("model", "flags", "reason"),
    [
        (host_accumulator, [], "no resource variables"),
        (two_signatures, [], "only the first subgraph"),
        (lambda: big_add(1100), [], "arena of 2097152 bytes is too small"),
        (lambda: lone("SIGN", "float32"), [], r"no working kernel for operator 0 \(SIGN\)"),
        (lambda: lone("MUL", "uint8"), ["--ignore-ops=MUL"], r"\(MUL\) on uint8"),
    ],
)
def test_limits(model, flags, reason):
    with pytest.raises(FirmwareLimitError, match=reason):
        run(model(), compile_model(model(), *U55, *flags))


def test_cache_larger_than_the_firmwares_is_a_limit():
    def edit(_, tensor):
        tensor.shape = [512 * 1024]

    compiled = edit_npu_operand(compile_model(two_towers(), *U65_CACHE), FAST_SCRATCH, edit)
    with pytest.raises(FirmwareLimitError, match="393216 bytes of fast memory"):
        run(two_towers(), compiled)


# The generated C.


@pytest.mark.parametrize("config", ["ethos-u55-32", "ethos-u65-256"])
def test_entry_point_runs_on_the_driver(config, tmp_path):
    source = write_sources(tmp_path, two_towers(), "--accelerator-config", config)
    flags = ("--firmware", "--inferences=3")
    printed = run_tool("ethosu-verify", tmp_path / "net.tflite", source, *flags)
    assert b"Firmware: net_invoke and the driver" in printed
    assert b"OK: identical" in printed


def test_entry_point_keeps_state():
    model = shared_model("mnist_lstm")
    assert "no interpreter" in str(
        assert_exact(model, ethosu_mlir.compile(model, output_format="c"))
    )


@pytest.mark.parametrize(
    ("statement", "message"),
    [
        ("arena[NET_INPUT0_OFFSET] ^= 64;", "output 0 differs"),
        ("arena[NET_ARENA_BYTES] ^= 1;", "writes beyond"),
        ("arena += 8;", "not aligned to 16 bytes"),
        ("__builtin_trap();", "crashed with a"),
        ("int @;", "do not build"),
    ],
)
def test_faulty_entry_point(statement, message, tmp_path):
    source = write_sources(tmp_path, two_towers(), edit=prepend_to_invoke(statement))
    assert message in failure(two_towers(), source)


def test_sources_with_cpu_operators_get_the_recommended_arena(tmp_path):
    source = write_sources(tmp_path, MIXED, KEEP_ON_CPU)
    header = source.with_suffix(".h")
    size = re.search(r"RECOMMENDED_ARENA_BYTES (\d+)", header.read_text())
    assert f"bytes, of {size[1]}\n" in str(assert_exact(MIXED, source))
    header.write_text(header.read_text().replace(size[0], "RECOMMENDED_ARENA_BYTES 2048"))
    assert "the recommended arena of 2048 bytes is too small" in failure(MIXED, source)


def test_sources_need_the_flag_and_their_header(tmp_path):
    source = write_sources(tmp_path, two_towers())
    assert_one_line_error(try_tool("ethosu-verify", tmp_path / "net.tflite", source), "--firmware")
    source.with_suffix(".h").unlink()
    with pytest.raises(InputError, match=r"net\.h: No such file"):
        run(two_towers(), source)


# The emulator.


def test_hang_ends_in_a_message(tmp_path):
    source = write_sources(tmp_path, two_towers(), edit=prepend_to_invoke("for (;;);"))
    assert "still running after 1 seconds" in failure(two_towers(), source, firmware_timeout=1)


def test_emulator_does_not_outlive_a_killed_verifier(tmp_path):
    source = write_sources(tmp_path, two_towers(), edit=prepend_to_invoke("for (;;);"))
    command = [BUILD / "bin/ethosu-verify", tmp_path / "net.tflite", source, "--firmware"]
    with subprocess.Popen(command) as verifier:
        while not (found := emulators(verifier.pid)):
            assert verifier.poll() is None
            time.sleep(0.05)
        emulator = os.pidfd_open(found[0])
        verifier.kill()
    # The descriptor becomes readable when the process ends.
    has_ended = select.select([emulator], [], [], 60)[0]
    if not has_ended:
        signal.pidfd_send_signal(emulator, signal.SIGKILL)
    os.close(emulator)
    assert has_ended


def test_missing_qemu_is_named(monkeypatch):
    compiled = compile_model(two_towers())
    monkeypatch.setenv("PATH", "")
    with pytest.raises(InputError, match="install the Debian package qemu-system-arm"):
        ethosu_mlir.verify(two_towers(), compiled, firmware=True)


def test_missing_firmware_is_named(monkeypatch):
    def find_nothing(name):
        raise importlib.metadata.PackageNotFoundError(name)

    monkeypatch.setattr(importlib.metadata, "distribution", find_nothing)
    with pytest.raises(InputError, match="pip install --no-deps mlia-ethos-u=="):
        ethosu_mlir.verify(two_towers(), compile_model(two_towers()), firmware=True)
