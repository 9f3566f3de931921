"""Command lines and configuration files that were written for Vela work unchanged."""

import csv
import io
import os
import re
import shlex

import numpy as np
import pytest

import ethosu_mlir
from ethosu_mlir.verify.tflite.memory import Arena
from ethosu_mlir.verify.tflite.model import Model
from support.environment import assert_one_line_error, run_tool, try_tool
from support.generators.tflite_branching import branching_model
from support.harness import assert_exact, compile_model, compile_with_vela, run_vela
from support.tflite.builder import Graph
from support.tflite.graphs import two_towers

BOARD = """\
; A board with slow flash.
[System_Config.My_Sys_Cfg]
core_clock=400e6
axi0_port=Sram
axi1_port=OffChipFlash
Sram_clock_scale=1.0
Sram_read_latency=16
Dram_burst_length=128
OffChipFlash_clock_scale=0.015625
OffChipFlash_read_latency=64

[System_Config.Ethos_U55_High_End_Embedded]
inherit=System_Config.My_Sys_Cfg
core_clock=220e6

[Memory_Mode.My_Mem_Mode_Parent]
const_mem_area=Axi1
arena_mem_area=Axi0
cache_mem_area=Axi0

[Memory_Mode.Shared_Sram]
inherit=Memory_Mode.My_Mem_Mode_Parent
arena_cache_size=4194304
"""
# On an Ethos-U55, both of these memories are behind port 0.
TWO_RAMS = """\
[System_Config.Two_Rams]
core_clock=400e6
axi0_port=Sram
axi1_port=Dram
Sram_clock_scale=1.0
Dram_clock_scale=0.75
Dram_burst_length=32
Dram_read_latency=30
Dram_write_latency=30

[Memory_Mode.Tcm_Cache]
const_mem_area=Axi1
arena_mem_area=Axi1
cache_mem_area=Axi0
"""
MINE = "--config board.ini --system-config My_Sys_Cfg --memory-mode My_Mem_Mode_Parent"

# As the SDKs' scripts have them, but for the paths.
SDK_LINES = {
    "Arm's evaluation kit": (
        "model.tflite --accelerator-config=ethos-u55-128 --optimise Performance --config board.ini"
        " --memory-mode=Shared_Sram --system-config=Ethos_U55_High_End_Embedded --output-dir=out"
        " --arena-cache-size=2097152"
    ),
    "ExecuTorch": (
        "--accelerator-config=ethos-u55-128 --config=Arm/vela.ini --output-format=raw"
        " --debug-force-regor --system-config=Ethos_U55_High_End_Embedded"
        " --memory-mode=Shared_Sram --output-dir=out/output model.tflite --verbose-all"
    ),
    "Himax": f"--accelerator-config ethos-u55-64 {MINE} --output-dir ./out ./model.tflite",
    "Nuvoton": (
        "model.tflite --accelerator-config=ethos-u55-256 --optimise=Performance --config=board.ini"
        " --memory-mode=Shared_Sram --system-config=Ethos_U55_High_End_Embedded --output-dir=."
    ),
    "Alif": (
        "model.tflite --accelerator-config ethos-u55-256 --config rams.ini --system-config Two_Rams"
        " --memory-mode Tcm_Cache --optimise Performance --verbose-cycle-estimate --output-dir out"
    ),
    "no flags": "model.tflite",
}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "model.tflite").write_bytes(two_towers())
    (tmp_path / "board.ini").write_text(BOARD)
    (tmp_path / "rams.ini").write_text(TWO_RAMS)
    return tmp_path


def ours(line):
    return try_tool("ethosu-compile", *shlex.split(line))


def summary(line):
    return run_tool("ethosu-compile", *shlex.split(line)).decode()


def vela(line):
    return run_vela(*shlex.split(line))


def take_outputs(folder):
    """Removes the files that a compiler left. Only Vela has a table of layers."""
    paths = [path for path in folder.rglob("model_*") if "per-layer" not in path.name]
    files = {path.relative_to(folder): path.read_bytes() for path in paths}
    for path in paths:
        path.unlink()
    return files


def read_row(files):
    (table,) = (data for path, data in files.items() if path.suffix == ".csv")
    (row,) = csv.DictReader(io.StringIO(table.decode()))
    return row


