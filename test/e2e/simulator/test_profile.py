"""The cycle model, against the hardware counters that Arm published for the same models."""

import csv
import re

import pytest

from support.environment import assert_one_line_error, run_tool, shared, try_tool

COUNTERS = ["npu_active_cycles", "axi0_read_beats", "axi0_write_beats", "axi1_read_beats"]


def compiled(name):
    return shared(f"precompiled/pairs/{name}/model.tflite")


def estimate(name, *options):
    """The estimates of the counters."""
    text = run_tool("ethosu-run", "--profile", compiled(name), *options).decode()
    totals = re.search(
        r"estimated cycles: (\d+).*(?m:^)port 0 \S+ (\d+) beats read, (\d+) beats written\n"
        r"port 1 \S+ (\d+) beats read",
        text,
        re.DOTALL,
    )
    return dict(zip(COUNTERS, map(int, totals.groups()), strict=True))


@pytest.mark.parametrize(
    ("name", "published_name"),
    [
        ("kws_micronet_m_u55_128", "ML-zoo kws_micronet_m"),
        ("yolo_fastest_face_u55_128", "emza yolo-fastest_192_face_v4"),
    ],
)
def test_estimates_are_within_a_tenth_of_the_counters(name, published_name):
    with shared("hardware/measured_cycles.tsv").open() as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    rows = [row for row in rows if row["use"] == "A" and row["model"] == published_name]
    assert rows
    for row in rows:
        measured = {counter: int(row[counter]) for counter in COUNTERS}
        assert estimate(name) == pytest.approx(measured, rel=0.1)


def test_estimates_hold_on_streams_that_the_model_was_not_fitted_to():
    folder = shared("hardware/timed/MANIFEST.tsv").parent
    with (folder / "MANIFEST.tsv").open() as file:
        rows = [row for row in csv.DictReader(file, delimiter="\t") if row["use"] in ("A", "B")]
    assert rows
    for row in rows:
        system = ("--system-config", row["system_config"], "--memory-mode", row["memory_mode"])
        text = run_tool(
            "ethosu-run",
            "--profile",
            folder / row["file"],
            "--config",
            folder / "boards.ini",
            *system,
        )
        cycles = int(re.search(rb"estimated cycles: (\d+)", text)[1])
        assert cycles == pytest.approx(int(row["measured_cycles"]), rel=0.15), row["file"]


def test_slower_flash_slows_a_model_that_it_bounds():
    usual = estimate("rnnoise_u55_256")
    slow = estimate("rnnoise_u55_256", "--system-config", "Ethos_U55_Deep_Embedded")
    assert slow["npu_active_cycles"] > 1.8 * usual["npu_active_cycles"]


def test_sram_only_moves_all_reads_to_port_0():
    usual = estimate("rnnoise_u55_256")
    moved = estimate("rnnoise_u55_256", "--memory-mode", "Sram_Only")
    assert moved["axi1_read_beats"] == 0
    assert moved["axi0_read_beats"] == usual["axi0_read_beats"] + usual["axi1_read_beats"]


def test_an_unknown_memory_mode_is_one_line():
    model = compiled("rnnoise_u55_256")
    result = try_tool("ethosu-run", "--profile", model, "--memory-mode", "Huge")
    assert_one_line_error(result, "Huge", "Shared_Sram")
