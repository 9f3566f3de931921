"""What a .tflite file carries beside its graphs: signatures, and a zip archive of labels."""

import io
import tempfile
import zipfile
from pathlib import Path

import pytest
from ai_edge_litert import schema_py_generated as schema

from ethosu_mlir.verify.tflite.flatbuffer import pack, unpack
from ethosu_mlir.verify.tflite.model import Model
from support.environment import assert_one_line_error, run_tool, try_tool
from support.harness import assert_exact, compile_model, reference
from support.tflite.builder import Graph
from support.tflite.graphs import two_towers


def try_compile(model, *flags):
    with tempfile.NamedTemporaryFile() as file:
        Path(file.name).write_bytes(model)
        return try_tool("ethosu-compile", file.name, "-o", "-", *flags)


def compile_with_warnings(g, *flags):
    """Returns the labels of the compiled signature, and the lines on standard error."""
    model = pack(g.model)
    result = try_compile(model, *flags)
    assert result.returncode == 0, result.stderr
    assert flags or assert_exact(model, result.stdout, 2)
    warnings = [line for line in result.stderr.decode().splitlines() if "warning" in line]
    return Model(result.stdout).signatures[0].labels, warnings


def sign(g, inputs, outputs):
    maps = [[schema.TensorMapT(*item) for item in side.items()] for side in (inputs, outputs)]
    g.model.signatureDefs = [schema.SignatureDefT(*maps, "serve", 0)]


def test_signature_inside_added_conversions_is_repaired():
    g = Graph()
    a, b = (g.op("QUANTIZE", [g.input([1, 4, 4, 3], "float32")], dtype="int8") for _ in range(2))
    p, q = g.conv2d(a, 3), g.conv2d(b, 3)
    g.finish(g.op("DEQUANTIZE", [p]), g.op("DEQUANTIZE", [q]))
    sign(g, {"b": b.index, "a": a.index}, {"q": q.index, "p": p.index})
    for flags in ([], ["--io-type=int8"]):
        labels, warnings = compile_with_warnings(g, *flags)
        assert labels == {"input a": 0, "input b": 1, "output p": 0, "output q": 1}
        assert len(warnings) == 4
        assert "signature 'serve' gives 'b'" in warnings[0]


def test_signature_of_removed_conversions_is_repaired():
    g = Graph()
    x = g.input([1, 4, 4, 3])
    outputs = [g.conv2d(x, channels) for channels in (3, 3, 5, 7)]
    g.finish(*outputs)
    old = [g.tensor(y.shape, "float32").index for y in outputs[:3]]
    g.raw.tensors[outputs[1].index].name = g.raw.tensors[old[1]].name + "_int8"
    sign(g, {"x": x.index}, {"gone": 99, "shape": old[2], "name": old[1], "rest": old[0]})
    labels, warnings = compile_with_warnings(g)
    positions = [labels[f"output {name}"] for name in ("rest", "name", "shape", "gone")]
    assert positions == [0, 1, 2, 3]
    assert len(warnings) == 4


def test_entry_without_an_edge_is_left_out():
    g = Graph()
    x = g.input([1, 4, 4, 3])
    inner = g.conv2d(x, 3)
    y = g.conv2d(inner, 3)
    g.finish(y)
    sign(g, {"x": x.index}, {"inner": inner.index, "y": y.index})
    labels, (warning,) = compile_with_warnings(g)
    assert labels == {"input x": 0, "output y": 0}
    assert "'inner'" in warning
    assert "left out" in warning


def test_sound_entry_may_not_move():
    g = Graph()
    x = g.input([8])
    model = g.build(g.op("ABS", [x]), g.op("TANH", [x]), signature="serve")
    raw = unpack(compile_model(model))
    first, second = raw.signatureDefs[0].outputs
    first.tensorIndex = second.tensorIndex
    assert "other names or tensors" in reference(model, 2).verify(pack(raw)).failure


FILES = {"labels.txt": b"cat\ndog\n" * 9000, "\u00e9tiquettes.txt": b"chat\n", "empty": b""}


def with_zip(start, compression=zipfile.ZIP_STORED):
    file = io.BytesIO(start)
    with zipfile.ZipFile(file, "a", compression) as archive:
        for name, data in FILES.items():
            archive.writestr(name, data)
    return file.getvalue()


@pytest.mark.parametrize("compression", [zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED])
@pytest.mark.parametrize("concatenated", [False, True])
def test_appended_zip_is_kept(compression, concatenated):
    plain = two_towers()
    model = plain + with_zip(b"", compression) if concatenated else with_zip(plain, compression)
    compiled = compile_model(model)
    assert_exact(model, compiled, 2)
    with zipfile.ZipFile(io.BytesIO(compiled)) as archive:
        assert {name: archive.read(name) for name in archive.namelist()} == FILES
        assert {info.compress_type for info in archive.infolist()} == {compression}
        assert compiled[: archive.infolist()[0].header_offset] == compile_model(plain)
    # TFLite's metadata readers count from the start of the file, and look no further.
    directory = int.from_bytes(compiled[-6:-2], "little")
    assert compiled[directory:].startswith(b"PK\1\2")


def test_appended_zip_survives_as_text():
    model = with_zip(two_towers())
    text = run_tool("ethosu-translate", "--import-tflite", stdin=model)
    text = run_tool("ethosu-opt", "--ethosu-pipeline=accelerator-config=ethos-u55-128", stdin=text)
    assert run_tool("ethosu-translate", "--export-tflite", stdin=text) == compile_model(model)


def test_damaged_zip_is_not_dropped_in_silence():
    model = with_zip(two_towers()).replace(b"PK\3\4", b"PK\0\0")
    assert_one_line_error(try_compile(model), "zip", "damaged")