@pytest.mark.parametrize("sdk", SDK_LINES)
def test_gives_the_files_and_lines_of_vela(sdk, folder):
    their_text, theirs = vela(SDK_LINES[sdk]), take_outputs(folder)
    text, files = summary(SDK_LINES[sdk]), take_outputs(folder)
    assert set(files) == set(theirs)
    (compiled,) = (data for path, data in files.items() if path.suffix != ".csv")
    assert_exact(two_towers(), compiled, inferences=2)

    row, their_row = read_row(files), read_row(theirs)
    assert list(row) == list(their_row)
    for column in [*list(row)[:7], "weights_storage_area", "feature_map_storage_area"]:
        assert row[column] == their_row[column], column
    assert row["total_original_weights"] == str(3 * 3 * 3 * 5 + 5 * 3)
    for pattern in ("Network summary.*", "Accelerator.*", "Memory mode .*", "CPU operators.*"):
        assert re.findall(pattern, text) == re.findall(pattern, their_text)
    for pattern in ("Neural network macs", "Total cycles", "Total   SRAM bandwidth +per input"):
        if "--verbose" in SDK_LINES[sdk] or "macs" in pattern:
            assert len(re.findall(pattern, text)) == len(re.findall(pattern, their_text)) == 1
    used = r"Total (\S.*?) used +([\d.]+) KiB"
    assert dict(re.findall(used, text)).keys() == dict(re.findall(used, their_text)).keys()
    assert dict(re.findall(used, text))["SRAM"] == f"{float(row['sram_memory_used']):.2f}"


def test_a_second_ram_on_ethos_u55(folder):
    line = "model.tflite --config rams.ini --memory-mode Tcm_Cache -o net.c --system-config"
    assert b"route the arena through port 0" in ours(f"{line} Two_Rams").stderr
    ports = re.findall(r"region \d, [a-z ]+ (AXI\d) +(\w+)", (folder / "net.h").read_text())
    assert ports == [("AXI1", "Dram"), ("AXI0", "Dram"), ("AXI0", "Sram")]
    assert_one_line_error(ours(f"{line} Ethos_U55_Deep_Embedded"), "read-only")


def test_knows_every_flag_of_vela():
    flags = set(re.findall(r"\[(--[\w-]+)( \S+)?\]", re.sub(r"\s+", " ", vela("--help"))))
    assert len(flags) > 40
    for flag, value in flags:
        result = ours(f"--version {flag}{' 16' if value else ''}")
        assert not re.search("unknown flag|takes no value|needs a value", result.stderr.decode())


def test_flags_for_the_insides_get_one_note(folder):
    summary("model.tflite -o plain.tflite")
    result = ours("model.tflite -o noted.tflite --timing --tensor-allocator Greedy --timing")
    (note,) = result.stderr.decode().splitlines()
    assert note.endswith("--timing, --tensor-allocator")
    assert (folder / "noted.tflite").read_bytes() == (folder / "plain.tflite").read_bytes()
    assert not (folder / "output").exists()


def test_short_flags_and_lower_case_operators():
    text = summary("model.tflite --accel ethos-u65-512 --ignore max_pool_2d --show-cpu")
    assert "Ethos_U65_512" in text
    assert "CPU operators = 1 (25.0%)" in text
    assert "   CPU: MAX_POOL_2D = " in text


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("--optimize Size", "did you mean '--optimise'"),
        ("--optimise Speed", "Performance, Size, Smallest"),
        ("--output-dir", "needs a value"),
        ("--output-dir --accelerator-config=ethos-u55-64", "--output-dir needs a value"),
        ("-o --pareto", "-o needs a value"),
        ("--output x", "could be --output-dir, --output-format"),
        ("-o - --json=-", "two outputs"),
        ("--pareto=3", "takes no value"),
        ("--arena-cache-size=-1", "number of bytes"),
        ("--cpu-tensor-alignment 48", "power of 2"),
        ("--cop-format COP1 --separate-io-regions", "COP2"),
        ("--accelerator-config ethos-u85-64", "ethos-u85-128"),
        ("--memory-mode Shared_Ram", "did you mean 'Shared_Sram'"),
        ("--config absent.ini", "absent.ini"),
        ("--config model.tflite", "not a configuration file"),
        ("--output-dir board.ini/out", "board.ini/out"),
        ("--memory-mode ''", "--memory-mode must be a name"),
        ("-o ''", "error: -o must be a name"),
        ("-o x --report x", "two outputs"),
        ("-o x --report ./x", "two outputs"),
        ("-o x.c --report x.h", "two outputs"),
        ("--config board.ini -o board.ini", "would replace the input"),
        ("--system-config Shared_Sram", "did you mean [Memory_Mode.Shared_Sram]"),
        ("--memory-mode Dedicated_Sram", "read-only on ethos-u55-256"),
        ("other.tflite", "one model"),
    ],
)
def test_bad_flags(line, words, folder):
    assert_one_line_error(ours(f"model.tflite {line}"), words)
    assert not (folder / "output").exists()


