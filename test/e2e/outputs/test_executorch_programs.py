"""TOSA's variables go into raw output, and ethosu-run looks inside the .pte that holds that."""

import io
import re
import struct

import flatbuffers
import numpy as np
import pytest

from support.environment import assert_one_line_error, one_of_each, run_tool, try_tool
from support.harness import assert_exact, compile_model
from support.tflite.builder import Graph
from support.tflite.cases import Cases
from support.tflite.layers import lstm

RAW = ("--output-format", "raw")
START = np.arange(-4, 4)
TYPES = "(!t, !t) -> !t"
BODIES = {
    "running maximum": f"""
        %h = tosa.variable_read @h : !t
        %y = tosa.maximum %h, %x : {TYPES}
        tosa.variable_write @h, %y : !t""",
    "delay": """
        %y = tosa.variable_read @h : !t
        tosa.variable_write @h, %x : !t""",
    "swap": """
        %y = tosa.variable_read @h : !t
        %g = tosa.variable_read @g : !t
        tosa.variable_write @h, %g : !t
        tosa.variable_write @g, %x : !t""",
    "written twice": f"""
        %h = tosa.variable_read @h : !t
        tosa.variable_write @h, %x : !t
        %again = tosa.variable_read @h : !t
        %y = tosa.minimum %h, %again : {TYPES}
        %z = tosa.maximum %h, %again : {TYPES}
        tosa.variable_write @h, %z : !t""",
    "never written": f"""
        %h = tosa.variable_read @h : !t
        %y = tosa.maximum %h, %x : {TYPES}""",
}


def stateful(body, element="i32"):
    # The reference model refuses a variable that nothing uses.
    second = "tosa.variable @g = dense<7> : !t" * ("@g" in BODIES[body])
    return f"""
        !t = tensor<2x4x{element}>
        tosa.variable @h = dense<{START.reshape(2, 4).tolist()}> : !t
        {second}
        func.func @main(%x: !t) -> !t {{
          {BODIES[body]}
          return %y : !t
        }}""".encode()


@pytest.mark.parametrize(("number", "body"), list(enumerate(BODIES)))
def test_variables_are_exact(number, body):
    for config in one_of_each(number):
        assert_exact(stateful(body), compile_model(stateful(body), config, *RAW))


def test_variables_are_in_region_5_with_their_first_values():
    model = stateful("delay", "i8")
    data = compile_model(model, "ethos-u55-128", *RAW)
    assert_exact(model, data)
    archive = np.load(io.BytesIO(data))
    assert archive["variable_region"].tolist() == [5]
    assert archive["variable_data_size"].tolist() == [8]
    assert archive["variable_data"].tobytes() == START.astype(np.int8).tobytes()


def test_flag_moves_the_state_of_a_tflite_model():
    g = Cases()
    model = g.build(lstm(g, g.input([1, 3, 8]), 4))
    data = compile_model(model, "ethos-u55-128", *RAW, "--separate-persistent-region")
    assert set(np.load(io.BytesIO(data))["variable_region"]) == {5}
    assert_exact(model, data)


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (["--separate-persistent-region"], "for raw output"),
        ([*RAW, "--separate-io-regions"], "drop that flag"),
    ],
)
def test_flags_that_cannot_keep_the_state(flags, words, tmp_path):
    (tmp_path / "in.mlir").write_bytes(stateful("delay"))
    result = try_tool("ethosu-compile", tmp_path / "in.mlir", *flags, "-o", tmp_path / "out")
    assert_one_line_error(result, words)


def make_delegate(data):
    """The blocks in which ExecuTorch packs raw output."""
    archive = np.load(io.BytesIO(data))

    def describe(role):
        columns = [archive[f"{role}_{key}"] for key in ("shape", "elem_size", "offset", "region")]
        rows = np.column_stack(columns).astype("<i4")
        return struct.pack("<i", len(rows)) + rows.tobytes()

    blocks = {
        "vela_bin_stream": b"",
        "cmd_data": archive["cmd_data"].tobytes(),
        "weight_data": archive["weight_data"].tobytes(),
        "scratch_size": struct.pack("<I", archive["scratch_shape"][0]),
        "inputs": describe("input"),
        "outputs": describe("output"),
    }
    if "variable_data" in archive:
        blocks["persistent_size"] = struct.pack("<I", archive["variable_data_size"][0])
        blocks["persistent_init"] = archive["variable_data"].tobytes()
    blocks["vela_end_stream"] = b""
    return b"".join(
        struct.pack("<16sI12x", name.encode(), len(block)) + block + bytes(-len(block) % 16)
        for name, block in blocks.items()
    )


