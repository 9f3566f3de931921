"""Import, then export, loses nothing that the official reader can see."""

import struct

import numpy as np
import pytest
from ai_edge_litert import interpreter as litert
from ai_edge_litert import schema_py_generated as schema
from tflite_micro import runtime as micro

from ethosu_mlir.verify.tflite.flatbuffer import ALIGNMENT, OPERATOR_NAMES, pack, unpack
from support.environment import ROOT, run_tool, shared, shared_files, shared_model
from support.harness import assert_exact
from support.tflite import graphs
from support.tflite.builder import Graph
from support.tflite.schema import make_buffer, make_code

PLAN = b"OfflineMemoryAllocation"
FILES = shared_files("models/*.tflite", "cases/*.tflite", "precompiled/**/*.tflite")


def to_text(data):
    return run_tool("ethosu-translate", "--import-tflite", stdin=data)


def from_text(text):
    return run_tool("ethosu-translate", "--export-tflite", stdin=text)


def plain(value):
    """Comparable data, with exact floats. What is absent equals what is empty."""
    if isinstance(value, np.ndarray):
        return value.tobytes() or None
    if isinstance(value, float):
        return struct.pack("f", value) if value else None
    if isinstance(value, list):
        return [plain(item) for item in value] or None
    if hasattr(value, "__dict__"):
        return {key: kept for key, item in vars(value).items() if (kept := plain(item))} or None
    return value


def listed(vector):
    return [] if vector is None else list(vector)


def tensor_order(subgraph):
    """The tensors in an order that does not depend on their numbers."""
    used = listed(subgraph.inputs)
    for op in listed(subgraph.operators):
        used += listed(op.inputs) + listed(op.outputs) + listed(op.intermediates)
    used += listed(subgraph.outputs)
    by_name = sorted(range(len(subgraph.tensors)), key=lambda i: subgraph.tensors[i].name or b"")
    return [index for index in dict.fromkeys(used + by_name) if index != -1]


def canonical(data):
    """A whole model, with tensors, buffers and operator codes numbered by first use."""
    model = unpack(data)
    buffers = {}

    def buffer(index):
        contents = plain(model.buffers[index].data)
        return contents and (buffers.setdefault(index, len(buffers)), contents)

    plans = [entry for entry in listed(model.metadata) if entry.name == PLAN]
    offsets = iter(model.buffers[plans[0].buffer].data.view("<i4")[3:] if plans else ())
    for number, subgraph in enumerate(model.subgraphs):
        order = tensor_order(subgraph)
        new = {old: new for new, old in enumerate(order)} | {-1: -1}
        for tensor in subgraph.tensors:
            tensor.arenaOffset = next(offsets, -1)
        subgraph.tensors = [subgraph.tensors[index] for index in order]
        for tensor in subgraph.tensors:
            tensor.buffer = buffer(tensor.buffer)
        for owner in [subgraph, *listed(subgraph.operators)]:
            for field in {"inputs", "outputs", "intermediates"} & set(vars(owner)):
                setattr(owner, field, [new[index] for index in listed(getattr(owner, field))])
        for op in listed(subgraph.operators):
            code = model.operatorCodes[op.opcodeIndex]
            builtin = max(code.builtinCode, code.deprecatedBuiltinCode)
            op.opcodeIndex = (builtin, code.customCode or None, code.version)
        for signature in listed(model.signatureDefs):
            if signature.subgraphIndex == number:
                for port in listed(signature.inputs) + listed(signature.outputs):
                    port.tensorIndex = new[port.tensorIndex]

    model.metadata = [(m.name, buffer(m.buffer)) for m in listed(model.metadata) if m not in plans]
    model.metadataBuffer = [buffer(index) for index in listed(model.metadataBuffer)]
    model.buffers = model.operatorCodes = None
    return plain(model)


def assert_survives(data):
    exported = from_text(to_text(data))
    same = canonical(exported) == canonical(data)  # Too large for pytest to explain.
    assert same

    model = schema.Model.GetRootAs(exported)
    assert model.Buffers(0).DataLength() == 0
    start = np.frombuffer(exported, np.uint8).ctypes.data
    for index in range(1, model.BuffersLength()):
        assert (model.Buffers(index).DataAsNumpy().ctypes.data - start) % ALIGNMENT == 0
    return exported


@pytest.mark.parametrize("name", FILES, ids=str)
def test_third_party_file(name):
    assert_survives(shared(name).read_bytes())


@pytest.mark.parametrize("build", [graphs.branch, graphs.loop, graphs.two_signatures])
def test_export_is_a_fixed_point(build):
    exported = assert_survives(build())
    assert from_text(to_text(exported)) == exported


@pytest.mark.parametrize("name", ["kws", "mnist_lstm", "wakeword_stateful"])
def test_exported_file_computes_the_same(name):
    data = shared_model(name).read_bytes()
    assert_exact(data, from_text(to_text(data)), inferences=3)


def test_litert_knows_the_version_of_every_handwritten_op():
    model = from_text((ROOT / "test/Dialect/TFL/builtin-ops.mlir").read_bytes())
    # The constructor looks each operator up, and raises if it has no such version.
    assert len(litert.Interpreter(model_content=model).get_input_details()) == 2


