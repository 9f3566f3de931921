"""The summary, the JSON report, the page, and the progress line."""

import json
import os
import re
import shutil
import subprocess
from html.parser import HTMLParser

import numpy as np
import pytest

from support.environment import BUILD, ROOT, assert_one_line_error, run_tool, try_tool
from support.tflite.builder import Graph
from support.tflite.graphs import loop, two_towers

# Markup, a terminal's escape, a comment's start, and a byte that is not UTF-8.
ODD_NAME = b"<\\/script></script><img src=x><!--\x1b[2J&amp\xff"


def mixed_model():
    """A chain that cascades, an operator for the CPU with an odd name, and one more layer."""
    g = Graph()
    x = g.depthwise(g.conv2d(g.input([1, 48, 48, 3]), 32, kernel=3))
    x = g.pool("MAX_POOL_2D", g.conv2d(x, 4), stride=2)
    y = g.op("L2_NORMALIZATION", [x], scale=1 / 128, zero_point=0)
    g.raw.tensors[y.index].name = ODD_NAME
    return g.build(g.conv2d(y, 2))


@pytest.fixture(scope="module")
def compile_mixed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("reports")
    (folder / "mixed.tflite").write_bytes(mixed_model())

    def run(*flags):
        arguments = [folder / "mixed.tflite", "--ignore-ops", "L2_NORMALIZATION", *flags]
        return run_tool("ethosu-compile", *arguments, "-o", run.output)

    run.output = folder / "out.tflite"
    return run


def test_summary_fits_a_screen(compile_mixed):
    text = compile_mixed()
    assert len(text.splitlines()) <= 24
    assert b"CPU operators = 1 (16.7%)\n  L2_NORMALIZATION '" in text
    assert b"\x1b" not in text


def test_a_line_break_in_a_name_splits_no_message(tmp_path):
    model, output = tmp_path / "model.tflite", tmp_path / "out.tflite"
    model.write_bytes(two_towers(name="a\n\x1b[2J"))
    result = try_tool("ethosu-compile", model, "-o", output, "--input-shape", "1,2,2,3")
    assert_one_line_error(result, "'a??[2J' ")
    run_tool("ethosu-compile", model, "-o", output)
    assert b"'a??[2J'" in run_tool("ethosu-run", "--info", output)


def test_hint_holds_what_it_promises(compile_mixed):
    def sram(text):
        return int(re.search(rb"Arena: +([\d,]+)", text)[1].replace(b",", b""))

    text = compile_mixed()
    flag, value, saving = re.search(rb"(--\S+) (\S+) would save (\d+)%", text).groups()
    smaller = compile_mixed(flag.decode(), value.decode())
    assert 100 * (1 - sram(smaller) / sram(text)) == pytest.approx(int(saving), abs=1)


def test_hint_of_a_faster_plan_holds(compile_mixed):
    slow = json.loads(compile_mixed("--json", "--optimise", "Smallest"))
    flags, gain = re.search(r"(--optimise .*) would take (\d+)%", "\n".join(slow["hints"])).groups()
    fast = json.loads(compile_mixed("--json", *flags.split()))
    share = fast["estimate"]["cycles"] / slow["estimate"]["cycles"]
    assert 100 * (1 - share) == pytest.approx(int(gain), abs=2)


def test_reports_change_no_byte(compile_mixed, tmp_path):
    compile_mixed()
    plain = compile_mixed.output.read_bytes()
    compile_mixed("--report", tmp_path / "r.html", "--json", tmp_path / "r.json")
    assert compile_mixed.output.read_bytes() == plain
    assert (tmp_path / "r.json").read_bytes() == compile_mixed("--json")


