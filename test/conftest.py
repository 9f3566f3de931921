"""Points every test at the simulator of the build, and gives the fixture `config`."""

import os

import pytest

from support.environment import BUILD, CONFIGS

os.environ["ETHOSU_SIMULATOR_LIBRARY"] = str(BUILD / "lib" / "libEthosUSimulatorC.so")
pytest.register_assert_rewrite("support.board", "support.tflite.cases")


@pytest.fixture(params=CONFIGS)
def config(request):
    """Runs a test on each of the six accelerator configurations."""
    return request.param
