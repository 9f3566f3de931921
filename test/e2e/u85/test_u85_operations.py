"""What a U85 can do by itself compiles to that operation, and is exact."""

import re
import zlib

import numpy as np
import pytest

from ethosu_mlir.verify.formats import open_compiled
from support.environment import U85_CONFIGS
from support.harness import assert_exact, compile_model, disassemble
from support.tflite.cases import COMPARISONS, NARROW, SIGNED, types
from support.tflite.layers import emit
from support.tosa import builder as tosa_builder
from support.tosa.cases import NARROW as TOSA_NARROW
from support.tosa.cases import NUMBERS, narrow

# With DRAM, the fastest plan may make a result in the cache and then copy it.
MEMORY = "--system-config=Ethos_U85_SYS_Flash_High", "--memory-mode=Shared_Sram"
FASTEST = ("--optimise=Performance",)


@pytest.fixture
def seed(request):
    return zlib.crc32(request.node.name.encode())


@pytest.fixture
def t(seed):
    return tosa_builder.Graph(seed)


@pytest.fixture
def run(seed):
    """Checks a model on the U85 that the test's name picks. Gives its commands but the waits."""

    picked = U85_CONFIGS[seed % len(U85_CONFIGS)]

    def run(model, flags=FASTEST, config=picked):
        model = model if isinstance(model, bytes) else str(model).encode()
        compiled = compile_model(model, config, *MEMORY, *flags)
        assert assert_exact(model, compiled, 5).cpu_operators == []
        commands = re.findall(r"^ *\d+  (.*)", disassemble(compiled), re.MULTILINE)
        return [line for line in commands if not line.startswith(("dma", "kernel_wait"))]

    return run


def kinds(commands):
    return [line.split()[0] for line in commands]


def below(g, shape, limit):
    """A TFLite tensor of int32 within 0..limit-1, which is known only at run time."""
    wide = g.op("CAST", [g.input(shape, "int16")], dtype="int32")
    return emit(g, "FLOOR_MOD", [wide, limit], wide.shape, "int32")


def masked(t, shape, mask):
    x = t.input(shape, "i32")
    return t.op("bitwise_and", x, t.scalar(mask, x))


# Products.


@types(SIGNED)
def test_matmul_of_two_inputs_is_one_operation_for_each_batch(g, run, dtype):
    x, y = g.input([3, 9, 20], dtype), g.input([3, 7, 20], dtype)
    assert kinds(run(g.build(g.op("BATCH_MATMUL", [x, y], adj_y=True)))) == ["matmul"] * 3


@types(TOSA_NARROW)
def test_tosa_matmul_transposes_its_right_side(t, run, dtype):
    narrow(t, t.matmul(t.input((1, 9, 20), dtype), t.input((1, 20, 7), dtype)), 20, dtype, False)
    *stripes, product = run(t)
    assert {"transpose=" in line for line in stripes} == {True}
    assert product.startswith("matmul")
    assert ("acc48" in product) == (dtype == "i16")


# Resizes.


@types(TOSA_NARROW)
@pytest.mark.parametrize("mode", ["BILINEAR", "NEAREST_NEIGHBOR"])
@pytest.mark.parametrize("scale", [[3, 1, 5, 1], [7, 3, 5, 2], [3, 7, 9, 4]], ids=str)
def test_tosa_resize_at_odd_factors(t, run, dtype, mode, scale):
    y = t.resize(t.input((1, 9, 8, 5), dtype), mode, scale)
    if y.bits == 48:
        t.rescale(y, 1 / (scale[0] * scale[2]), dtype)
    used = set(kinds(run(t))) - ({"add", "rescale"} if y.bits == 48 else set())
    assert used == {"bilinear" if mode == "BILINEAR" else "nearest"}


@types(NARROW)
@pytest.mark.parametrize("half_pixel", [False, True])
def test_tflite_nearest_resize_at_odd_factors(g, run, dtype, half_pixel):
    x = g.input([1, 5, 7, 6], dtype)
    y = g.op("RESIZE_NEAREST_NEIGHBOR", [x, [15, 17]], half_pixel_centers=half_pixel)
    assert set(kinds(run(g.build(y)))) == {"nearest"}


@types(SIGNED)
def test_tflite_bilinear_resize_at_odd_factors(g, run, dtype):
    y = g.op("RESIZE_BILINEAR", [g.input([1, 5, 7, 6], dtype), [15, 35]])
    assert "bilinear" in kinds(run(g.build(y)))