@pytest.mark.parametrize("goal", ["Performance", "Smallest"])
def test_json_adds_up(compile_mixed, config, goal):
    report = json.loads(compile_mixed("--json", "--accelerator-config", config, "--optimise", goal))
    profile = run_tool("ethosu-run", "--profile", compile_mixed.output).decode()
    cycles = int(re.search(r"estimated cycles: (\d+)", profile)[1])
    assert report["estimate"]["cycles"] == cycles
    assert sum(op["cycles"] for op in report["operators"]) == cycles
    assert sum(step["cycles"] for steps in report["cascades"] for step in steps) == cycles
    assert [op["runs_on"] for op in report["operators"]] == [*["NPU"] * 4, "CPU", "NPU"]
    assert report["end"] == cycles + 1
    assert sum(plan["chosen"] for plan in report["front"]) == 1

    memory, peak = report["memory"], report["peak"]
    assert memory["model_bytes"] == compile_mixed.output.stat().st_size
    sizes = {1: memory["arena_bytes"], 2: memory["fast_bytes"]}
    assert all(b["address"] + b["bytes"] <= sizes[b["region"]] for b in report["buffers"])
    taken = np.zeros(sizes[peak["region"]], bool)
    for entry in peak["alive"]:
        for low, high, start, end in report["buffers"][entry["buffer"]]["slices"]:
            taken[low:high] |= start <= peak["time"] < end
    assert 0 < peak["bytes"] == taken.sum()


def test_json_of_nested_graphs(tmp_path):
    (tmp_path / "loop.tflite").write_bytes(loop())
    text = run_tool("ethosu-compile", tmp_path / "loop.tflite", "--json", "-o", tmp_path / "out")
    report = json.loads(text)
    assert "WHILE" in [op["kind"] for op in report["operators"] if op["runs_on"] == "CPU"]
    assert sum(op["cycles"] for op in report["operators"]) == report["estimate"]["cycles"] > 0


def test_a_fused_rescale_counts_as_its_convolution(tmp_path):
    graph = ROOT / "examples" / "small_graph.mlir"
    report = json.loads(run_tool("ethosu-compile", graph, "--json", "-o", tmp_path / "out"))
    assert [op["kind"] for op in report["operators"] if op["cycles"]] == ["CONV2D"]


class Sections(HTMLParser):
    """The tags and the text of each section of a page."""

    def __init__(self, page):
        super().__init__()
        self.tags, self.texts, self.current = {}, {}, None
        self.feed(page)

    def handle_starttag(self, tag, attrs):
        if tag == "section":
            self.current = dict(attrs)["id"]
        self.tags.setdefault(self.current, []).append(tag)

    def handle_data(self, data):
        self.texts.setdefault(self.current, []).append(data)


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs chromium")
def test_page_in_a_browser(compile_mixed, tmp_path):
    page = tmp_path / "report.html"
    report = json.loads(compile_mixed("--json", "--optimise=Smallest", "--report", page))
    flags = ["--headless", "--no-sandbox", "--disable-gpu", "--disable-background-networking"]
    flags += ["--host-resolver-rules=MAP * ~NOTFOUND", f"--user-data-dir={tmp_path}"]
    # The browser hangs under a preloaded sanitizer.
    command = [
        "env",
        "--unset=LD_PRELOAD",
        "chromium",
        *flags,
        "--enable-logging=stderr",
        "--dump-dom",
        page.as_uri(),
    ]
    result = subprocess.run(command, capture_output=True, text=True, check=True)
    # Errors in the script, a coordinate that is no number, and blocked requests all go there.
    assert "CONSOLE" not in result.stderr

    drawn = Sections(result.stdout)
    assert drawn.tags["memory"].count("path") == len(report["buffers"])
    assert drawn.tags["peak"].count("tr") == 1 + len(report["peak"]["alive"])
    assert drawn.tags["front"].count("circle") == len(report["front"]) > 1
    assert f"{report['operators'][0]['cycles']:,}" in drawn.texts["cycles"]
    assert "Cascade 1" in drawn.texts["cascades"]
    assert any("<img src=x>" in text for text in drawn.texts["cpu"])
    assert not any("img" in tags for tags in drawn.tags.values())


def test_progress_on_a_terminal(tmp_path):
    """The compiler is held up, by a model that is a pipe, until it shows progress."""
    pipe = tmp_path / "slow.tflite"
    os.mkfifo(pipe)
    screen, terminal = os.openpty()
    command = [BUILD / "bin" / "ethosu-compile", pipe]
    with subprocess.Popen(command, stderr=terminal, cwd=tmp_path) as process:
        os.close(terminal)
        assert os.read(screen, 100).startswith(b"\rcompiling, ")
        pipe.write_bytes(b"\0")
        assert process.wait() == 1
    assert re.search(rb"\r +\rethosu-compile: error", os.read(screen, 10_000))
    os.close(screen)
