"""The fixture `g`, on which the tests of TFLite operators build."""

import os

import pytest

from support.tflite.cases import Cases


@pytest.fixture(params=range(int(os.environ.get("ETHOSU_SEEDS", "1"))))
def g(request):
    return Cases([*request.node.name.encode(), request.param])
