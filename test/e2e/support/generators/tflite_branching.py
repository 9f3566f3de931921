"""Seeded random TFLite models, whose tensors branch, join and are viewed in many ways."""

import numpy as np

from support.generators.growth import MOST_ELEMENTS, Growing, Steps, size
from support.tflite.builder import Tensor, window
from support.tflite.cases import ACTIVATIONS, COMPARISONS, MODES, NARROW, SIGNED, UNARY, Cases
from support.tflite.layers import emit, lstm, real, resize, svdf, weighting

# Networks have this operator now and then, so ignoring it puts the CPU in the middle of them.
CPU_OPERATOR = "MAXIMUM"
BYTES = ["int8", "uint8"]
STORED = [*NARROW, "int32", "bool"]

step = Steps()


class _Grower(Growing, Cases):
    def __init__(self, seed, is_network, is_extreme):
        super().__init__(seed)
        self.is_extreme = is_extreme
        self.dtype = self.choose(["int8", "int8", "int8", "uint8", "int16"])
        # How often a tensor has the usual quantisation, and how often an extreme one.
        self._sharing, self._daring = self.choose([0, 0.5, 1]), self.choose([0, 0, 0.3])
        if is_extreme:
            self._sharing, self._daring = 0.1, 0.8
        self._usual = Cases._choose_quantisation(self, self.dtype, None, None)
        # The largest magnitudes of int32 tensors. An overflow is undefined in the reference.
        self.reach = {}
        self.tensors = []
        self.start(self.dtype, is_network)

    def input(self, *arguments, **keywords):
        self.grown.append(super().input(*arguments, **keywords))
        return self.grown[-1]

    def emit(self, name, inputs, outputs, **options):
        super().emit(name, inputs, outputs, **options)
        self.grown += outputs
        reach = max(self.reach.get(x, 2**16) for x in inputs if isinstance(x, Tensor | None))
        self.reach.update(dict.fromkeys((x for x in outputs if x.dtype == "int32"), reach))

    def constant(self, values, dtype="int32", scale=None, zero_point=0, axis=0):
        if dtype in BYTES and np.ndim(values) > 1:
            values = self.trained(np.asarray(values), zero_point)
        return super().constant(values, dtype, scale, zero_point, axis)

    def _add(self, *arguments):
        self.tensors.append(super()._add(*arguments))
        return self.tensors[-1]

    def _vary(self, dtype, scale, zero_point):
        if dtype == self.dtype and self.chance(self._sharing):
            return self._usual
        if not self.chance(self._daring):
            return scale, zero_point
        limits = np.iinfo(dtype)
        if dtype != "int16":
            zero_point = self.choose([limits.min, limits.max, limits.min + 128, zero_point])
        # Gains compound from layer to layer, and a scale must stay a normal float32.
        scale = np.clip(scale * self.extreme_gain(), 2.0**-100, 2.0**100)
        return self.choose([scale, 2 ** np.round(np.log2(scale))]), zero_point

    def _choose_quantisation(self, dtype, scale, zero_point):
        chosen = super()._choose_quantisation(dtype, scale, zero_point)
        if scale is None and zero_point is None:
            chosen = super()._choose_quantisation(dtype, *self._vary(dtype, *chosen))
        return chosen

    def _calibrate(self, samples, dtype, scale, zero_point):
        if dtype in NARROW and scale is None and zero_point is None:
            scale, zero_point = self._vary(dtype, *self._fit(samples, dtype))
        return super()._calibrate(samples, dtype, scale, zero_point)

    def reshape(self, x, shape):
        return self.op("RESHAPE", [x, shape])

    def convert(self, tensors, dtype):
        x = [t for t in tensors if t.dtype in NARROW][-1]
        if dtype == "int32":
            return self.op("CAST", [x], dtype=dtype)
        if x.dtype != "int8":
            x = self.op("QUANTIZE", [x], dtype="int8")
        if dtype == "bool":
            return self.op(self.choose(COMPARISONS[2:]), [x, self.partner(x)])
        return x if dtype == "int8" else self.op("QUANTIZE", [x], dtype=dtype)

    def fresh(self, shape, dtype, **quantisation):
        """A new constant or input."""
        if dtype == "int32":
            return self.constant(self.between(-999, 999, shape))
        if self.chance(0.3):
            return self.input(shape, dtype, **quantisation)
        if dtype == "bool":
            return self.constant(self.between(0, 1, shape), dtype)
        return self.random_constant(shape, dtype, **quantisation)

    def partner(self, x):
        """The other operand of an elementwise operator."""
        if self.chance(0.6):
            return self.choose(self.broadcastable(x))
        return self.fresh(self.thinned(x.shape)[self.choose([0, self.axis(x)]) :], x.dtype)

    def pair_with(self, x):
        return [x, self.partner(x)][:: self.choose([1, -1])]

    def twin(self, x, free_axis=None):
        """A tensor that can be joined to `x`."""
        if self.chance(0.15):
            return self.fresh(x.shape, **x.quantisation)
        other = self.relative(x, free_axis)
        if other.quantisation == x.quantisation:
            return other
        return self.op("QUANTIZE", [other], **x.quantisation)

    def activation(self):
        return self.choose(["NONE", *ACTIVATIONS])

    def sliding(self, x, dilates=True):
        kernel, stride, dilation = self.taps(x)
        options = {"kernel": kernel, "stride": stride, "activation": self.activation()}
        extent = (np.array(kernel) - 1) * (dilation if dilates else 1) + 1
        if all(extent <= x.shape[1:3]) and self.chance(0.4):
            options["padding"] = "VALID"
        return options | ({"dilation": dilation} if dilates else {})


