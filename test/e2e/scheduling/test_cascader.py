"""Every plan on the front is exact, and needs no more SRAM than it says."""

import os
import re
from dataclasses import dataclass

import pytest

from ethosu_mlir.verify.tflite.model import NPU_OPERATOR, Model
from support.corpus import MEMORY_MODES
from support.environment import (
    CONFIGS,
    U85_CONFIGS,
    assert_one_line_error,
    run_tool,
    shared_model,
    try_tool,
)
from support.generators.tflite_branching import CPU_OPERATOR, branching_model
from support.harness import assert_exact, compile_model, disassemble
from support.tflite.builder import Graph
from support.tflite.surgery import edit_plan, read

SYSTEMS = [
    *(["--accelerator-config", config] for config in CONFIGS),
    *(
        ["--accelerator-config", config, "--system-config", system, "--memory-mode", mode]
        for config, system, mode in MEMORY_MODES
    ),
]
U85_SYSTEMS = [
    [f"--accelerator-config={config}", f"--system-config={system}", f"--memory-mode={mode}"]
    for config in U85_CONFIGS
    for system, mode in (
        ("Ethos_U85_SYS_Flash_High", "Shared_Sram"),
        ("Ethos_U85_SYS_DRAM_Mid", "Dedicated_Sram_384KB"),
    )
]
SRAM_ONLY = "--system-config=Ethos_U85_SYS_DRAM_Low", "--memory-mode=Sram_Only"
# Raise this to search for longer.
SEEDS = int(os.environ.get("ETHOSU_TEST_SEEDS", 4 * len(SYSTEMS)))


@dataclass
class Compiled:
    data: bytes
    # As printed: the fast region if there is one, and otherwise the arena.
    sram: int


class Compiler:
    """Compiles one model for one system, and checks the summary against the file."""

    def __init__(self, model, system, folder):
        self.source, self.output = folder / "model.tflite", folder / "out.tflite"
        self.source.write_bytes(read(model))
        self.arguments = [self.source, *system, "--ignore-ops", CPU_OPERATOR, "-o", self.output]

    def compile(self, *flags):
        summary = run_tool("ethosu-compile", *self.arguments, *flags).decode()
        printed = {
            label: int(figure.replace(",", ""))
            for label, figure in re.findall(r"(Arena|Cache): +([\d,]+) bytes", summary)
        }
        data = self.output.read_bytes()
        arena, cache = needs(data)
        assert arena <= printed["Arena"]
        assert cache <= printed.get("Cache", 0)
        return Compiled(data, printed.get("Cache", printed["Arena"]))

    def refuse(self, limit):
        self.output.unlink(missing_ok=True)
        result = try_tool("ethosu-compile", *self.arguments, "--arena-cache-size", limit)
        assert not self.output.exists()
        return result


def needs(compiled):
    """The bytes of the arena and of the fast region that the file asks of the runtime."""
    words = []
    edit_plan(compiled, words.extend)
    model = Model(compiled)
    regions = [op.inputs[2:4] for op in model.operators() if op.name == NPU_OPERATOR]
    caches = {fast for arena, fast in regions if fast is not arena}
    ends = [
        offset + tensor.byte_size
        for tensor, offset in zip(model.tensors(), words[3:], strict=True)
        if offset >= 0 and tensor not in caches
    ]
    return max(ends), max((tensor.byte_size for tensor in caches), default=0)


def check_front(model, system, folder, shares):
    compiler = Compiler(model, system, folder)
    plans = [compiler.compile("--optimise", goal) for goal in ("Smallest", "Size", "Performance")]
    least, middle, most = (plan.sram for plan in plans)
    assert least <= middle <= most
    for share in shares:
        limit = least + int(share * (most - least))
        plans.append(compiler.compile("--arena-cache-size", limit))
        assert least <= plans[-1].sram <= limit
    for data in dict.fromkeys(plan.data for plan in plans):
        assert_exact(model, data, inferences=2)


@pytest.mark.parametrize("seed", range(SEEDS))
def test_branching_graph_is_exact_along_the_front(seed, tmp_path):
    check_front(branching_model(seed), SYSTEMS[seed % len(SYSTEMS)], tmp_path, [0.15, 0.5])