# Movement.


@types(SIGNED)
@pytest.mark.parametrize("order", [[0, 2, 1, 3], [0, 3, 1, 2], [0, 1, 3, 2], [0, 2, 3, 1]], ids=str)
def test_convolution_transposes_its_result(g, run, dtype, order):
    y = g.conv2d(g.input([1, 16, 16, 16], dtype), 32, 3)
    # On the smaller NPUs, the cost model may prefer another form.
    commands = run(g.build(g.op("TRANSPOSE", [y, order])), config="ethos-u85-2048")
    assert {bool(re.match("conv .* transpose=", line)) for line in commands} == {True}


@pytest.mark.parametrize("order", [[0, 3, 1, 2], [0, 2, 3, 1]], ids=str)
def test_transposing_copy_has_several_columns(g, run, order):
    """A single column would leave half of each micro-block idle."""
    commands = run(g.build(g.op("TRANSPOSE", [g.input([1, 16, 24, 16]), order])))
    widths = [int(re.search(r"ifm\(\d+x(\d+)x.* transpose=", line)[1]) for line in commands]
    assert min(widths) > 1


@pytest.mark.parametrize("axis", [1, 2, 3])
def test_convolution_reverses_its_result(g, run, axis):
    y = g.conv2d(g.input([1, 10, 12, 16]), 32, 3)
    (command,) = run(g.build(g.op("REVERSE_V2", [y, [axis]])))
    assert re.match("conv .* reverse=", command)


@types([*NARROW, "int32"])
@pytest.mark.parametrize(("axis", "batch_dims"), [(0, 0), (1, 0), (2, 0), (1, 1)])
def test_gather(g, run, dtype, axis, batch_dims):
    x = g.input([5, 11, 7], dtype)
    indices = below(g, [5] * batch_dims + [6], x.shape[axis])
    shape = [*x.shape[:axis], 6, *x.shape[axis + 1 :]]
    y = g.like("GATHER", x, indices, shape=shape, axis=axis, batch_dims=batch_dims)
    assert "gather" in kinds(run(g.build(y)))


@pytest.mark.parametrize("count", [1, 2, 3])
def test_gather_nd(g, run, count):
    x = g.input([5, 11, 7])
    indices = below(g, [3, 4, count], list(x.shape[:count]))
    y = g.like("GATHER_ND", x, indices, shape=[3, 4, *x.shape[count:]])
    assert "gather" in kinds(run(g.build(y)))


@types(NUMBERS)
def test_tosa_gather(t, run, dtype):
    t.gather(t.input((3, 16, 5), dtype), masked(t, (3, 21), 15))
    assert kinds(run(t)) == ["and", "gather"]


@types(NUMBERS)
@pytest.mark.parametrize("goal", ["Performance", "Smallest"])
def test_tosa_scatter_leaves_its_source_alone(t, run, dtype, goal):
    distinct = t.const([t.rng.permutation(16)[:6] for _ in range(3)], "i32")
    indices = t.op("bitwise_xor", distinct, masked(t, (3, 1), 15))
    x = t.input((3, 16, 5), dtype)
    t.scatter(x, indices, t.input((3, 6, 5), dtype))
    t.gather(x, indices)
    assert {"scatter", "gather"} <= set(kinds(run(t, ["--optimise", goal])))


# Searches, logic and division.


@types(["int8", "uint8"])
@pytest.mark.parametrize("name", ["ARG_MAX", "ARG_MIN"])
@pytest.mark.parametrize("axis", [1, 2, 3])
def test_arg_max(g, run, dtype, name, axis):
    y = g.op(
        name, [g.input([1, 40, 33, 300 if axis == 3 else 16], dtype), axis], output_type="INT32"
    )
    assert {"argmax_x", "argmax_y"} & set(kinds(run(g.build(y))))


def test_arg_max_of_int16(t, run):
    t.argmax(t.input((6, 50, 16), "i16"), 1)
    assert kinds(run(t)) in (["argmax_x"], ["argmax_y"])


@types(["int8", "int32"])
@pytest.mark.parametrize("name", COMPARISONS)
def test_comparison_is_native(g, run, dtype, name):
    x = g.input([4, 9, 7], dtype)
    y = g.op(name, [x, g.input([9, 1], **x.quantisation)])
    assert kinds(run(g.build(y)))[0] in ("eq", "ne", "gt", "ge")


