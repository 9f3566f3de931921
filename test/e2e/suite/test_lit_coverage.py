"""Every supported operator has a lit test of its conversion."""

import re

import pytest

from support.environment import ROOT, run_tool, try_tool


def lowered_operators(path, conversion):
    """The operators of a file that become ethosu ops, by the statistics of the pass."""
    result = try_tool("ethosu-opt", path, f"--{conversion}", "--mlir-pass-statistics")
    assert result.returncode == 0, result.stderr.decode()
    return re.findall(r"\(S\) +\d+ (\w+)", result.stderr.decode())


@pytest.mark.parametrize(
    ("front_end", "folder", "conversion"),
    [("TFLite", "TFLToEthosU", "tfl-to-ethosu"), ("TOSA", "TosaToEthosU", "tosa-to-ethosu")],
)
def test_each_operator_is_converted_without_a_system(front_end, folder, conversion):
    report = run_tool("ethosu-compile", "--supported-ops-report").decode()
    supported = set(re.findall(rf"^\| {front_end} \| (\w+) ", report, re.MULTILINE))
    assert supported
    tested = {
        name
        for path in (ROOT / "test/Conversion" / folder).glob("*.mlir")
        if "--ethosu-attach-system" not in path.read_text().partition("\n")[0]
        for name in lowered_operators(path, conversion)
    }
    assert sorted(supported - tested) == []
