"""Compiled files as TFLite Micro's planner and Arm's driver meet them.

The verifier models both. Each fault is put back by surgery, to show that it would be caught.
"""

import io
import json

import numpy as np
import pytest
from ai_edge_litert import schema_py_generated as schema
from tflite_micro.python.tflite_micro import runtime as micro

import ethosu_mlir
from ethosu_mlir.verify.tflite.flatbuffer import pack, unpack
from ethosu_mlir.verify.tflite.memory import PLAN, Arena
from ethosu_mlir.verify.tflite.model import NPU_OPERATOR, Model
from support.environment import run_tool
from support.harness import assert_exact, compile_model, compile_with_vela, reference
from support.tflite.builder import Graph
from support.tflite.graphs import accumulator, two_signatures, two_towers
from support.tflite.layers import lstm
from support.tflite.schema import make_buffer
from support.tflite.surgery import operator_names, with_plan

U55, U65 = "ethos-u55-128", "ethos-u65-256"
COP2 = "have Arm's core driver 2.0 or later: older ones refuse COP2"


def npu_operators(compiled):
    return [op for op in Model(compiled).operators() if op.name == NPU_OPERATOR]


def failure(model, compiled):
    report = reference(model, 2).verify(compiled)
    assert not report.ok
    return report.failure


# The fast region.


@pytest.mark.parametrize("flags", [(U55,), (U65,), (U65, "--memory-mode=Shared_Sram")])
def test_unused_fast_tensor_is_empty(flags):
    g = Graph()
    model = g.build(g.op("ADD", [g.input([1, 64, 64, 64]), g.input([1, 64, 64, 64])]))
    compiled = compile_model(model, *flags)
    fast = npu_operators(compiled)[0].inputs[3]
    assert fast.size == 0
    # Only as a variable does it get an address, which matters where nothing replaces that.
    assert fast.is_variable == (flags != (U65,))
    assert_exact(model, compiled, 2)

    raw = unpack(compiled)
    operator = raw.subgraphs[0].operators[0]
    operator.inputs = operator.inputs[[0, 1, 2, 2, 4, 5]]
    if flags[0] == U65:
        assert "Fast memory area too small" in failure(model, pack(raw))
    else:
        assert_exact(model, pack(raw), 2)


def test_mirror_of_vela_is_for_firmware_without_fast_memory():
    g = Graph()
    model = g.build(g.op("ADD", [g.input([1, 64, 64, 64]), g.input([1, 64, 64, 64])]))
    flags = ["--config=Arm/vela.ini", "--system-config=Ethos_U65_High_End"]
    compiled = compile_with_vela(model, U65, *flags, "--memory-mode=Shared_Sram")
    assert npu_operators(compiled)[0].inputs[3].size > 393216
    assert_exact(model, compiled, 2)


# Lifetimes.