@types(NUMBERS)
@pytest.mark.parametrize("kind", ["and", "or", "xor"])
def test_bitwise_logic_is_one_operation(t, run, dtype, kind):
    t.op(f"bitwise_{kind}", t.input((4, 9, 7), dtype), t.input((4, 1, 7), dtype))
    assert kinds(run(t)) == [kind]


@types([*NARROW, "int32"])
def test_select_needs_no_multiplication(g, run, dtype):
    x = g.input([4, 9, 7], dtype)
    operands = [g.input(x.shape, "bool"), x, g.input([9, 7], **x.quantisation)]
    y = emit(g, "SELECT_V2", operands, x.shape, *x.quantisation.values())
    used = set(kinds(run(g.build(y))))
    assert used & {"and", "and_not"}
    assert "mul" not in used


def test_tosa_division_is_one_operation(t, run):
    """The divisors have both signs, and are 2 more than a multiple of 4, so neither 0 nor -1."""
    divisors = t.op("bitwise_or", masked(t, (9, 7), -(2**31) + 0xFFC), t.const([[2]], "i32"))
    small = t.op("sub", masked(t, (9, 7), 0xFFC), t.const([[2046]], "i32"))
    for each in (divisors, small):
        t.op("intdiv", t.input((9, 7), "i32"), each)
    assert kinds(run(t)).count("div") == 2


@pytest.mark.parametrize("name", ["DIV", "FLOOR_DIV", "FLOOR_MOD"])
def test_tflite_division_by_a_tensor(g, run, name):
    shape = [9, 31]
    even = emit(g, "MUL", [below(g, shape, 40), 4], shape, "int32")
    divisors = emit(g, "SUB", [even, 78], shape, "int32")
    small = g.op("CAST", [g.input(shape)], dtype="int32")
    outputs = [
        emit(g, name, [x, divisors], shape, "int32") for x in (small, g.input(shape, "int32"))
    ]
    # The divisors are remainders, which takes a third division.
    assert kinds(run(g.build(*outputs))).count("div") >= 3


@pytest.mark.parametrize("order", [[0, 2, 1], [1, 0, 2], [2, 0, 1]])
def test_no_pool_reads_uint16(t, run, order):
    x = t.input((5, 7, 9), "i16")
    t.transpose(t.rescale(x, 0.003, zero_points=(0, 3), unsigned=(True, False)), order)
    assert not any(re.match(r"\w+_pool +ifm\(\S+xu16", line) for line in run(t))


# int48. NumPy is the oracle for the values at which a word carries.


def run_raw(t, *inputs):
    """The outputs, and the kinds of the operations that store 64 bits."""
    compiled = compile_model(str(t).encode(), U85_CONFIGS[t.size(0, 4)], "--output-format=raw")
    stores = re.findall(r"\d  (\w+) .*ofm\(\S+xi64 ", disassemble(compiled))
    return open_compiled(compiled).run(0, inputs), stores


def test_int48_output_of_a_matmul(t):
    t.matmul(t.input((2, 5, 300), "i16"), t.input((2, 300, 3), "i16"))
    a, b = t.random((2, 5, 300), 16), t.random((2, 300, 3), 16)
    a[0, 0], a[0, 1], b[0, :, 0] = -32768, 32767, -32768
    (actual,), stores = run_raw(t, np.int16(a), np.int16(b))
    np.testing.assert_array_equal(actual.reshape(2, 5, 3), a @ b)
    assert "matmul" in stores


def test_the_verifier_takes_int48(t, run):
    t.matmul(t.input((2, 5, 30), "i16"), t.input((2, 30, 3), "i16"))
    t.rescale(t.input((9, 7), "i48"), 0.75 / 2**33, "i16", zero_points=(0, 0))
    assert {"matmul", "rescale"} <= set(kinds(run(t)))