# Operators with weights, and pools.


@step(NARROW, image=True, network=6, weight=2)
def convolve(g, x):
    options = g.sliding(x) | weighting(g, x.dtype)
    groups = g.divisor(x.shape[3], 4) if g.chance(0.15) else 1
    channels = -(-g.channels(x, options["kernel"]) // groups) * groups
    return g.conv2d(x, channels, groups=groups, **options)


@step(NARROW, image=True, network=3)
def depthwise(g, x):
    multiplier = g.choose([1, 1, 1, 1, 2, 3])
    return g.depthwise(x, multiplier=multiplier, per_channel=g.chance(0.7), **g.sliding(x))


@step(NARROW, image=True, network=2)
def pool(g, x):
    whole = {"kernel": x.shape[1:3], "padding": "VALID"}
    options = whole if g.chance(0.2) else g.sliding(x, dilates=False)
    return g.pool(g.choose(["MAX_POOL_2D", "AVERAGE_POOL_2D"]), x, **options)


@step(NARROW, image=True, network=3, weight=0.5)
def chain(g, x):
    x = convolve(g, x)
    for _ in range(g.between(0, 2)):
        x = g.choose([depthwise, pool, unary])(g, x) if size(x) <= MOST_ELEMENTS else x
    convolve(g, x)


@step(NARROW, image=True, network=3, weight=0.2)
def residual(g, x):
    wide = g.conv2d(x, g.channels(x, [2]), activation="RELU6")
    narrow = g.conv2d(g.depthwise(wide, dilation=g.between(1, 2)), min(x.shape[3], 64))
    if narrow.shape == x.shape:
        g.op("ADD", [narrow, x])


@step(NARROW, image=True, network=2, weight=0.1)
def heavy(g, x):
    part, layers = g.heavy_layers(x)
    x = g.op("SLICE", [x, [0] * 4, part])
    for depth, kernel in layers:
        x = g.conv2d(x, depth, kernel, activation=g.activation())
        x = g.depthwise(x) if g.chance(0.3) else x


@step(NARROW, image=True, network=1, weight=0.5)
def share_weights(g, x):
    first = g.conv2d(x, g.channels(x, [3, 3]), 3, bias=g.choose([True, "int32"]))
    weights, bias = (g.tensors[index] for index in g.raw.operators[-1].inputs[1:])
    other = first if first.shape[3] == x.shape[3] else g.relative(x, 1)
    if other.scale != x.scale:
        bias = g.constant(g.between(-999, 999, bias.shape), bias.dtype, other.scale * weights.scale)
    g.op("CONV_2D", [other, weights, bias], **window(g.between(1, 2), g.between(1, 3)))


@step(NARROW, image=True, network=1, weight=0.3)
def excite(g, x):
    mean = g.op("MEAN", [x, [1, 2]], keep_dims=True)
    g.op("MUL", [x, g.op("LOGISTIC", [g.conv2d(mean, x.shape[3]) if x.shape[3] < 200 else mean])])


@step(NARROW, network=1)
def fully_connected(g, x):
    x = g.reshape(x, [1, size(x)]) if g.chance(0.3) else x
    options = {"activation": g.activation(), "keep_num_dims": g.chance(0.5)}
    channels = g.channels(x, [1])
    if g.chance(0.8):
        return g.fully_connected(x, channels, **options, **weighting(g, x.dtype, False))
    kind = ("int8", None, 0) if x.dtype == "int16" else (x.dtype,)
    return g.op("FULLY_CONNECTED", [x, g.input([min(channels, 8), x.shape[-1]], *kind), None])


@step(NARROW, image=True, network=0.7)
def transpose_conv(g, x):
    kernel, stride = np.array(g.between(1, 5, 2)), np.array(g.between(1, g.choose([2, 2, 4]), 2))
    padding, channels = g.choose(["SAME", "VALID"]), g.channels(x, [*kernel, *stride])
    sizes = (np.array(x.shape[1:3]) - 1) * stride + g.rng.integers(0, stride)
    sizes += 1 if padding == "SAME" else kernel
    shape = [channels, *kernel, x.shape[3]]
    if x.dtype == "uint8":
        weights = g.random_constant(shape, "uint8", 0.01)
    else:
        scales = g.rng.uniform(0.002, 0.01, channels)
        weights = g.constant(g.rng.integers(-127, 128, shape), "int8", scales)
    bias = g.rng.integers(-30, 30, channels) * np.iinfo(x.dtype).max
    bias = g.constant(bias, "int64" if x.dtype == "int16" else "int32", x.scale * weights.scale)
    inputs = [[x.shape[0], *sizes, channels], weights, x, bias][: g.between(3, 4)]
    options = window(stride, padding=padding, fused_activation_function=g.activation())
    g.op("TRANSPOSE_CONV", inputs, **options)


@step(SIGNED, network=0.3)
def batch_matmul(g, x):
    x = g.as_rank(x, g.between(2, 4))
    adj_x, adj_y = g.chance(0.3), g.chance(0.5)
    rows, depth = x.shape[-2:][:: -1 if adj_x else 1]
    if size(x) * rows < 200_000 and g.chance(0.5):
        y, adj_y = g.relative(x), not adj_x
    else:
        sizes = [depth, min(g.between(1, 24), 200_000 // size(x))][:: -1 if adj_y else 1]
        y = g.fresh([*(g.choose([n, 1]) for n in x.shape[:-2]), *sizes], x.dtype)
    g.op("BATCH_MATMUL", [x, y], adj_x=adj_x, adj_y=adj_y)


@step(SIGNED, weight=0.5)
def recur(g, x):
    x = g.as_rank(x, 3)
    x = g.op("SLICE", [x, [0] * 3, np.minimum(x.shape, [3, 3, 40])])
    lstm(g, x, g.between(1, 24), g.chance(0.5))


@step(["int8"], weight=0.3)
def filter_history(g, x):
    x = g.as_rank(x, 2)
    x = g.op("SLICE", [x, [0, 0], np.minimum(x.shape, [3, 40])])
    svdf(g, x, g.between(1, 20), g.between(1, 2), g.between(1, 9), g.choose(SIGNED))


# Elementwise operators.


@step(NARROW, network=6, weight=4)
def combine(g, x):
    name = g.choose(["ADD", "ADD", "SUB", "MUL"])
    return g.op(name, g.pair_with(x), fused_activation_function=g.activation())


@step(NARROW, network=2)
def extreme(g, x):
    g.op(g.choose([CPU_OPERATOR, CPU_OPERATOR, "MINIMUM"]), g.pair_with(x))


@step(SIGNED)
def squared_difference(g, x):
    g.op("SQUARED_DIFFERENCE", g.pair_with(x))


@step(NARROW, network=3, weight=8)
def unary(g, x):
    name = g.choose([*UNARY[x.dtype], "GELU", "LEAKY_RELU", "LEAKY_RELU"])
    options = {
        "GELU": {"approximate": g.chance(0.5)},
        "LEAKY_RELU": {"alpha": g.choose([0.01, 0.1, 0.2, 0.0, -0.4, 1.0, 1.7])},
    }
    keeps = "RELU" in name and g.chance(0.5)
    return g.op(name, [x], **options.get(name, {}), **(x.quantisation if keeps else {}))


@step(SIGNED)
def root(g, x):
    # The reference stops at a negative number.
    positive = g.op("RELU", [x], zero_point=-128 if x.dtype == "int8" else 0)
    g.op(g.choose(["SQRT", "RSQRT"]), [positive])


@step(NARROW, network=0.5)
def prelu(g, x):
    kind = "uint8" if x.dtype == "uint8" else "int8"
    alpha = g.fresh(g.thinned(x.shape), kind, scale=g.choose([0.5, 1, 3]) / np.iinfo(kind).max)
    g.op("PRELU", [x, alpha], **g.choose([{}, x.quantisation]))


@step(BYTES, weight=0.5)
def divide(g, x):
    middle, divisor = np.iinfo(x.dtype).min + 128, g.between(1, 127) * g.choose([1, -1])
    scale = x.scale / (0.03 * abs(divisor)) * g.rng.uniform(0.3, 0.9)
    g.op("DIV", [x, g.constant([middle + divisor], x.dtype, 0.03, middle)], scale=scale)


@step(NARROW, network=1, weight=2)
def requantise(g, x):
    g.op("QUANTIZE", [x], dtype=g.choose([x.dtype, "int8", g.dtype if x.dtype == "int8" else None]))


def _positive(g, x):
    return g.op("ADD", [g.op("ABS", [g.op("DEQUANTIZE", [x])]), real(g, [0.5])])


@step(BYTES, network=0.3)
def float_island(g, x):
    y = g.op("DEQUANTIZE", [x])
    for _ in range(g.between(0, 2)):
        if g.chance(0.5):
            y = g.op(g.choose(["ABS", "COS", "FLOOR", "NEG", "SIN", "TANH", "RELU"]), [y])
        else:
            y = g.op(g.choose(["ADD", "MUL", "MINIMUM"]), [y, real(g, [g.rng.uniform(-2, 2)])])
        if g.chance(0.2):
            y = g.op("TRANSPOSE", [y, g.rng.permutation(len(y.shape))])
    if g.chance(0.15) and len(y.shape) <= 4:
        y = g.op("PAD", [y, g.margins(y)])
    elif g.chance(0.2) and y.shape == x.shape:
        y = g.op(g.choose(["MUL", "DIV"]), [y, _positive(g, g.relative(x))])
    if g.chance(0.9):
        g.op("QUANTIZE", [y], dtype=x.dtype)


@step([*BYTES, "int32"], weight=2)
def compare(g, x):
    g.op(g.choose(COMPARISONS), g.pair_with(x))


@step(["bool"], weight=2)
def logic(g, x):
    name = g.choose(["LOGICAL_AND", "LOGICAL_OR", "LOGICAL_NOT", "EQUAL", "NOT_EQUAL"])
    g.op(name, [x] if name == "LOGICAL_NOT" else g.pair_with(x))


@step(["bool"])
def select(g, x):
    sides = [t for t in g.usable() if t.shape == x.shape and t.dtype in NARROW]
    side = g.choose(sides) if sides else g.input(x.shape, g.dtype)
    sides = [side, g.relative(side) if g.chance(0.5) else g.fresh(g.thinned(x.shape), side.dtype)]
    name = "SELECT" if sides[1].shape == x.shape and g.chance(0.5) else "SELECT_V2"
    emit(g, name, [x, *sides[:: g.choose([1, -1])]], x.shape, side.dtype)


@step(["int32"], weight=3)
def integer_arithmetic(g, x):
    name = g.choose(["ADD", "SUB", "MUL", "MINIMUM", "MAXIMUM", "NEG", "FLOOR_DIV", "FLOOR_MOD"])
    operands = [x, [g.between(1, 300)]] if "FLOOR" in name else g.pair_with(x)
    if name == "MUL":
        operands = [x, g.between(-99, 99, g.thinned(x.shape))]
    reach = g.reach[x] * 99 if name == "MUL" else 2 * max(g.reach.values())
    if reach < 2**31:
        g.reach[g.op(name, [x] if name == "NEG" else operands)] = reach


@step(["int32", "bool"], weight=0.5)
def leave_integers(g, x):
    if x.dtype == "bool":
        return g.op("CAST", [x], dtype="int32")
    reals = g.op("CAST", [x], dtype="float32")
    return emit(g, "QUANTIZE", [reals], x.shape, g.choose(BYTES), g.rng.uniform(0.05, 0.99))


# Reductions.


@step(NARROW, network=0.5, weight=3)
def reduce(g, x):
    axes = g.between(-len(x.shape), len(x.shape) - 1, g.between(1, 2))
    name = g.choose(["MEAN", "MEAN", "SUM", "REDUCE_MAX", "REDUCE_MIN"])
    g.op(name, [x, axes], keep_dims=g.chance(0.6), **g.choose([{}, {}, x.quantisation]))


@step(SIGNED, weight=0.5)
def reduce_prod(g, x):
    g.op("REDUCE_PROD", [g.reshape(x, [g.divisor(size(x), 4), -1]), [0]])


@step(["bool"])
def reduce_truths(g, x):
    g.op(g.choose(["REDUCE_ALL", "REDUCE_ANY"]), [x, [g.axis(x)]], keep_dims=g.chance(0.5))


@step([*BYTES, "int32", "bool"], network=0.3)
def arg_extreme(g, x):
    axis, index = g.choose([g.axis(x), -1, -1]), g.choose(["int32", "int32", "int64"])
    name, shape = g.choose(["ARG_MAX", "ARG_MIN"]), np.delete(x.shape, axis).tolist()
    emit(g, name, [x, [axis]], shape, index, output_type=index.upper())


@step(NARROW)
def top_k(g, x):
    shape = [*x.shape[:-1], g.between(1, min(x.shape[-1], 4))]
    results = [g.tensor(shape, **x.quantisation), g.tensor(shape, "int32")]
    g.emit("TOPK_V2", [x, shape[-1]], results)


@step(NARROW, network=0.3)
def softmax(g, x):
    g.op("SOFTMAX", [x], beta=g.choose([1.0, 1.0, 0.5, 3.0]))


@step(BYTES)
def normalise(g, x):
    g.op(g.choose(["L2_NORMALIZATION", "LOG_SOFTMAX"]), [g.as_rank(x, min(len(x.shape), 4))])


# Data movement.


@step(NARROW, image=True, network=1, weight=2)
def enlarge(g, x):
    mode, most = g.choose(MODES), 2 if size(x) > MOST_ELEMENTS // 8 else 4
    less = "align_corners" in mode
    sizes = (np.array(x.shape[1:3]) - less) * g.choose([2, most, g.between(1, most, 2)]) + less
    sizes = sizes.tolist() if g.chance(0.7) else g.between(1, np.minimum(sizes, 30))
    y = resize(g, g.choose(["RESIZE_BILINEAR", "RESIZE_NEAREST_NEIGHBOR"]), x, sizes, mode)
    return arg_extreme(g, y) if x.dtype in BYTES and g.chance(0.1) else y


@step(BYTES, image=True, network=0.4, weight=0.1)
def segment(g, x):
    """As segmentation ends. The result is large enough to be searched in pieces."""
    x = g.op("SLICE", [x, [0] * 4, np.minimum(x.shape, [1, 12, 12, 64])])
    x, mode = g.conv2d(x, g.between(2, 40)), g.choose(MODES)
    less = "align_corners" in mode
    sizes = (np.array(x.shape[1:3]) - less) * g.choose([2, 4, 8]) + less
    arg_extreme(g, resize(g, "RESIZE_BILINEAR", x, sizes.tolist(), mode))


@step(STORED, network=5, weight=3)
def concatenate(g, x):
    axis = g.choose([g.axis(x), len(x.shape) - 1])
    rescales = x.dtype == "uint8" and g.chance(0.3)
    pieces = [x, *((g.relative if rescales else g.twin)(x, axis) for _ in range(g.between(1, 2)))]
    g.rng.shuffle(pieces)
    g.op("CONCATENATION", pieces, axis=axis)


@step([*NARROW, "int32"], network=2, weight=2)
def split(g, x):
    axis = g.axis(x)
    if x.shape[axis] > 1 and g.chance(0.5):
        sizes = [g.between(1, x.shape[axis] - 1), -1]
        return g.op("SPLIT_V", [x, sizes, axis], 2, num_splits=2)
    count = g.divisor(x.shape[axis], 4)
    return g.op("SPLIT", [axis, x], count, num_splits=count)


@step([*NARROW, "int32"])
def stack(g, x):
    axis = int(np.argmin(x.shape))
    if x.shape[axis] <= 4 and g.chance(0.5):
        g.op("UNPACK", [x], x.shape[axis], num=x.shape[axis], axis=axis)
    elif len(x.shape) < 5:
        g.op("PACK", [x, g.twin(x)], axis=g.between(0, len(x.shape)), values_count=2)


@step(NARROW, network=2, weight=2)
def pad(g, x):
    margins, name = g.margins(x), g.choose(["PAD", "PAD", "PADV2", "MIRROR_PAD"])
    if name == "MIRROR_PAD":
        mode = g.choose(["REFLECT", "SYMMETRIC"])
        most = np.array(x.shape)[:, None] - (mode == "REFLECT")
        y = g.op(name, [x, np.minimum(margins, most)], mode=mode)
    else:
        value = [g.fresh([1], **x.quantisation)] if name == "PADV2" else []
        y = g.op(name, [x, margins, *value])
    if len(y.shape) == 4 and size(y) <= MOST_ELEMENTS and g.chance(0.6):
        g.choose([convolve, depthwise, pool])(g, y)
    elif g.chance(0.3):
        g.op(g.choose(["ADD", "SUB", "MUL"]), [y, g.fresh(y.shape, y.dtype)][:: g.choose([1, -1])])
    elif g.chance(0.6):
        for _ in range(g.between(1, 3)):
            cut(g, y)


@step(STORED, network=2, weight=2)
def cut(g, x):
    start, sizes = g.box(x)
    if g.chance(0.4):
        return g.op("SLICE", [x, start, sizes])
    steps, end = (
        np.array([g.choose([1, 1, 1, 1, 2, 3, -1, -2]) for _ in sizes]),
        np.add(start, sizes),
    )
    bounds = np.where(steps > 0, [start, end], [end - 1, np.subtract(start, x.shape) - 1])
    masks = {name: g.between(0, 2 ** len(sizes) - 1) for name in ("begin_mask", "end_mask")}
    return g.op("STRIDED_SLICE", [x, *bounds, steps], **g.choose([{}, masks]))


@step(STORED, network=1.5, weight=2)
def transpose(g, x):
    order = g.rng.permutation(len(x.shape))
    g.op("TRANSPOSE", [x, [0, *order[order > 0]] if g.is_network else order])


@step(STORED, network=1)
def reverse(g, x):
    g.op("REVERSE_V2", [x, [g.axis(x)]])


@step(STORED, network=1.5, weight=2)
def reshape(g, x):
    if g.is_network:
        return g.reshape(x, [1, *g.factors(size(x), 3)])
    if 1 in x.shape and g.chance(0.3):
        return g.op("SQUEEZE", [x])
    if len(x.shape) < 5 and g.chance(0.3):
        return g.op("EXPAND_DIMS", [x, [g.between(0, len(x.shape))]])
    return g.reshape(x, g.factors(size(x), g.between(1, 5)))


@step(NARROW, image=True, network=1, weight=0.5)
def shuffle_channels(g, x):
    groups = g.reshape(x, [*x.shape[:3], g.divisor(x.shape[3], 4), -1])
    y = g.reshape(g.op("TRANSPOSE", [groups, [0, 1, 2, 4, 3]]), x.shape)
    if y.shape[3] % 2 == 0 and g.chance(0.5):
        y = g.choose(g.op("SPLIT", [3, y], 2, num_splits=2))
    g.choose([convolve, convolve, depthwise, combine])(g, y)


@step([*NARROW, "int32"], network=0.5)
def repeat(g, x):
    if g.chance(0.5):
        return g.op("TILE", [x, [g.choose([1, 1, 2]) for _ in x.shape]])
    shape = [g.between(1, 3) if n == 1 else n for n in x.shape]
    return g.op("BROADCAST_TO", [x, shape], version=2)


@step([*NARROW, "int32"])
def gather(g, x):
    if g.chance(0.5):
        axis = g.axis(x)
        indices = g.between(0, x.shape[axis] - 1, g.between(1, min(x.shape[axis] + 1, 9)))
        return g.op("GATHER", [x, g.choose([indices, sorted(indices), indices[0]])], axis=axis)
    sizes = x.shape[: g.axis(x) + 1]
    return g.op("GATHER_ND", [x, g.rng.integers(0, sizes, [g.between(1, 4), len(sizes)])])


@step(BYTES, weight=0.3)
def scatter(g, x):
    shape = [x.shape[0] + g.between(0, 3), *x.shape[1:]]
    rows = g.rng.permutation(shape[0])[: x.shape[0], np.newaxis]
    emit(g, "SCATTER_ND", [g.constant(rows), x, shape], shape, *x.quantisation.values())


@step(BYTES, image=True, network=0.5)
def move_blocks(g, x):
    if blocks := [n for n in (2, 3) if x.shape[3] % n**2 == 0 and g.chance(0.7)]:
        return g.op("DEPTH_TO_SPACE", [x], block_size=g.choose(blocks))
    return g.op("SPACE_TO_DEPTH", [x], block_size=g.divisor(np.gcd(*x.shape[1:3]), 4))


@step(BYTES, image=True, network=0.3)
def through_batches(g, x):
    block = np.array(g.between(1, 3, 2))
    extra = -np.array(x.shape[1:3]) % block
    y = g.op("SPACE_TO_BATCH_ND", [x, block, np.stack([block, block + extra], 1)])
    if g.chance(0.4):
        y = g.conv2d(y, g.channels(y, [3, 3]), 3, padding="VALID")
    elif g.chance(0.6):
        y = g.depthwise(y, padding="VALID")
    g.op("BATCH_TO_SPACE_ND", [y, block, np.stack([0 * extra, extra], 1)])


@step(["int8", "int32"], weight=0.3)
def zeros(g, x):
    g.like("ZEROS_LIKE", x)


def random_model(seed, steps=None, is_network=None, is_extreme=False, grow=None):
    """About half are like real networks. The rest have any operator, on small and odd shapes.

    `grow` adds the operators, in place of random steps.
    """
    g = _Grower(seed, is_network, is_extreme)
    if grow:
        g.grown.clear()
        grow(g)
    while not g.raw.operators:
        step.grow(g, steps or g.between(2, 9))
    used = {index for operator in g.raw.operators for index in operator.inputs}
    if g.chance(0.02):
        g.grown.append(g.random_constant(g.shape(), g.dtype))
    # Some outputs are also consumed, some are inputs, and some constant.
    return g.build(*(x for x in g.grown if x.index not in used or g.chance(0.08)))


def branching_model(seed, steps=10):
    return random_model(seed, steps, is_network=True)