@pytest.mark.parametrize(
    "rewrite",
    [
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        str.upper,
        str.lower,
        lambda text: re.sub("(=.*)", r" \1  ; why\n# and a remark", text),
        lambda text: text.replace("=", ": "),
    ],
)
def test_spellings_of_a_file(rewrite, folder):
    expected = summary(f"model.tflite {MINE} --verbose-config")
    assert "OffChipFlash_clock_scale=0.015625" in expected
    (folder / "board.ini").write_bytes(rewrite(BOARD).encode())
    assert summary(f"model.tflite {MINE} --verbose-config").lower() == expected.lower()


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("core_clock=400", "core_clok=400", "did you mean 'core_clock'"),
        ("core_clock=400", "core_clock 400", "unknown key"),
        ("400e6", "fast", "core_clock must be a number"),
        ("=0.015625", "=0", "OffChipFlash_clock_scale must be"),
        ("=OffChipFlash", "=Flash", "axi1_port must be one of"),
        ("[System_Config.My_Sys_Cfg]", "[System_Config.My_Sys_Cgf]", "did you mean 'My_Sys_Cgf'"),
        ("[System_Config.My", "[Sytem_Config.My", "did you mean [System_Config.NAME]"),
        ("Shared_Sram]", "Shared_Sram", "'[Memory_Mode.Shared_Sram' lacks its ']'"),
        ("[Memory_Mode.Shared", "[MemoryMode.Shared", "did you mean [Memory_Mode.NAME]"),
        ("const_mem", "inherit=Memory_Mode.Shared_Sram\nconst_mem", "inherit in a loop"),
        ("const_mem", "inherit=Memory_Mode.Absent\nconst_mem", "[Memory_Mode.Absent]"),
        ("arena_mem_area=Axi0", "arena_mem_area=Axi1", "read-only"),
        ("cache_mem_area=Axi0", "arena_cache_size=16", "the limit is 16"),
    ],
)
def test_bad_files(old, new, words, folder):
    (folder / "board.ini").write_text(BOARD.replace(old, new))
    assert_one_line_error(ours(f"model.tflite {MINE}"), words)


def test_a_file_that_goes_unused_gets_a_warning(folder):
    assert b"have no effect" in ours("model.tflite --config rams.ini").stderr
    line = "model.tflite --config board.ini --memory-mode Shared_Sram"
    assert ours(line).stderr == b""
    (folder / "board.ini").write_text(BOARD.replace("Shared_Sram", "Shared_Ram"))
    assert b"not [Memory_Mode.Shared_Ram], which may be misspelt" in ours(line).stderr


def test_a_pipe_is_no_configuration_file(folder):
    os.mkfifo(folder / "pipe.ini")
    assert_one_line_error(ours("model.tflite --config pipe.ini"), "it is a pipe")


def test_later_files_change_earlier_ones(folder):
    (folder / "fast.ini").write_text("[System_Config.My_Sys_Cfg]\nOffChipFlash_clock_scale=1\n")
    slow, fast = (
        int(re.search(r"Total cycles +(\d+)", summary(f"{line} --verbose-cycle-estimate"))[1])
        for line in (f"model.tflite {MINE}", f"model.tflite {MINE} --config fast.ini")
    )
    assert slow > 2 * fast
    assert "   Memory_Mode.My_Mem_Mode_Parent\n" in summary("--list-configs board.ini")
    assert "   Memory_Mode.Sram_Only\n" in summary("--list-configs Arm/vela.ini")


def test_the_ir_keeps_what_the_flags_said(folder):
    flags = f"{MINE} --cpu-tensor-alignment 128 --separate-io-regions"
    summary(f"model.tflite {flags} -o expected.tflite")
    options = re.sub(r"--([\w-]+) (?!-)", r"\1=", flags).replace("--", "")
    text = run_tool("ethosu-translate", "--import-tflite", "model.tflite")
    text = run_tool("ethosu-opt", f"--ethosu-pipeline={options}", stdin=text)
    assert b"My_Sys_Cfg" in text
    (folder / "board.ini").unlink()
    exported = run_tool("ethosu-translate", "--export-tflite", stdin=text)
    assert exported == (folder / "expected.tflite").read_bytes()