@pytest.mark.parametrize("is_rescaled", [False, True])
@pytest.mark.parametrize("is_constant", [False, True])
def test_int48_bias(t, is_constant, is_rescaled):
    x, weights = t.random((1, 6, 7, 8), 16), t.random((5, 3, 3, 8), 7)
    # The sums carry into, and borrow from, the upper word.
    bias = np.array([2**32 - 1, -(2**32), 2**31, 2**46, -(2**46) - 12345])
    source = t.input(x.shape, "i16")
    biases = t.const(bias, "i48") if is_constant else t.input([5], "i48")
    zeros = t.const([0], "i16"), t.const([0], "i8")
    window = tosa_builder.lists(stride=[1, 1], dilation=[1, 1], pad=[0] * 4)
    operands = [source, t.const(weights, "i8"), biases, *zeros]
    sums = t.add("conv2d", operands, "1x4x5x5xi48", f"acc_type = i48, {window}")
    windows = np.lib.stride_tricks.sliding_window_view(x, (3, 3), (1, 2))
    expected = np.einsum("nhwcyx,oyxc->nhwo", windows, weights) + bias
    if is_rescaled:
        t.rescale(sums, 2.0**-17, "i32")
        expected = expected + 2**16 >> 17
    (actual,), stores = run_raw(t, np.int16(x), *[bias] * (not is_constant))
    np.testing.assert_array_equal(actual.reshape(expected.shape), expected)
    assert "conv" in stores or (is_constant and is_rescaled)


@types(NUMBERS)
def test_int48_input(t, dtype):
    shift = 49 - int(dtype[1:])
    t.rescale(t.input((9, 7), "i48"), 0.75 / 2**shift, dtype, zero_points=(0, 0))
    x = t.random((9, 7), 48)
    x[0, :4] = -(2**47), 2**47 - 1, -1, 2**32
    (actual,), _ = run_raw(t, x)
    np.testing.assert_array_equal(actual.reshape(x.shape), 3 * x + 2 ** (shift + 1) >> shift + 2)


# Chains.


@types(NARROW)
@pytest.mark.parametrize("producer", ["conv", "depthwise", "max_pool"])
def test_elementwise_operators_follow_their_producer_in_a_chain(g, run, dtype, producer):
    x = g.input([1, 13, 11, 32], dtype)
    y = {
        "conv": lambda: g.conv2d(x, 32, 3),
        "depthwise": lambda: g.depthwise(x),
        "max_pool": lambda: g.pool("MAX_POOL_2D", x),
    }[producer]()
    model = g.build(g.op("MUL", [g.op("ADD", [y, x]), g.random_constant([32], dtype)]))
    # Apart, the operations can need less SRAM.
    commands = run(model, ["--arena-cache-size=100000"])
    assert kinds(commands)[-3:] == [producer, "add", "mul"]
    assert all(re.search(r"ofm\(\S+ chain\d", line) for line in commands[-3:-1])


def test_a_long_chain_is_cut(g, run):
    y = g.input([1, 9, 9, 16])
    for name in ["ADD", "MUL", "SUB"] * 3:
        y = g.op(name, [y, g.input(y.shape)])
    stored = [not re.search(r"ofm\(\S+ chain", line) for line in run(g.build(y))]
    assert len(stored) == 9
    assert 3 <= sum(stored) <= 5


def test_a_result_with_two_users_is_stored(g, run):
    y = g.conv2d(g.input([1, 9, 9, 16]), 16, 3)
    assert not any("chain" in line for line in run(g.build(y, g.op("ADD", [y, g.input(y.shape)]))))


@types(SIGNED)
def test_chains_in_a_cascade_with_rolling_buffers(g, run, dtype):
    # More channels would be handed on in slices, which need no rolling buffer.
    y = g.conv2d(g.input([1, 48, 16, 4], dtype), 16, 3)
    y = g.depthwise(g.op("MUL", [y, g.random_constant([16], dtype)]))
    y = g.conv2d(g.op("ADD", [y, g.random_constant([16], dtype)]), 4, 3)
    commands = run(g.build(y), ["--optimise=Smallest"])
    stripes = [line for line in commands if line.startswith("depthwise")]
    assert len(stripes) > 3
    assert all(re.search(r"ofm\(\S+ chain", line) for line in stripes)
    # A stripe that wraps around the end of its buffer has two tiles.
    assert any(" from[" in line for line in stripes)


def test_a_sum_over_channels_gains_no_zero_point_from_a_conversion(g, run):
    x = g.input([1, 8, 6, 3], "uint8", 2**-10, 0)
    largest, index = g.tensor([1, 8, 6, 1], **x.quantisation), g.tensor([1, 8, 6, 1], "int32")
    g.emit("TOPK_V2", [x, g.constant(1)], [largest, index])
    total = g.op("SUM", [largest, [-2, -1]], keep_dims=True)
    assert "reduce_sum" in kinds(run(g.build(index, total)))
