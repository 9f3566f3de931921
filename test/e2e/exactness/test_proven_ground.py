"""No route leads to what docs/internals/extensions.md rules out, and the results stay exact."""

import itertools
import re
import runpy

import numpy as np
import pytest

from ethosu_mlir.errors import ExecutionError
from ethosu_mlir.verify.formats import open_compiled
from support.environment import ROOT, assert_one_line_error, run_tool, try_tool
from support.harness import assert_exact, compile_model, disassemble
from support.tflite.builder import Graph
from support.tflite.layers import batch_matmul
from support.tosa import builder as tosa_builder

find_combinations = runpy.run_path(ROOT / "benchmarks/combinations.py")["find_combinations"]

# Found in the disassembly, so as not to rely on the compiler's own check.
RULED_OUT = re.compile(
    r"operands (?!unit)\S+ \d+ -> 32 .*"
    r"|operands unequal .* reversed"
    r"|types \w+_pool (\w+) -> (?!\1$).*"
    r"|blockdep (on broadcast|on \w+ other-shape|after .*)"
)
PLANNING = [
    "--ethosu-attach-system",
    "--ethosu-simplify",
    "--ethosu-fit",
    "--ethosu-simplify",
    "--ethosu-outline",
    "--ethosu-resolve-movement",
    "--ethosu-order",
    "--ethosu-cascade",
]
CODE_GENERATION = ["--ethosu-to-npu", "--npu-encode-weights", "--npu-prefetch", "--npu-synchronize"]


def find_ruled_out(path):
    commands = run_tool("ethosu-run", "--disassemble", path).decode()
    combinations = find_combinations(commands, "u55")
    assert combinations
    return list(filter(RULED_OUT.fullmatch, combinations))


@pytest.fixture
def check_proven(tmp_path):
    def check(model):
        compiled = compile_model(model)
        (tmp_path / "compiled.tflite").write_bytes(compiled)
        assert find_ruled_out(tmp_path / "compiled.tflite") == []
        assert assert_exact(model, compiled, inferences=4).cpu_operators == []

    return check


@pytest.mark.parametrize("dtype", ["int8", "uint8"])
def test_arg_max_and_arg_min(g, dtype, check_proven):
    outputs = []
    for name, count in itertools.product(["ARG_MAX", "ARG_MIN"], [10, 200]):
        outputs.append(g.tensor([1, 3, 5], "int32"))
        g.emit(name, [g.input([1, 3, 5, count], dtype), [3]], outputs[-1:], output_type="INT32")
    check_proven(g.build(*outputs))


def test_products_of_activations(g, check_proven):
    x, y = (g.input(shape, "int8", zero_point=0) for shape in ([2, 5, 24], [2, 24, 32]))
    products = [g.op("BATCH_MATMUL", [x, y]), batch_matmul(g, "int8", [[2], [2]], 5, 24, 32)]
    check_proven(g.build(*products))


@pytest.mark.parametrize("name", ["MAX_POOL_2D", "AVERAGE_POOL_2D"])
def test_pools_beside_conversions(g, name, check_proven):
    def convert(x, dtype, offset):
        return g.op("QUANTIZE", [x], dtype=dtype, scale=x.scale, zero_point=x.zero_point + offset)

    shape = [1, 8, 8, 4]
    before = g.pool(name, convert(g.input(shape, "uint8"), "int8", -128))
    after = convert(g.pool(name, g.input(shape, "int8")), "uint8", 128)
    narrowed = convert(g.pool(name, g.input(shape, "int16")), "int8", 0)
    check_proven(g.build(before, after, narrowed))


@pytest.mark.parametrize("name", ["ADD", "SUB"])
def test_first_operand_is_broadcast(g, name, check_proven):
    pairs = [(g.input([1, 1, 1, 8]), g.input([1, 6, 6, 8])) for _ in range(6)]
    check_proven(g.build(*(g.op(name, pair) for pair in pairs)))