def test_handwritten_model_runs_on_both_interpreters():
    model = from_text(b"""
        !x = tensor<1x2x!quant.uniform<i8:f32, 0.5:-3>>
        !w = !quant.uniform<i8:f32, 0.25>
        func.func @main(%x: !x) -> !x {
          %w = tfl.pseudo_const dense<[[4, 8], [-4, 0]]> : tensor<2x2xi8> as !w
          %none = tfl.no_value
          %y = tfl.fully_connected %x, %w, %none {fused_activation_function = "RELU"}
              : (!x, tensor<2x2x!w>, none) -> !x
          return %y : !x
        }""")
    x, expected = np.int8([[-1, 3]]), [[11, -3]]

    small = micro.Interpreter.from_bytes(model)
    small.set_input(x, 0)
    small.invoke()
    assert small.get_output(0).tolist() == expected

    large = litert.Interpreter(model_content=model)
    large.allocate_tensors()
    large.set_tensor(large.get_input_details()[0]["index"], x)
    large.invoke()
    assert large.get_tensor(large.get_output_details()[0]["index"]).tolist() == expected


def fill(options, rng):
    """Gives every scalar option a value other than its default."""
    for field, default in vars(options).items():
        if isinstance(default, bool):
            setattr(options, field, not default)
        elif isinstance(default, float):
            setattr(options, field, float(rng.random()))
        elif default is not None:
            setattr(options, field, 0 if "ubgraph" in field else default ^ 1)
    return options


def test_every_options_table():
    g = Graph()
    x = g.input([1])
    for union, field in (("BuiltinOptions", ""), ("BuiltinOptions2", "2")):
        for table, number in vars(getattr(schema, union)).items():
            if table.endswith("Options"):
                g.emit("DELEGATE", [x], [])
                options = fill(getattr(schema, f"{table}T")(), g.rng)
                setattr(g.raw.operators[-1], f"builtinOptions{field}Type", number)
                setattr(g.raw.operators[-1], f"builtinOptions{field}", options)
    assert_survives(g.build(x))


@pytest.mark.parametrize(
    "quantisation",
    [
        {"scale": [0.0], "zeroPoint": [1]},
        {"scale": [-0.5], "zeroPoint": [0]},
        {"scale": [np.inf, np.nan], "zeroPoint": [0, 0]},
        {"scale": [1e-45, 3.4028235e38], "zeroPoint": [-(2**40), 300]},
        {"scale": [123456792.0, 0.1], "zeroPoint": [7]},
        {"scale": [0.5]},
        {"scale": [0.5], "zeroPoint": [0], "quantizedDimension": 1},
        {"scale": [0.5, 0.25], "zeroPoint": [0, 0], "quantizedDimension": 1},
        {"scale": [0.5, 0.25], "zeroPoint": [0, 0], "quantizedDimension": -7},
        {"min": [-1.0], "max": [1.0]},
        {"detailsType": 1, "details": schema.CustomQuantizationT([1, 200])},
    ],
)
def test_odd_quantisation(quantisation):
    g = Graph()
    x = g.input([2, 3])
    g.raw.tensors[0].quantization = schema.QuantizationParametersT(**quantisation)
    assert_survives(g.build(x))


def test_every_element_type():
    g = Graph()
    for name, number in vars(schema.TensorType).items():
        if name.isupper():
            g.input([2])
            g.raw.tensors[-1].type = number
    assert_survives(g.build())


def test_rare_parts_of_a_file():
    g = Graph()
    x = g.input([4])
    packed, sparse = g.constant([0x21, 0x03], "int8"), g.constant([5], "int8")
    g.raw.tensors[packed.index].shape = [3]
    g.raw.tensors[packed.index].type = schema.TensorType.INT4
    g.raw.tensors[sparse.index].shape = [4]
    indices = schema.Uint16VectorT([2])
    dimension = schema.DimensionMetadataT(1, 0, 1, schema.Int32VectorT([0, 1]), 2, indices)
    g.raw.tensors[sparse.index].sparsity = schema.SparsityParametersT([0], None, [dimension])
    g.constant([1, 2, 3])

    inner = g.tensor([4])
    g.emit("Unheard", [x, None, packed, sparse, x], [inner, None], custom_options=[255, 0])
    g.raw.operators[-1].mutatingVariableInputs = [True, False, False, False, False]
    g.raw.operators[-1].debugMetadataIndex = 3
    g.model.operatorCodes.append(schema.OperatorCodeT(127, None, 9, max(OPERATOR_NAMES) + 1))
    g.raw.operators.append(schema.OperatorT(1, [inner.index], []))
    g.model.operatorCodes.append(make_code("ADD"))
    y = g.tensor([4])
    g.raw.operators.append(schema.OperatorT(2, [x.index, x.index], [y.index]))

    g.finish(y, x, y, signature="key")
    g.model.signatureDefs[0].outputs.append(schema.TensorMapT("inner", inner.index))
    g.model.buffers.append(make_buffer(np.arange(5)))
    g.model.metadataBuffer = [len(g.model.buffers) - 1]
    g.model.description = 'line\n"quoted" \u00e9'
    assert_survives(pack(g.model))


def test_data_after_the_flatbuffer():
    g = Graph()
    g.finish(g.constant([1, 2, 3]))
    data = g.model.buffers[1].data.tobytes()
    g.model.buffers[1] = schema.BufferT(offset=1024, size=len(data))
    assert_survives(pack(g.model).ljust(1024, b"\0") + data)