@pytest.mark.parametrize("seed", range(len(U85_SYSTEMS)))
def test_branching_graph_is_exact_along_the_front_of_a_u85(seed, tmp_path):
    check_front(branching_model(seed), U85_SYSTEMS[seed], tmp_path, [0.3])


@pytest.mark.parametrize(
    ("name", "system"), [("resnet", 2), ("kws", 0), ("vww", 8), ("streaming_wakeword", 6)]
)
def test_real_model_is_exact_along_the_front(name, system, tmp_path):
    check_front(shared_model(name), SYSTEMS[system], tmp_path, [0.3])


@pytest.mark.parametrize("config", ["ethos-u55-128", "ethos-u85-256"])
def test_expanded_branch_may_join_its_own_input(config):
    g = Graph()
    x = g.depthwise(g.input([1, 2, 3, 124]))
    branch = g.depthwise(g.conv2d(x, 148, kernel=1), scale=x.scale, zero_point=x.zero_point)
    joined = g.tensor([1, 2, 3, 272], "int8", x.scale, x.zero_point)
    g.emit("CONCATENATION", [x, branch], [joined], axis=3)
    model = g.build(joined)
    assert_exact(model, compile_model(model, config, "--optimise=Smallest"))


def test_a_chain_with_a_constant_takes_slices():
    g = Graph()
    x = g.depthwise(g.conv2d(g.input([1, 6, 3, 140]), 257, kernel=1))
    model = g.build(g.op("ADD", [x, g.random_constant(x.shape, "int8")]))
    compiled = compile_model(model, "ethos-u85-256", *SRAM_ONLY, "--optimise=Smallest")
    assert_exact(model, compiled)
    assert re.search(r"depthwise +ifm\(\d+x3x16x.* ofm\(\S+ chain", disassemble(compiled))


def test_too_small_a_limit_names_the_least_that_would_do(tmp_path):
    compiler = Compiler(branching_model(0), SYSTEMS[2], tmp_path)
    least = compiler.compile("--optimise", "Smallest").sram
    for limit in (0, least - 1):
        assert_one_line_error(compiler.refuse(limit), f"at least {least} bytes", limit)
    assert compiler.compile("--arena-cache-size", least).sram == least


def list_passes(pipeline):
    """The passes that a pipeline expands to, each with its options."""
    dump = try_tool("ethosu-opt", pipeline, "--dump-pass-pipeline", stdin=b"").stderr.decode()
    return re.findall(r"^  (.+?),?$", dump, re.MULTILINE)


@pytest.mark.parametrize(
    ("seed", "config"), list(enumerate([*CONFIGS[1::2], "ethos-u85-128", "ethos-u85-1024"]))
)
def test_resuming_from_the_text_after_each_pass_gives_the_same_bytes(seed, config):
    model = branching_model(seed, steps=16)
    options = {"optimise": "Size", "ignore-ops": CPU_OPERATOR}
    settings = " ".join(f"{name}={value}" for name, value in options.items())
    passes = list_passes(f"--ethosu-pipeline=accelerator-config={config} {settings}")
    assert "npu-synchronize" in passes

    text = run_tool("ethosu-translate", "--import-tflite", stdin=model)
    for step in passes:
        text = run_tool("ethosu-opt", f"--pass-pipeline=builtin.module({step})", stdin=text)
    expected = compile_model(model, config, *(f"--{name}={v}" for name, v in options.items()))
    assert run_tool("ethosu-translate", "--export-tflite", stdin=text) == expected


def test_the_number_of_threads_changes_no_byte():
    g = Graph()
    x = g.input([1, 12, 12, 40])
    for channels in (96, 64, 120, 48):
        x = g.conv2d(x, channels, kernel=3)
    model = g.build(x)
    text = run_tool("ethosu-translate", "--import-tflite", stdin=model)
    for threads in ([], ["--mlir-disable-threading"]):
        flag = f"--ethosu-pipeline=accelerator-config={CONFIGS[-1]}"
        compiled = run_tool("ethosu-opt", flag, *threads, stdin=text)
        exported = run_tool("ethosu-translate", "--export-tflite", stdin=compiled)
        assert exported == compile_model(model, CONFIGS[-1])