def survives_in_micro(compiled, pick):
    """Whether the tensors that `pick` chooses keep their bytes through the real interpreter.

    That has no `ethos-u` kernel. FLOOR stands in: it ignores further operands, so the planner sees
    the same lifetimes. A copy at the start of the second inference shows what is left.
    """
    model, raw = Model(compiled), unpack(compiled)
    offsets = Arena(model).offsets
    plans = [[offsets.get(tensor, -1) for tensor in each.tensors] for each in model.subgraphs]
    spare = iter(range(2**16, 2**20, 2**12))

    def graph(index):
        g = Graph()
        g.model, g.raw = raw, raw.subgraphs[index]
        return g

    for index, subgraph in enumerate(model.subgraphs):
        g = graph(index)
        for position, operator in enumerate(subgraph.operators):
            if operator.name == NPU_OPERATOR:
                g.emit("FLOOR", [g.constant([0.5], "float32")], [g.tensor([1], "float32")])
                plans[index] += [-1, next(spare)]
                floor = g.raw.operators[position] = g.raw.operators.pop()
                floor.inputs = [*floor.inputs, *operator.raw.inputs]
                floor.outputs = [*floor.outputs, *operator.raw.outputs]

    # The probes are tensors of the first subgraph that lie over the chosen ones.
    g, chosen = graph(0), pick(model)
    own_inputs, g.raw.inputs = len(g.raw.inputs), list(g.raw.inputs)
    copies = []
    for tensor in chosen:
        copies.append(g.tensor([tensor.byte_size]))
        g.emit("RESHAPE", [g.input([tensor.byte_size])], copies[-1:])
        g.raw.operators.insert(0, g.raw.operators.pop())
        plans[0] += [next(spare), offsets[tensor]]
    g.finish(*copies)
    words = [0, len(plans), sum(map(len, plans)), *(offset for plan in plans for offset in plan)]
    raw.metadata = [schema.MetadataT(PLAN, len(raw.buffers))]
    raw.buffers.append(make_buffer(np.array(words, "<i4")))
    raw.operatorCodes = [
        raw.operatorCodes[-1] if code.customCode else code for code in raw.operatorCodes
    ]

    interpreter = micro.Interpreter.from_bytes(pack(raw), arena_size=2**21)
    for index, tensor in enumerate(chosen):
        interpreter.set_input(np.full(tensor.byte_size, 77, np.int8), own_inputs + index)
    interpreter.invoke()
    interpreter.invoke()
    return all((interpreter.get_output(index) == 77).all() for index in range(len(chosen)))


def state(model):
    return [tensor for tensor in model.tensors() if tensor.is_variable and tensor.size]


def inputs(model):
    return model.subgraphs[0].inputs


def assert_protected(model, compiled, pick, role):
    """The last operator is what protects the tensors, and the verifier knows it."""
    assert_exact(model, compiled, 2)
    assert survives_in_micro(compiled, pick)
    raw = unpack(compiled)
    assert not len(raw.subgraphs[0].operators.pop().outputs)
    assert not survives_in_micro(pack(raw), pick)
    assert f"over the {role}" in failure(model, pack(raw))


def float_sum(g, x):
    return g.op("SUM", [g.op("DEQUANTIZE", [x]), [1]], keep_dims=True)


def test_state_survives_temporaries_after_the_npu(g):
    model = g.build(float_sum(g, lstm(g, g.input([1, 2, 16]), 32)))
    assert_protected(model, compile_model(model), state, "state")


def test_state_in_a_branch_survives_temporaries_outside_it(g):
    sides = [g.subgraph(), g.subgraph()]
    for side in sides:
        side.between, side.choose = g.between, g.choose
        y = lstm(side, side.input([1, 6, 16], scale=0.02, zero_point=0), 32)
        side.finish(side.op("DEQUANTIZE", [y]))
    y = g.tensor([1, 6, 32], "float32")
    operands = [g.input([1], "bool"), g.input([1, 6, 16], scale=0.02, zero_point=0)]
    g.emit("IF", operands, [y], then_subgraph_index=1, else_subgraph_index=2)
    model = g.build(g.op("MEAN", [g.op("QUANTIZE", [y], dtype="int8"), [0]], keep_dims=True))
    compiled = compile_model(model, U55, "--ignore-ops=MEAN")
    assert_protected(model, compiled, state, "state")


@pytest.mark.parametrize("more", [(), ("--separate-io-regions",), ("--ignore-ops=CONV_2D",)])
def test_preserved_input_survives_temporaries(more):
    g = Graph()
    model = g.build(g.op("MEAN", [g.conv2d(g.input([1, 4, 4, 64]), 64), [1]], keep_dims=True))
    compiled = compile_model(model, U55, "--preserve-inputs", "--ignore-ops=MEAN", *more)
    assert_protected(model, compiled, inputs, "preserved input")


