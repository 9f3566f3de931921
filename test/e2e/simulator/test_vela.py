"""The simulator gives the reference's bytes on command streams that we did not write."""

import pytest

from support.corpus import MEMORY_MODES, WHOLLY_ON_NPU, inferences_for
from support.environment import CONFIGS, shared_model
from support.harness import assert_exact, compile_with_vela
from support.tflite.surgery import cut

# Each configuration meets each goal.
TARGETS = [(config, goal) for goal in ("Size", "Performance") for config in CONFIGS]


@pytest.mark.parametrize(
    ("name", "config", "goal"),
    [(name, *target) for name, target in zip(WHOLLY_ON_NPU, TARGETS, strict=True)],
)
def test_network(name, config, goal):
    model = shared_model(name)
    compiled = compile_with_vela(model, config, "--optimise", goal)
    assert assert_exact(model, compiled, inferences_for(name)).cpu_operators == []


@pytest.mark.parametrize(("config", "system", "mode"), MEMORY_MODES)
def test_inner_tensors_in_each_memory_mode(config, system, mode):
    model = cut(shared_model("vww"), 12)
    flags = ["--config", "Arm/vela.ini", "--system-config", system, "--memory-mode", mode]
    assert_exact(model, compile_with_vela(model, config, *flags, "--optimise", "Size"))


@pytest.mark.parametrize("name", ["mnist_lstm", "wakeword_stateful", "speech_lstm_int16"])
def test_recurrent_network(name):
    model = shared_model(name)
    assert assert_exact(model, compile_with_vela(model), inferences=None).npu_operators