def test_reshapes_and_broadcasts_of_the_last_result(g, check_proven):
    reshaped = g.op("RESHAPE", [g.conv2d(g.input([1, 64, 64, 8]), 8), [1, 128, 16, 16]])
    row = g.conv2d(g.input([1, 1, 2048, 8]), 8)
    check_proven(g.build(g.depthwise(reshaped), g.op("MUL", [g.input([1, 2, 2048, 8]), row])))


@pytest.mark.parametrize("dtype", ["i8", "i16"])
def test_tosa_sums_of_rescaled_operands(dtype, check_proven):
    t = tosa_builder.Graph()
    for name, scales in itertools.product(["add", "sub"], [(4, 4), (3, 5), (1024, 16384)]):
        for shape in [(1, 1, 8), (3, 4, 8)]:
            x, y = (t.input(own, dtype) for own in (shape, (3, 4, 8)))
            total = t.op(name, t.rescale(x, scales[0], "i32"), t.rescale(y, scales[1], "i32"))
            t.keep(total)
            t.rescale(total, 0.3 / sum(scales), dtype)
    t.rescale(t.input((3, 4, 8), dtype), 100, "i32")
    check_proven(str(t).encode())


def write_sum(kind, lhs, rhs, result, attributes):
    """IR with one sum, whose operands are its arguments."""
    types = f"(tensor<{lhs}>, tensor<{rhs}>) -> tensor<{result}>"
    return f"""
        func.func @main(%a: tensor<{lhs}>, %b: tensor<{rhs}>) -> tensor<{result}> {{
          %y = ethosu.binary_elementwise {kind} %a, %b {attributes} : {types}
          return %y : tensor<{result}>
        }}"""


def run_sum(path, a, b, dtype):
    """Compiles the IR at `path`, which must then be proven, and runs it."""
    compiled, files = path.with_suffix(".tflite"), [path.with_name(name) for name in "aby"]
    run_tool("ethosu-compile", path, "-o", compiled)
    assert find_ruled_out(compiled) == []
    a.tofile(files[0])
    b.tofile(files[1])
    run_tool("ethosu-run", compiled, "--input", files[0], "--input", files[1], "--output", files[2])
    return np.fromfile(files[2], dtype).reshape(b.shape)


def draw(bits, rows):
    values = np.random.default_rng(rows).integers(-(1 << bits - 1), 1 << bits - 1, (1, rows, 8, 8))
    values.flat[:2] = -(1 << bits - 1), (1 << bits - 1) - 1
    return values.astype(f"int{bits}")


@pytest.mark.parametrize("bits", [8, 16])
@pytest.mark.parametrize("result_bits", [16, 32])
@pytest.mark.parametrize("factors", [(3, 5), (300, 300), (32767, 200)])
def test_ir_with_factors(bits, result_bits, factors, tmp_path):
    a, b = draw(bits, 1), draw(bits, 4)
    attributes = "operands <factors {}, {}> scale <1, 2> output <rounding = natural>"
    types = f"1x1x8x8xi{bits}", f"1x4x8x8xi{bits}", f"1x4x8x8xi{result_bits}"
    (tmp_path / "sum.mlir").write_text(write_sum("sub", *types, attributes.format(*factors)))
    limits = np.iinfo(f"int{result_bits}")
    exact = (a.astype(int) * factors[0] - b.astype(int) * factors[1] + 2) >> 2
    actual = run_sum(tmp_path / "sum.mlir", a, b, limits.dtype)
    np.testing.assert_array_equal(actual, exact.clip(limits.min, limits.max))


def test_ir_with_a_scaled_operand_and_a_wide_result(tmp_path):
    a, b = draw(8, 4), draw(8, 4)[..., ::-1].copy()
    types = "1x4x8x8xi8", "1x4x8x8xi8", "1x4x8x8xi32"
    (tmp_path / "sum.mlir").write_text(write_sum("add", *types, "operands <scale_lhs 1234567, 3>"))
    exact = ((a.astype(int) * 1234567 + 4) >> 3) + (b.astype(int) << 19)
    np.testing.assert_array_equal(run_sum(tmp_path / "sum.mlir", a, b, np.int32), exact)