def test_temporaries_before_and_between_npu_operators_need_no_protection(g):
    x = g.op("MEAN", [g.input([2, 6, 16]), [0]], keep_dims=True)
    x = g.op("MEAN", [lstm(g, x, 32), [1]], keep_dims=True)
    model = g.build(g.op("DEQUANTIZE", [g.fully_connected(x, 4)]))
    compiled = compile_model(model, U55, "--preserve-inputs", "--ignore-ops=MEAN,DEQUANTIZE")
    assert operator_names(compiled) == ["MEAN", NPU_OPERATOR, "MEAN", NPU_OPERATOR, "DEQUANTIZE"]
    assert survives_in_micro(compiled, lambda model: [*state(model), *inputs(model)])
    assert_exact(model, compiled, 2)


def test_model_without_lasting_tensors_gets_no_further_operator():
    g = Graph()
    model = g.build(float_sum(g, g.conv2d(g.input([1, 4, 4, 8]), 8)))
    assert operator_names(compile_model(model)) == [NPU_OPERATOR, "SUM"]


def test_plan_that_reuses_a_preserved_input_is_rejected():
    g = Graph()
    x = g.input([16])
    y = g.op("TANH", [g.op("ABS", [x])])
    model = g.build(y)
    raw = unpack(with_plan(model, {x.index: 0, x.index + 1: 16, y.index: 0}))
    assert_exact(model, pack(raw), 2)
    raw.metadata.append(schema.MetadataT("ethosu.preserve_inputs", 0))
    assert "was overwritten" in failure(model, pack(raw))


# Base addresses and cache ranges.


def many_outputs(g):
    x = g.input([1, 6, 6, 8])
    return g.build(*(g.conv2d(x, 8) for _ in range(6)))


def wide_edges(g):
    return g.build(g.conv2d(g.input([1, 6, 6, 8], "int16"), 8))


@pytest.mark.parametrize(
    ("build", "cause"),
    [
        (many_outputs, "data cache"),
        (wide_edges, "data cache"),
        (lambda g: two_towers(), "as region"),
        (lambda g: g.build(lstm(g, g.input([1, 3, 8]), 6)), "as region"),
    ],
)
def test_separate_regions_are_whole_tensors_of_bytes(g, build, cause):
    model = build(g)
    compiled = compile_model(model, U55, "--separate-io-regions")
    assert assert_exact(model, compiled, 2).needs == [COP2]
    read = Model(compiled)
    (operator,), offsets = read.operators(), Arena(read).offsets
    edges = [t for t in operator.inputs[6:] if not t.is_variable], operator.outputs
    for region, tensors in zip(operator.inputs[4:6], edges, strict=True):
        start, end = offsets[region], offsets[region] + region.size
        assert start % 32 == 0
        assert start == min(offsets[tensor] for tensor in tensors)
        assert end == max(offsets[tensor] + tensor.byte_size for tensor in tensors)

    arrays = reference(model, 2).inferences[0]
    np.testing.assert_equal(ethosu_mlir.run(compiled, *arrays.stimulus.arrays), arrays.outputs)

    raw = unpack(compiled)
    raw.subgraphs[0].operators[0].inputs = np.delete(operator.raw.inputs, [4, 5])
    assert cause in failure(model, pack(raw))


def test_byte_tensors_are_their_own_separate_regions():
    g = Graph()
    model = g.build(g.conv2d(g.input([1, 3, 3, 5]), 5))
    compiled = compile_model(model, U55, "--separate-io-regions")
    assert len(npu_operators(compiled)[0].inputs) == 5
    assert assert_exact(model, compiled, 2).needs == [COP2]


def test_regions_that_need_copying_are_named():
    compiled = compile_with_vela(two_towers(), U55, "--cop-format=COP2", "--separate-io-regions")
    assert "as region 3" in " ".join(assert_exact(two_towers(), compiled, 2).needs)


def test_constants_start_on_a_cache_line():
    for channels in range(1, 7):
        g = Graph()
        model = g.build(g.conv2d(g.input([1, 3, 3, 5]), channels))
        compiled = compile_model(model)
        view = Model(compiled)
        assert all(view.is_aligned(t.data, 32) for t in view.subgraphs[0].operators[0].inputs[:2])
    assert not assert_exact(model, compiled, 2).needs

    # A flatbuffer's offsets are relative, so all but the root's survive a shift.
    root = int.from_bytes(compiled[:4], "little") + 16
    shifted = root.to_bytes(4, "little") + compiled[4:8] + bytes(16) + compiled[8:]
    assert "region 0 is not aligned" in assert_exact(model, shifted, 2).needs[0]


