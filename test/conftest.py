import os

import pytest

from environment import BUILD, CONFIGS

os.environ["ETHOSU_SIMULATOR_LIBRARY"] = str(BUILD / "lib" / "libEthosUSimulatorC.so")


@pytest.fixture(params=CONFIGS)
def config(request):
    """Runs a test on each of the six accelerator configurations."""
    return request.param
