"""ethosu-run looks inside, and runs, whatever either compiler writes."""

import io
import re

import numpy as np
import pytest

from support.environment import assert_one_line_error, run_tool, shared_model, try_tool
from support.harness import compile_model, reference, run_vela
from support.tflite.graphs import two_towers

SEPARATE = ("--cop-format", "COP2", "--separate-io-regions")
RAW = ("--output-format", "raw")


def build(compiler, folder, *flags, model=None):
    (folder / "net.tflite").write_bytes(model or two_towers())
    arguments = [folder / "net.tflite", "--output-dir", folder, *flags]
    if compiler == "vela":
        run_vela(*arguments)
    else:
        run_tool("ethosu-compile", *arguments)
    return next(folder.glob("net_vela.*"))


def get_info(path):
    lines = run_tool("ethosu-run", path, "--info").decode().splitlines()
    return dict(re.split(" {2,}", line) for line in lines)


@pytest.mark.parametrize("compiler", ["ours", "vela"])
@pytest.mark.parametrize("flags", [SEPARATE, RAW, (*SEPARATE, *RAW)])
def test_runs_every_container(compiler, flags, tmp_path):
    path = build(compiler, tmp_path, *flags)
    assert get_info(path)["Payload"].startswith("COP2, with" if "COP2" in flags else "COP1")
    inference = reference(two_towers(), 2).inferences[-1]
    arguments = []
    for index, array in enumerate(inference.stimulus.arrays):
        array.tofile(tmp_path / f"in{index}")
        arguments += ["--input", tmp_path / f"in{index}", "--output", tmp_path / f"out{index}"]
    run_tool("ethosu-run", path, *arguments)
    for index, array in enumerate(inference.outputs):
        assert (tmp_path / f"out{index}").read_bytes() == array.tobytes()


@pytest.mark.parametrize("compiler", ["ours", "vela"])
@pytest.mark.parametrize("mode", ["Sram_Only", "Shared_Sram", "Dedicated_Sram"])
def test_infers_the_memory_mode(compiler, mode, tmp_path):
    flags = ("--accelerator-config", "ethos-u65-256", "--memory-mode", mode)
    path = build(compiler, tmp_path, *flags, model=shared_model("kws").read_bytes())
    is_known = compiler == "ours" or mode != "Sram_Only"
    assert get_info(path)["Memory mode"].startswith(mode if is_known else "unknown")
    if is_known:
        assert f", {mode}\n" in run_tool("ethosu-run", path, "--profile").decode()


def test_profile_takes_a_configuration_file(tmp_path):
    (tmp_path / "board.ini").write_text("[System_Config.Board]\ncore_clock=1e6\n")
    flags = ("--config", tmp_path / "board.ini", "--system-config", "Board")
    assert b"at 1 MHz" in run_tool("ethosu-run", build("ours", tmp_path), "--profile", *flags)


def test_disassembly_says_where_the_tensors_are(tmp_path):
    path = build("ours", tmp_path, "--ignore-ops", "MAX_POOL_2D")
    text = run_tool("ethosu-run", path, "--disassemble").decode()
    place = re.search(r"^; (r1\+\d+): input int8\[1,9,7,3\]", text, re.MULTILINE)[1]
    assert f"ifm(9x7x3xi8 nhwc {place} " in text
    assert "on the CPU: MAX_POOL_2D\n" in text


@pytest.mark.parametrize(
    ("key", "value", "words"),
    [
        ("cmd_data", None, "no array 'cmd_data'"),
        ("input_offset", np.array([0]), "differ in length"),
        ("input_offset", np.array([0, -16]), "holds -16"),
        ("input_region", np.array([0, 1]), "impossible size or region"),
        ("scratch_shape", np.array([1.5]), "wrong type"),
        ("scratch_shape", np.array([16]), "bounds"),
    ],
)
def test_bad_archive(key, value, words, tmp_path):
    arrays = dict(np.load(io.BytesIO(compile_model(two_towers(), "ethos-u55-128", *RAW))))
    arrays[key] = value
    np.savez(tmp_path / "bad.npz", **{k: v for k, v in arrays.items() if v is not None})
    assert_one_line_error(try_tool("ethosu-run", tmp_path / "bad.npz"), words)


def test_truncated_archive(tmp_path):
    (tmp_path / "cut.npz").write_bytes(compile_model(two_towers(), "ethos-u55-128", *RAW)[:999])
    assert_one_line_error(try_tool("ethosu-run", tmp_path / "cut.npz"), "truncated")


@pytest.mark.parametrize(("flags", "words"), [((), "input"), (["--profile"], "run nothing")])
def test_an_input_is_not_replaced(flags, words, tmp_path):
    path, arguments = build("ours", tmp_path), []
    arrays = reference(two_towers(), 2).inferences[-1].stimulus.arrays
    for index, array in enumerate(arrays):
        array.tofile(tmp_path / f"in{index}")
        arguments += ["--input", tmp_path / f"in{index}", "--output", tmp_path / f"in{index}"]
    assert_one_line_error(try_tool("ethosu-run", path, *arguments, *flags), words)
    assert (tmp_path / "in0").read_bytes() == arrays[0].tobytes()
