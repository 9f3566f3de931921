"""No public model needs more SRAM, cycles or flash than figures.csv records."""

import pytest

from support.environment import shared
from support.programs.figures import SETUPS, measure, read_table

RECORDED = read_table()
TOLERANCE = 1.01


@pytest.mark.parametrize(("model", "setup"), RECORDED)
def test_no_figure_is_worse(model, setup):
    recorded = RECORDED[model, setup]
    worse = {
        name: f"{recorded[name]} has become {value}"
        for name, value in measure(model, setup).items()
        if value > TOLERANCE * recorded[name]
    }
    assert not worse


def test_every_model_is_recorded():
    models = [path.stem for path in shared("models").glob("*.tflite")]
    assert {(model, setup) for model in models for setup in SETUPS} == set(RECORDED)