def test_ir_with_factors_and_a_wide_table(tmp_path):
    a, b = draw(8, 4), draw(8, 4)[..., ::-1].copy()
    table = np.arange(256) ** 3
    entries = f"dense<{table.tolist()}> : tensor<256xi32>"
    output = f"output <rounding = natural, activation = table, table = {entries}>"
    types = "1x4x8x8xi8", "1x4x8x8xi8", "1x4x8x8xi32"
    source = write_sum("add", *types, f"operands <factors 2, 3> scale <1, 2> {output}")
    (tmp_path / "sum.mlir").write_text(source)
    index = ((2 * a.astype(int) + 3 * b.astype(int) + 2) >> 2).clip(-128, 127)
    actual = run_sum(tmp_path / "sum.mlir", a, b, np.int32)
    np.testing.assert_array_equal(actual, table[index + 128])


def test_stored_plan_is_refused_or_planned_again(tmp_path):
    source = write_sum("add", "1x4x8x8xi8", "1x4x8x8xi8", "1x4x8x8xi32", "scale <1, 1>")
    planned = run_tool("ethosu-opt", *PLANNING, stdin=source.encode())
    path = tmp_path / "planned.mlir"
    path.write_bytes(planned.replace(b"scale <1, 1>", b"operands <factors 300, 7>"))

    result = try_tool("ethosu-opt", path, *CODE_GENERATION)
    assert result.returncode == 1
    assert re.search(b"P1: .* give ethosu-compile", result.stderr)
    a, b = draw(8, 4), draw(8, 4)[..., ::-1].copy()
    exact = 300 * a.astype(int) + 7 * b.astype(int)
    np.testing.assert_array_equal(run_sum(path, a, b, np.int32), exact)


def test_stored_commands_lose_an_unproven_blockdep(g, tmp_path):
    reshaped = g.op("RESHAPE", [g.conv2d(g.input([1, 64, 64, 8]), 8), [1, 128, 16, 16]])
    model = g.build(g.depthwise(reshaped))
    source = run_tool("ethosu-translate", "--import-tflite", stdin=model)
    finished = run_tool("ethosu-opt", "--ethosu-pipeline", stdin=source)
    edited = re.sub(rb"(npu.kernel depthwise .* blockdep) 0", rb"\1 1", finished, count=1)
    assert edited != finished
    exported = [
        run_tool("ethosu-translate", "--export-tflite", stdin=ir) for ir in (finished, edited)
    ]
    assert exported[0] == exported[1]


def test_unproven_behaviour_is_a_warning_only_in_the_files_of_others(tmp_path):
    source = write_sum("add", "1x1x1x4xi8", "1x1x1x4xi8", "1x1x1x4xi32", "")
    # The write of 1 to OPB_SCALE.
    compiled, factor = compile_model(source.encode()), bytes.fromhex("26400000 01000000")
    assert compiled.count(factor) == 1
    path, ones = tmp_path / "compiled.tflite", tmp_path / "ones"
    ones.write_bytes(bytes([1] * 4))
    foreign = compiled.replace(b"ethosu.origin", b"nobody.origin")
    for value, warning in [(1, b""), (6, b"ethosu-run: warning: .* P1: .*\n")]:
        changed = factor[:4] + bytes([value, 0, 0, 0])
        path.write_bytes(foreign.replace(factor, changed))
        result = try_tool("ethosu-run", path, "--input", ones, "--input", ones)
        assert result.returncode == 0
        assert result.stdout.split()[-1] == str(1 + value).encode()
        assert re.fullmatch(warning, result.stderr)
    path.write_bytes(compiled.replace(factor, changed))
    assert_one_line_error(try_tool("ethosu-run", path), "P1")
    with pytest.raises(ExecutionError, match="P1"):
        open_compiled(path).run(0, [np.ones([1, 1, 1, 4], np.int8)] * 2)


def test_scaled_product_is_not_widened_by_its_own_table():
    g = Graph()
    model = g.build(g.op("DEQUANTIZE", [g.op("MUL", [g.input([1, 17, 2]), g.input([1, 1, 2])])]))
    commands = disassemble(compile_model(model))
    types = re.findall(r" mul .* ofm\(\S*x(\w+) .* scale=(?!1>>0)", commands)
    assert set(types) == {"i8"}
