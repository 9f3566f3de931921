"""--board and --list-boards."""

import numpy as np
import pytest

import ethosu_mlir
from ethosu_mlir.errors import InputError
from support.environment import assert_one_line_error, run_tool, try_tool
from support.harness import assert_exact
from support.tflite.builder import Graph
from support.tflite.cases import Cases
from support.tflite.layers import lstm

# The NPU, its clock in MHz, and the limit in KiB.
BOARDS = {
    "corstone-300": ("ethos-u55-128", 500, 2048),
    "corstone-300-u65": ("ethos-u65-256", 1000, 384),
    "corstone-320": ("ethos-u85-256", 500, 384),
    "alif-ensemble-hp": ("ethos-u55-256", 400, 2048),
    "alif-ensemble-he": ("ethos-u55-128", 160, 2048),
    "alif-ensemble-u85": ("ethos-u85-256", 400, 2048),
    "himax-we2": ("ethos-u55-64", 400, 1024),
    "nxp-imx93": ("ethos-u65-256", 1000, 384),
    "openmv-ae3": ("ethos-u55-256", 400, 2048),
    "openmv-ae3-he": ("ethos-u55-128", 160, 1024),
    "renesas-ra8p1": ("ethos-u55-256", 500, 1024),
}


def convolutional():
    g = Graph()
    x = g.depthwise(g.conv2d(g.input([1, 16, 16, 3]), 16, 3), stride=2)
    return g.build(g.op("ADD", [x, g.conv2d(x, 16)]))


def recurrent():
    g = Cases(np.random.default_rng(0))
    return g.build(lstm(g, g.input([1, 3, 8]), 12))


def attention():
    g = Graph()
    scores = g.op("BATCH_MATMUL", [g.input([1, 16, 8]), g.input([1, 8, 16])])
    return g.build(g.op("SOFTMAX", [scores], beta=1.0))


def describe(report):
    target = report["target"]
    return (
        target["accelerator"],
        target["clock_hz"] / 1e6,
        report["memory"]["sram_limit_bytes"] / 1024,
    )


def test_the_list_has_every_board():
    rows = [
        line.split() for line in run_tool("ethosu-compile", "--list-boards").decode().splitlines()
    ]
    listed = {row[0]: (row[1], int(row[4])) for row in rows[1:]}
    assert listed == {name: (npu, limit) for name, (npu, _, limit) in BOARDS.items()}


@pytest.mark.parametrize("make", [convolutional, recurrent, attention])
@pytest.mark.parametrize("board", BOARDS)
def test_each_board_compiles_exactly(board, make):
    model = make()
    compiled = ethosu_mlir.compile(model, board=board)
    assert describe(compiled.report) == BOARDS[board]
    assert not assert_exact(model, bytes(compiled)).cpu_operators


@pytest.mark.parametrize(
    ("flags", "expected"),
    [
        (["--accelerator-config=ethos-u55-32"], ("ethos-u55-32", 400, 1024)),
        (["--system-config=Ethos_U55_Deep_Embedded"], ("ethos-u55-64", 200, 1024)),
        (["--memory-mode=Sram_Only"], ("ethos-u55-64", 400, 1024)),
        (["--arena-cache-size=3M"], ("ethos-u55-64", 400, 3072)),
    ],
)
def test_other_flags_override_a_board_in_any_order(flags, expected):
    assert (
        describe(ethosu_mlir.compile(convolutional(), *flags, board="Himax-WE2").report) == expected
    )


def test_another_npu_than_the_boards_gets_a_warning(capsys):
    ethosu_mlir.compile(convolutional(), board="himax-we2", accelerator_config="ethos-u55-64")
    assert not capsys.readouterr().err
    ethosu_mlir.compile(convolutional(), board="himax-we2", accelerator_config="ethos-u85-256")
    assert "himax-we2 has an ethos-u55-64" in capsys.readouterr().err


def test_the_limit_of_a_board_is_hard():
    g = Graph()
    model = g.build(g.conv2d(g.input([1, 1024, 1024, 2]), 1))
    with pytest.raises(InputError, match="but the limit is 1048576"):
        ethosu_mlir.compile(model, board="himax-we2")


def test_a_file_records_its_board_for_the_profile(tmp_path):
    compiled = ethosu_mlir.compile(convolutional(), board="alif-ensemble-hp")
    path = tmp_path / "model.tflite"
    path.write_bytes(compiled)
    profile = run_tool("ethosu-run", path, "--profile").decode()
    assert f"estimated cycles: {compiled.report['estimate']['cycles']} " in profile
    assert b"Renesas_RA8P1" in run_tool("ethosu-run", path, "--profile", "--board=renesas-ra8p1")
    result = try_tool("ethosu-run", path, "--profile", "--board=himax-we2")
    assert_one_line_error(result, "ethos-u55-256", "himax-we2 has ethos-u55-64")


def test_users_define_and_change_boards(tmp_path):
    path = tmp_path / "mine.ini"
    path.write_text(
        "[Board.mine]\ninherit=Board.himax-we2\nsystem_config=Slow\narena_cache_size=8192\n"
        "[System_Config.Slow]\ninherit=System_Config.Himax_WE2\ncore_clock=100e6\n"
        "[Board.renesas-ra8p1]\narena_cache_size=16384\n"
    )
    for board, expected in (
        ("mine", ("ethos-u55-64", 100, 8)),
        ("renesas-ra8p1", ("ethos-u55-256", 500, 16)),
    ):
        report = ethosu_mlir.compile(convolutional(), board=board, config=path).report
        assert (describe(report), report["warnings"]) == (expected, [])
    listed = run_tool("ethosu-compile", "--list-boards", "--config", path).decode()
    assert (listed.count("\nmine "), listed.count("\nrenesas-ra8p1 ")) == (1, 1)


@pytest.mark.parametrize(
    ("text", "board", "words"),
    [
        ("", "himax_we2", "did you mean 'himax-we2'"),
        ("", "pico", "choose one of corstone-300, "),
        ("[Board.x]\nmemory_mode=Sram_Only", "x", "has no accelerator_config"),
        ("[Board.x]\ninherit=Board.nxp-imx93\nmemory_mod=1", "x", "did you mean 'memory_mode'"),
    ],
)
def test_a_wrong_board_is_named(text, board, words, tmp_path):
    (tmp_path / "mine.ini").write_text(text)
    with pytest.raises(InputError, match=words):
        ethosu_mlir.compile(convolutional(), board=board, config=tmp_path / "mine.ini")