# What the firmware must do.


def assert_needs(tmp_path, model, flags, *phrases):
    """The summary, the JSON report and the page have one need for each phrase, and no other."""
    (tmp_path / "model").write_bytes(model)
    page, report = tmp_path / "page.html", tmp_path / "report.json"
    more = ["--report", page, f"--json={report}", "-o", tmp_path / "out"]
    summary = run_tool("ethosu-compile", tmp_path / "model", *flags, *more).decode()
    needs = json.loads(report.read_text())["firmware_needs"]
    assert ("The firmware must:" in summary) == bool(phrases)
    for need, phrase in zip(needs, phrases, strict=True):
        assert phrase in need
        assert f"\n  {need}\n" in summary
        assert need.partition("(")[0] in page.read_text()


@pytest.mark.parametrize("output", ["tflite", "raw", "c"])
@pytest.mark.parametrize(
    ("flags", "phrases"),
    [
        ([], []),
        (["--cop-format=COP2"], ["driver 2.0"]),
        (["--separate-io-regions"], ["COP2, which --separate-io-regions implies"]),
        (["--memory-mode=Sram_Only"], ["region 0 through AXI port 0"]),
        (["--accelerator-config", U65], ["bytes of fast memory", "the arena, through AXI port 1"]),
    ],
)
def test_needs_of_the_driver(tmp_path, output, flags, phrases):
    assert_needs(tmp_path, two_towers(), [*flags, "--output-format", output], *phrases)


def test_second_ram_of_an_ethos_u55_must_be_on_port_0(tmp_path):
    (tmp_path / "rams.ini").write_text("[System_Config.Rams]\naxi0_port=Sram\naxi1_port=Dram\n")
    flags = ["--config", tmp_path / "rams.ini", "--system-config=Rams"]
    flags.append("--memory-mode=Dedicated_Sram")
    assert_needs(tmp_path, two_towers(), flags, "fast memory", "RAM that AXI port 0 reaches")


def test_state_in_raw_output_is_the_callers(g, tmp_path):
    model = g.build(lstm(g, g.input([1, 3, 8]), 6))
    assert_needs(tmp_path, model, ["--output-format=raw"], "18 bytes of state")
    compiled = (tmp_path / "out").read_bytes()
    assert "variable_offset" in np.load(io.BytesIO(compiled))
    assert "18 bytes of state" in assert_exact(model, compiled, 2).needs[0]


@pytest.mark.parametrize("output", ["c", "tflite"])
def test_resource_variables_are_counted(tmp_path, output):
    model = accumulator(variable="other")
    assert_needs(tmp_path, model, ["--output-format", output], "for 2 resource variables")
    assert "for 2 resource variables" in assert_exact(model, compile_model(model), 2).needs[0]


def test_missing_kernel_is_named_by_both_tools(tmp_path):
    g = Graph()
    x = g.conv2d(g.input([1, 4, 4, 8], "uint8"), 8)
    model = g.build(g.op("MUL", [x, x]))
    for output in ("c", "tflite"):
        flags = ["--ignore-ops=MUL", "--output-format", output]
        assert_needs(tmp_path, model, flags, "no kernel for MUL with these types (uint8")
    said = run_tool("ethosu-verify", tmp_path / "model", tmp_path / "out", "--inferences=2")
    assert b"a kernel of its own: TFLite Micro cannot run MUL (uint8 -> uint8)" in said
    assert b"only for firmware that does the above" in said


def test_second_signature_is_not_for_micro(tmp_path):
    assert_needs(tmp_path, two_signatures(), [], "a runtime with signatures")
    (need,) = assert_exact(two_signatures(), (tmp_path / "out").read_bytes(), 2).needs
    assert "cannot allocate operator 0 of subgraph 1 (ethos-u)" in need
