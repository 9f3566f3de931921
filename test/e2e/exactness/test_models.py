"""Real networks compile, and give the bytes of the reference."""

import pytest

from ethosu_mlir.verify.tflite.model import NPU_OPERATOR, Model
from support.corpus import CASES, MEMORY_MODES, OTHER_MODELS, WHOLLY_ON_NPU, inferences_for
from support.environment import CONFIGS, U85_CONFIGS, run_tool, shared, shared_model
from support.harness import check, compile_model
from support.tflite.builder import Graph
from support.tflite.graphs import accumulator, branch, loop, two_signatures
from support.tflite.surgery import cut, operator_names

# A classifier's few, saturated outputs can hide an error, so these are also cut short.
CLASSIFIERS = [name for name in WHOLLY_ON_NPU if name != "ad01"]
# The number of bytes that a COP1 payload has before its commands.
PAYLOAD_HEADER = 32


def spread(names):
    """Pairs each name with a configuration, taking them in turn."""
    return [(name, CONFIGS[i % len(CONFIGS)]) for i, name in enumerate(names)]


def u85_for(number):
    """The configurations in turn, and every third time the plan with the least SRAM."""
    return [U85_CONFIGS[number % len(U85_CONFIGS)], *["--optimise=Smallest"] * (number % 3 == 1)]


# Ordered by model, so that its expected outputs are made once.
@pytest.mark.parametrize(
    ("config", "system", "mode"), [*((config, None, None) for config in CONFIGS), *MEMORY_MODES]
)
@pytest.mark.parametrize("name", WHOLLY_ON_NPU, scope="module")
def test_wholly_on_the_npu(name, config, system, mode):
    flags = ["--system-config", system, "--memory-mode", mode] if mode else []
    assert check(shared_model(name), config, *flags, inferences=inferences_for(name)) == []


@pytest.mark.parametrize("name", WHOLLY_ON_NPU, scope="module")
def test_wholly_on_a_u85(name):
    target = u85_for(WHOLLY_ON_NPU.index(name))
    assert check(shared_model(name), *target, inferences=inferences_for(name)) == []


@pytest.mark.parametrize(("name", "config"), spread(OTHER_MODELS))
def test_other_model_is_exact(name, config):
    model, inferences = shared_model(name), inferences_for(name)
    left = check(model, config, inferences=inferences)
    target = u85_for(OTHER_MODELS.index(name))
    assert set(check(model, *target, inferences=inferences)) <= set(left)


@pytest.mark.parametrize("config", ["ethos-u55-128", "ethos-u65-512", "u85"])
@pytest.mark.parametrize("name", CASES)
def test_case_is_exact(name, config):
    model = shared(f"cases/{name}.tflite")
    target = u85_for(CASES.index(name)) if config == "u85" else [config]
    assert check(model, *target, inferences=4) == []


@pytest.mark.parametrize(
    "name", ["deeplab_v3_uint8", "fastestdet_shufflenet", "blazepose_detector"]
)
def test_one_npu_operator_between_float_edges(name):
    names = [op.name for op in Model(compile_model(shared_model(name))).operators()]
    assert [name for name in names if name not in ("QUANTIZE", "DEQUANTIZE")] == [NPU_OPERATOR]


@pytest.mark.parametrize("share", [0.3, 0.7])
@pytest.mark.parametrize(("name", "config"), spread(CLASSIFIERS))
def test_inner_tensors_are_exact(name, config, share):
    model = shared_model(name)
    keep = max(2, round(share * len(operator_names(model))))
    for target in ([config], u85_for(CLASSIFIERS.index(name) + keep)):
        assert check(cut(model, keep), *target, inferences=2) == [], target


@pytest.mark.parametrize(
    ("name", "keep"), [("deeplab_v3_uint8", -2), ("selfie_segmenter", -2), ("mnist_lstm", -1)]
)
def test_saturated_model_is_exact_before_its_last_operators(name, keep):
    check(cut(shared_model(name), keep), inferences=inferences_for(name))


@pytest.mark.parametrize("config", ["ethos-u55-128", "ethos-u85-256"])
@pytest.mark.parametrize("build", [accumulator, branch, loop, two_signatures])
def test_state_and_control_flow_survive(build, config):
    check(build(), config)


def compile_to_text(model, config="ethos-u55-256"):
    imported = run_tool("ethosu-translate", "--import-tflite", model)
    return run_tool("ethosu-opt", f"--ethosu-pipeline=accelerator-config={config}", stdin=imported)


@pytest.mark.parametrize("name", ["kws", "resnet", "mobilenet_v1_uint8", "wakeword_stateful"])
def test_pipeline_through_text_gives_the_same_bytes(name, tmp_path):
    model, output = shared_model(name), tmp_path / "out.tflite"
    run_tool("ethosu-compile", model, "-o", output)
    exported = run_tool("ethosu-translate", "--export-tflite", stdin=compile_to_text(model))
    assert exported == output.read_bytes()


@pytest.mark.parametrize("config", U85_CONFIGS)
def test_depthwise_weights_for_a_u85_survive_text(config, tmp_path):
    """Its blocks may be shallower than the micro-blocks of a convolution."""
    g, model = Graph(), tmp_path / "model.tflite"
    model.write_bytes(g.build(g.depthwise(g.input([1, 11, 6, 24]))))
    exported = run_tool("ethosu-translate", "--export-tflite", stdin=compile_to_text(model, config))
    assert exported == compile_model(model, config)


def test_command_stream_is_the_payload_without_its_header():
    model = shared_model("kws")
    words = run_tool("ethosu-translate", "--emit-command-stream", stdin=compile_to_text(model))
    (operator,) = Model(compile_model(model, "ethos-u55-256")).operators()
    assert operator.name == NPU_OPERATOR
    assert words == operator.inputs[0].constant().tobytes()[PAYLOAD_HEADER:]