def make_program(*archives, backend="EthosUBackend", flags=""):
    """A .pte with only the tables that lead to its delegates."""
    builder = flatbuffers.Builder()

    def table(**fields):
        builder.StartObject(8)
        for name, value in fields.items():
            is_number = name.startswith("number")
            add = builder.PrependUint32Slot if is_number else builder.PrependUOffsetTRelativeSlot
            add(int(name[-1]), value, 0)
        return builder.EndObject()

    def vector(tables):
        builder.StartVector(4, len(tables), 4)
        for each in reversed(tables):
            builder.PrependUOffsetTRelative(each)
        return builder.EndVector()

    text = builder.CreateString
    settings = vector([table(field0=text("compile_flags"), field1=text(flags))])
    delegates = [
        table(field0=text(backend), field1=table(number1=index), field2=settings)
        for index in range(len(archives))
    ]
    methods = vector([table(field0=text("forward"), field7=vector(delegates))])
    data = vector([table(field0=text(make_delegate(each))) for each in archives])
    builder.Finish(table(field1=methods, field3=data), b"ET12")
    return bytes(builder.Output())


@pytest.fixture(scope="module")
def cached():
    g = Graph()
    model = g.build(g.conv2d(g.conv2d(g.input([1, 16, 16, 4]), 32, kernel=3), 4, kernel=3))
    return compile_model(model, "ethos-u85-256", *RAW, "--system-config=Ethos_U85_SYS_DRAM_Low")


def inspect(folder, name, data, *flags):
    (folder / name).write_bytes(data)
    return run_tool("ethosu-run", folder / name, *flags).decode()


def test_reports_agree_with_those_of_the_archive(cached, tmp_path):
    system = "--system-config=Ethos_U85_SYS_DRAM_Low --memory-mode=Dedicated_Sram_384KB"
    program = make_program(cached, flags=system)
    title = "Delegate 0, of the method 'forward'\n"
    expected = inspect(tmp_path, "a.npz", cached, "--profile")
    assert inspect(tmp_path, "a.pte", program, "--profile") == title + expected
    sizes = r"(?m)^(?:Commands|Constants|Arena|Input|Output) .*"
    planned = inspect(tmp_path, "a.npz", cached, "--info")
    found = inspect(tmp_path, "a.pte", program, "--info")
    assert re.findall(sizes, found) == re.findall(sizes, planned)
    # A .pte does not record this, so it is the end of what the commands write.
    used, room = (int(re.findall(r"Fast memory +(\d+)", text)[0]) for text in (found, planned))
    assert 0.9 * room < used <= room


def test_each_delegate_is_shown(cached, tmp_path):
    program = make_program(cached, compile_model(stateful("delay"), "ethos-u85-256", *RAW))
    printed = inspect(tmp_path, "a.pte", program, "--disassemble")
    first, second = printed.split("Delegate 1")
    assert " conv " in first
    assert "r5: state, 32 bytes" in second
    assert_one_line_error(try_tool("ethosu-run", tmp_path / "a.pte"), "2 delegates", "--info")


@pytest.mark.parametrize("name", ["a.npz", "a.pte"])
def test_state_starts_from_its_first_value(name, tmp_path):
    data = compile_model(stateful("delay"), "ethos-u55-128", *RAW)
    inspect(
        tmp_path, name, make_program(data) if "pte" in name else data, "--output", tmp_path / "y"
    )
    assert np.fromfile(tmp_path / "y", np.int32).tolist() == START.tolist()


def test_program_for_another_back_end(cached, tmp_path):
    (tmp_path / "a.pte").write_bytes(make_program(cached, backend="XnnpackBackend"))
    assert_one_line_error(try_tool("ethosu-run", tmp_path / "a.pte", "--info"), "no Ethos-U")


def test_damage_is_an_error_and_no_crash(cached, tmp_path):
    program, rng = make_program(cached), np.random.default_rng(0)
    (tmp_path / "a.pte").write_bytes(program[: len(program) // 2])
    assert_one_line_error(try_tool("ethosu-run", tmp_path / "a.pte", "--info"), "damaged")
    headers = [match.start() for match in re.finditer(rb"(_data|_size|puts)\0", program)]
    for _ in range(40):
        damaged = bytearray(program)
        damaged[rng.choice([0, *headers]) + rng.integers(8, 64)] = rng.integers(256)
        (tmp_path / "a.pte").write_bytes(damaged)
        result = try_tool("ethosu-run", tmp_path / "a.pte", "--info")
        if result.returncode:
            assert_one_line_error(result)