def payloads(compiled):
    operators = (op for op in Model(compiled).operators() if op.name == "ethos-u")
    return [op.inputs[0].constant().tobytes() for op in operators]


@pytest.mark.parametrize("more", [(), ("--separate-io-regions",)])
def test_cop2_has_the_header_of_vela(more):
    flags = ("ethos-u55-128", "--cop-format", "COP2", *more)
    compiled, theirs = (build(two_towers(), *flags) for build in (compile_model, compile_with_vela))
    assert_exact(two_towers(), compiled, inferences=2)
    assert_exact(two_towers(), theirs, inferences=2)
    header, their_header = (np.frombuffer(payloads(x)[0], "<u4")[:16] for x in (compiled, theirs))
    # The lengths, the release of the architecture, and the size of a region 2 that nothing uses.
    assert set(np.flatnonzero(header != their_header)) <= {2, 5, 11, 13}
    assert header[2] == len(payloads(compiled)[0]) - 16
    assert header[13] == 0


def test_separate_regions_leave_the_arena(config):
    data = compile_model(two_towers(), config, "--separate-io-regions", "--output-format=raw")
    assert_exact(two_towers(), data, inferences=2)
    archive = np.load(io.BytesIO(data))
    assert archive["input_region"].tolist() == [3, 3]
    assert archive["output_region"].tolist() == [4, 4]
    assert sorted(archive["input_offset"])[0] == sorted(archive["output_offset"])[0] == 0
    fast_bytes = np.frombuffer(archive["cmd_data"].tobytes(), "<u4")[13]
    assert fast_bytes == archive["scratch_fast_size"]


def test_separate_regions_around_a_cpu_operator():
    g = Graph()
    x = g.conv2d(g.input([1, 9, 9, 3]), 8)
    model = g.build(g.op("ADD", [g.pool("MAX_POOL_2D", x, stride=1), x]))
    flags = ("--separate-io-regions", "--ignore-ops", "MAX_POOL_2D")
    compiled = compile_model(model, "ethos-u55-128", *flags)
    assert len(payloads(compiled)) == 2
    assert_exact(model, compiled, inferences=2)


def planned_offsets(compiled):
    return Arena(Model(compiled)).offsets


@pytest.mark.parametrize("seed", range(6))
def test_alignment(seed):
    model = branching_model(seed)
    flags = ["--optimise", "Smallest" if seed % 2 else "Performance", "--ignore-ops", "ADD"]
    compiled = compile_model(model, "ethos-u55-128", *flags, "--cpu-tensor-alignment", 256)
    assert not any(offset % 256 for offset in planned_offsets(compiled).values())
    assert_exact(model, compiled, inferences=2)


def test_alignment_keeps_to_the_limit():
    def arena(compiled):
        return max(at + tensor.byte_size for tensor, at in planned_offsets(compiled).items())

    g = Graph()
    x = g.conv2d(g.input([1, 31, 31, 3]), 24, kernel=3)
    model = g.build(g.conv2d(g.depthwise(x), 5), g.pool("MAX_POOL_2D", x, stride=4))
    aligned = ("ethos-u55-128", "--cpu-tensor-alignment", 1024)
    limit = arena(compile_model(model))
    compiled = compile_model(model, *aligned, "--arena-cache-size", limit)
    assert arena(compiled) <= limit
    assert_exact(model, compiled, inferences=2)


def test_alignment_takes_any_limit_that_the_smallest_plan_meets():
    g = Graph()
    model = g.build(g.conv2d(g.depthwise(g.conv2d(g.input([1, 15, 9, 3]), 24, kernel=3)), 5))
    aligned = {"accelerator_config": "ethos-u55-128", "cpu_tensor_alignment": 1024}
    report = ethosu_mlir.compile(model, optimise="Smallest", **aligned).report
    least = report["memory"]["arena_bytes"]
    assert report["front"][0]["sram_bytes"] == least
    assert_exact(model, bytes(ethosu_mlir.compile(model, arena_cache_size=least, **aligned)))
    with pytest.raises(ethosu_mlir.InputError, match=f"at least {least} bytes"):
        ethosu_mlir.compile(model, arena_cache_size=least - 1, **aligned)
