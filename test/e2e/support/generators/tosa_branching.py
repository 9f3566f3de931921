"""Seeded random TOSA graphs, whose tensors branch, join and are viewed in many ways."""

import math

import numpy as np

from support.generators.growth import MOST_ELEMENTS, Growing, Steps, size
from support.tosa.builder import Graph
from support.tosa.cases import NARROW, NUMBERS, narrow, softmax, widen

STORED = [*NUMBERS, "i1"]

step = Steps()


class _Grower(Growing, Graph):
    def __init__(self, seed, is_network, is_extreme):
        super().__init__(seed)
        self.is_extreme = is_extreme
        self.dtype = self.choose(["i8", "i8", "i16"])
        self._daring = 0.8 if is_extreme else self.choose([0, 0, 0.3])
        # How many bits the numbers in a tensor need. TOSA leaves an overflow undefined.
        self._widths = {}
        self.start(self.dtype, is_network)

    def input(self, shape, dtype="i8"):
        self.grown.append(super().input(shape, dtype))
        return self.grown[-1]

    def _emit(self, name, operands, results, attributes):
        if not name.startswith("const") and results[0].dtype in STORED:
            self.grown += results
        return super()._emit(name, operands, results, attributes)

    def random(self, shape, bits):
        values = super().random(shape, bits)
        return self.trained(values) if bits <= 8 and np.ndim(values) > 2 else values

    def width(self, x):
        return self._widths.get(x, x.bits)

    def bound(self, x, width):
        if x.bits >= 32:
            self._widths[x] = min(width, x.bits)
        return x

    def moved(self, y, *sources):
        """`y` has only numbers of `sources`."""
        return self.bound(y, max(map(self.width, sources)))

    def within(self, x, width):
        """`x`, shifted right if it needs more bits than these."""
        excess = self.width(x) - width
        return self.bound(self.shift_right(x, excess), width) if excess > 0 else x

    def zero_point(self, x, value=None):
        if value is None and x.bits == 8 and self.chance(self._daring):
            value = self.choose([-128, 127, 0])
        return super().zero_point(x, value)

    def rescale(self, x, scale, dtype="i8", **keywords):
        def reach():
            return math.ceil(self.width(x) + (x.bits == 8) + np.log2(np.max(scale)))

        if dtype != "i32" and reach() < 24 and self.chance(self._daring):
            scale = np.clip(scale * min(self.extreme_gain(), 64), 2.0**-30, 4000)
            scale = self.choose([scale, 2 ** np.round(np.log2(scale))])
        y = super().rescale(x, scale, dtype, **keywords)
        return self.bound(y, max(reach(), 2)) if dtype == "i32" else y

    def reshape(self, x, shape):
        return self.moved(super().reshape(x, shape), x)

    def convert(self, tensors, dtype):
        x = [t for t in tensors if t.dtype in NUMBERS][-1]
        if dtype != "i1":
            return rescale(self, x, dtype)
        return compare(self, x if x.dtype == "i32" else cast(self, x, "i32"))

    def fresh(self, shape, like):
        """A new constant or input."""
        if like.bits < 32 and self.chance(0.3):
            return self.input(shape, like.dtype)
        values = self.random(shape, self.width(like))
        return self.moved(self.const(-values if like.bits == 1 else values, like.dtype), like)

    def pair_with(self, x, width=32):
        """The operands of an elementwise operator."""
        if self.chance(0.6):
            other = self.choose(self.broadcastable(x))
        else:
            other = self.fresh(self.thinned(x.shape), x)
        return [self.within(t, width) for t in (x, other)][:: self.choose([1, -1])]

    def sliding(self, x):
        """A kernel, strides, dilations and padding that leave a result."""
        kernel, stride, dilation = self.taps(x)
        pad = []
        for length, taps, gap in zip(x.shape[1:3], kernel, dilation, strict=True):
            spare = (taps - 1) * gap
            before = self.choose([0, spare // 2, self.between(0, spare)])
            pad += [before, max(self.choose([0, spare - before]), spare + 1 - length - before)]
        return kernel, stride, dilation, pad

    def finish(self, sums, taps):
        """What follows a layer's sums."""
        if sums.bits == 32:
            self.bound(sums, 18 + int(taps).bit_length())
            if self.chance(0.05):
                return sums
        dtype = "i8" if sums.bits == 32 else "i16"
        y = narrow(self, sums, taps, dtype, per_channel=self.chance(0.7))
        return clamp(self, y) if self.chance(0.3) else y


# Operators with weights, and pools.


@step(NARROW, image=True, network=6, weight=2)
def convolve(g, x):
    kernel, *rest = g.sliding(x)
    taps = math.prod(kernel) * x.shape[3]
    options = {"computed": size(x) * math.prod(kernel) < 5000 and g.chance(0.1)}
    if taps > 2**15:
        # Around other zero points, so many products add up to more than 32 bits.
        options["zero_points"] = (0, 0)
    if x.bits == 8 and not options["computed"] and g.chance(0.1):
        options["weight_bits"], taps = 4, taps / 256
    return g.finish(g.conv(x, g.channels(x, kernel), kernel, *rest, **options), taps)


@step(NARROW, image=True, network=3)
def depthwise(g, x):
    kernel, *rest = g.sliding(x)
    sums = g.conv(x, g.choose([1, 1, 1, 2, 3]), kernel, *rest, depthwise=True)
    return g.finish(sums, math.prod(kernel))


@step(NARROW, image=True, network=2, weight=0.1)
def heavy(g, x):
    part, layers = g.heavy_layers(x)
    x = g.slice(x, [0] * 4, part)
    for depth, kernel in layers:
        sums = g.conv(x, depth, (kernel, kernel), pad=[kernel // 2] * 4)
        x = narrow(g, sums, kernel**2 * x.shape[3], x.dtype)


@step(NARROW, weight=0.7)
def conv3d(g, x):
    x = g.as_rank(x, 5)
    kernel = g.between(1, np.minimum(x.shape[1:4], 3))
    options = {"stride": g.between(1, 2, 3), "pad": g.between(0, 1, 6)}
    g.finish(g.conv(x, g.channels(x, kernel), kernel, **options), math.prod(kernel) * x.shape[4])


@step(NARROW, image=True, network=0.7)
def transpose_conv(g, x):
    kernel, stride = g.between(1, 5, 2), g.between(1, g.choose([2, 2, 4]), 2)
    pad = [g.between(-((taps - 1) // 2), 1) for taps in kernel for _ in range(2)]
    computed = x.bits == 8 and size(x) < 2000 and g.chance(0.2)
    sums = g.transpose_conv(x, g.channels(x, kernel + stride), kernel, stride, pad, 8, computed)
    g.finish(sums, math.prod(kernel) * x.shape[3])


@step(NARROW, network=0.5)
def matmul(g, x):
    x = g.as_rank(x, 3)
    batches, rows, depth = x.shape
    if size(x) * rows < 200_000 and g.chance(0.5):
        y = g.transpose(g.relative(x), (0, 2, 1))
    else:
        y = g.fresh([batches, depth, min(g.between(1, 24), 200_000 // size(x))], x)
    g.finish(g.matmul(x, y), depth if x.bits == 8 else depth << 16)


@step(NARROW, image=True, network=2, weight=2)
def pool(g, x):
    kernel, stride, *_ = g.taps(x)
    if g.chance(0.2):
        return g.pool(g.choose(["max", "avg"]), x, x.shape[1:3])
    pad = []
    for axis, length in enumerate(x.shape[1:3]):
        # TOSA wants less padding than the kernel, and strides that divide.
        kernel[axis] = min(kernel[axis], length + 1)
        before = g.between(int(kernel[axis] > length), kernel[axis] - 1)
        after = -(length + before - kernel[axis]) % stride[axis]
        if after >= kernel[axis] or stride[axis] == 1:
            stride[axis], after = 1, g.between(0, kernel[axis] - 1)
        pad += [before, after]
    return g.pool(g.choose(["max", "avg"]), x, kernel, stride, pad)


@step(NARROW, image=True, network=3, weight=0.5)
def chain(g, x):
    for layer in (convolve, *(g.choose([depthwise, pool, table]) for _ in range(2)), convolve):
        if x.dtype in NARROW and size(x) <= MOST_ELEMENTS and g.chance(0.8):
            x = layer(g, x)


@step(NARROW, image=True, network=1, weight=2)
def resize(g, x):
    most = 2 if size(x) > MOST_ELEMENTS // 8 else 4
    # TOSA allows a height and a width below 16,384.
    if max(x.shape[1:3]) * most > 16_000:
        return
    scale, offset = [], []
    for _ in range(2):
        down = g.choose([1, 2, 2, g.between(1, 5)])
        scale += [g.choose([2 * down, most * down, g.between(1, most * down)]), down]
        offset.append(g.choose([0, 0, -g.between(0, scale[-2] // 2)]))
    if g.chance(0.5):
        y = g.resize(x, "NEAREST_NEIGHBOR", scale, offset)
    else:
        sums, area = g.resize(x, "BILINEAR", scale, offset), scale[0] * scale[2]
        y = g.rescale(g.bound(sums, x.bits + area.bit_length()), 1 / area, x.dtype)
    if y.bits == 8 and g.chance(0.25):
        argmax(g, y)


# Elementwise operators.


@step(NUMBERS, network=1, weight=4)
def rescale(g, x, dtype=None):
    dtype = dtype or g.choose([g.dtype, g.dtype, *NUMBERS])
    x = g.within(x, 30)
    width = g.between(x.bits, 27) if dtype == "i32" and x.bits < 32 else min(int(dtype[1:]), 26)
    spread = g.rng.uniform(-1, 1, x.shape[-1] if g.chance(0.25) else None)
    scale = 2.0 ** (width - g.width(x) + spread * g.chance(0.8))
    scale32 = bool(np.max(scale) > 1000) or g.chance(0.8)
    return g.rescale(x, scale, dtype, double=scale32 and g.chance(0.5), scale32=scale32)


@step(["i8"], weight=0.5)
def through_unsigned(g, x):
    middle = int(g.random((), 8))
    y = g.rescale(x, g.choose([1.0, 0.7]), zero_points=(None, middle), unsigned=(False, True))
    g.rescale(y, g.choose([1.0, 1.3]), zero_points=(middle, None), unsigned=(True, False))


@step(NARROW, network=6, weight=3)
def scaled_sum(g, x):
    """A quantised ADD or SUB, in the ways that converters write it."""
    unit = 2.0 ** g.choose([19, 19, 10, 0] if x.bits == 8 else [14, 14, 0])
    gains = [unit * g.choose([1, g.rng.uniform(0.1, 1)]) for _ in range(2)]
    terms = [
        widen(g, t, gain, g.chance(0.3)) for t, gain in zip(g.pair_with(x), gains, strict=True)
    ]
    total = g.bound(g.op(g.choose(["add", "add", "sub"]), *terms), max(map(g.width, terms)) + 1)
    return g.rescale(total, g.rng.uniform(0.4, 1) / unit, x.dtype, double=g.chance(0.5))


@step(NUMBERS, network=2, weight=2)
def multiply(g, x):
    a, b = g.pair_with(x)
    if x.bits == 8 and g.chance(0.5):
        a, b = widen(g, a), widen(g, b)
    width = g.width(a) + g.width(b)
    shift = g.between(max(width - 30, 0), width - 8) if x.bits == 32 and width > 8 else 0
    product = g.bound(g.mul(a, b, shift), width - shift + 1)
    return rescale(g, product, g.dtype) if g.chance(0.7) else product


@step(["i32"], weight=4)
def integer_arithmetic(g, x):
    name = g.choose(["add", "sub", "minimum", "maximum", "abs", "clz"])
    operands = [g.within(x, 31)] if name in ("abs", "clz") else g.pair_with(x, 31)
    g.bound(g.op(name, *operands), 7 if name == "clz" else max(map(g.width, operands)) + 1)


@step(NUMBERS)
def negate(g, x):
    x = g.within(x, 31)
    g.bound(g.op("negate", x, g.zero_point(x), g.zero_point(x), shape=x.shape), g.width(x) + 1)


@step(NUMBERS, weight=3)
def shift(g, x):
    shape = g.thinned(x.shape)
    if g.chance(0.8):
        amount = g.const(g.between(0, g.choose([3, x.bits - 1]), shape), x.dtype)
    else:
        amount = g.clamp(g.input(shape), 0, 7)
        amount = amount if x.bits == 8 else g.cast(amount, x.dtype)
    if g.chance(0.5):
        return g.moved(g.shift_right(x, amount, g.chance(0.5)), x)
    return g.op(g.choose(["logical_left_shift", "logical_right_shift"]), x, amount)


@step(["i8"], weight=2)
def function_of_a_byte(g, x):
    name = g.choose(["bitwise_and", "bitwise_or", "bitwise_xor", "intdiv"])
    if name == "intdiv" or g.chance(0.5):
        x = widen(g, x, g.rng.uniform(1, 99))
    g.moved(g.op(name, x, g.scalar(g.between(2, 127) * g.choose([1, -1]), x)), x)


@step(NARROW, network=1)
def prelu(g, x):
    """As converters write it."""
    wide, gain = widen(g, x), g.choose([1.0, g.rng.uniform(0.3, 2)])
    alpha = g.bound(g.const(g.random(g.thinned(x.shape), 8), "i32"), 8)
    positive = g.op("greater_equal", wide, g.scalar(0, wide), dtype="i1")
    product = g.bound(g.mul(wide, alpha), x.bits + 9)
    zero = int(g.random((), 6)) * (x.bits == 8)
    sides = [
        g.rescale(side, scale, x.dtype, double=True, zero_points=(0, zero))
        for side, scale in ((wide, gain), (product, gain / g.choose([50, 128, 400])))
    ]
    g.op("select", positive, *sides, dtype=x.dtype)


@step(NUMBERS, weight=0.5)
def invert(g, x):
    g.moved(g.op("bitwise_not", x), x)


@step(NARROW, network=1)
def clamp(g, x):
    low, high = sorted(g.random(2, x.bits))
    most = 2 ** (x.bits - 1) - 1
    return g.clamp(x, min(low, g.choose([0, ~most, low])), max(high, g.choose([most, most // 2])))


@step(NARROW, network=3, weight=2)
def table(g, x):
    y = g.table(x)
    return y if x.bits == 8 else g.rescale(g.bound(y, 23), 2.0**-7, "i16", double=g.chance(0.5))


@step(STORED, weight=2)
def cast(g, x, dtype=None):
    dtype = dtype or g.choose([other for other in STORED if other != x.dtype])
    return g.bound(g.cast(x, dtype), max(g.width(x), 2))


@step(["i32"], weight=2)
def compare(g, x):
    return g.op(g.choose(["equal", "greater", "greater_equal"]), *g.pair_with(x), dtype="i1")


@step(["i1"], weight=2)
def logic(g, x):
    name = g.choose(["and", "or", "xor", "not"])
    g.op(f"logical_{name}", *([x] if name == "not" else g.pair_with(x)))


@step(["i1"])
def select(g, x):
    sides = g.pair_with(g.choose([t for t in g.usable() if t.shape == x.shape] or [x]))
    g.moved(g.op("select", x, *sides, dtype=sides[0].dtype), *sides)


# Reductions.


@step(STORED, network=0.5, weight=4)
def reduce(g, x):
    axis = g.axis(x)
    if x.bits == 1:
        return g.reduce(g.choose(["any", "all"]), x, axis)
    if g.chance(0.5):
        return g.moved(g.reduce(g.choose(["min", "max"]), x, axis), x)
    growth = x.shape[axis].bit_length()
    x = g.within(x, 31 - growth) if x.bits == 32 else widen(g, x)
    total = g.bound(g.reduce("sum", x, axis), g.width(x) + growth)
    return rescale(g, total, g.dtype) if g.chance(0.5) else total


@step(NARROW, network=0.3)
def argmax(g, x):
    x = g.as_rank(x, max(len(x.shape), 2))
    axis = g.choose([g.axis(x), len(x.shape) - 1])
    g.bound(g.argmax(x, axis), x.shape[axis].bit_length() + 1)


@step(["i8"], network=0.2, weight=0.3)
def normalise(g, x):
    rows, known = g.reshape(x, (-1, g.divisor(size(x), g.choose([2, 40])))), len(g.grown)
    softmax(g, widen(g, rows), g.between(5, 60))
    del g.grown[known:-1]


# Data movement.


@step(STORED, network=5, weight=3)
def concatenate(g, x):
    axis = g.choose([g.axis(x), len(x.shape) - 1])
    pieces = [x, g.relative(x, axis)]
    if g.chance(0.4):
        pieces.append(g.relative(x, axis) if g.chance(0.6) else g.fresh(x.shape, x))
    g.rng.shuffle(pieces)
    g.moved(g.concat(pieces, axis), *pieces)


@step(STORED, network=2, weight=2)
def pad(g, x):
    value = g.between(0, 1) if x.bits == 1 else g.choose([0, int(g.random((), g.width(x)))])
    y = g.moved(g.pad(x, g.margins(x), value), x)
    if len(y.shape) == 4 and y.dtype in NARROW and size(y) <= MOST_ELEMENTS and g.chance(0.6):
        g.choose([convolve, depthwise, pool])(g, y)
    elif g.chance(0.5):
        cut(g, y)


@step(STORED, network=3, weight=3)
def cut(g, x):
    for _ in range(g.between(1, 2)):
        g.moved(g.slice(x, *g.box(x)), x)


@step(STORED, network=1.5, weight=2)
def transpose(g, x):
    order = g.rng.permutation(len(x.shape))
    g.moved(g.transpose(x, [0, *order[order > 0]] if g.is_network else order), x)


@step(STORED, network=1)
def reverse(g, x):
    g.moved(g.op("reverse", x, axis=f"{g.axis(x)} : i32"), x)


@step(STORED, network=1.5, weight=2)
def reshape(g, x):
    g.reshape(
        x, [1, *g.factors(size(x), 3)] if g.is_network else g.factors(size(x), g.between(1, 5))
    )


@step(NARROW, image=True, network=1, weight=0.5)
def shuffle_channels(g, x):
    groups = g.reshape(x, [*x.shape[:3], g.divisor(x.shape[3], 4), -1])
    y = g.reshape(g.transpose(groups, (0, 1, 2, 4, 3)), x.shape)
    g.choose([convolve, convolve, depthwise, cut])(g, y)


@step(STORED, network=0.5, weight=1.5)
def repeat(g, x):
    multiples = [g.choose([1, 1, 2]) for _ in x.shape]
    g.moved(g.tile(x, multiples) if g.chance(0.7) else g.op("identity", x), x)


@step(NUMBERS)
def gather(g, x):
    x = g.as_rank(x, 3)
    x = g.reshape(x, (1, -1, x.shape[2])) if x.shape[0] > 4 else x
    count = g.between(1, min(x.shape[1] + 1, 9))
    g.moved(g.gather(x, g.between(0, x.shape[1] - 1, (x.shape[0], count))), x)


@step(NUMBERS, weight=0.5)
def scatter(g, x):
    x = g.as_rank(x, 3)
    count = g.between(1, min(x.shape[1], 9))
    indices = [g.rng.permutation(x.shape[1])[:count] for _ in range(x.shape[0])]
    updates = g.fresh((x.shape[0], count, x.shape[2]), x)
    g.moved(g.scatter(x, indices, updates), x, updates)


def random_graph(seed, steps=None, is_network=None, is_extreme=False):
    """About half are like real networks. The rest have any operator, on small and odd shapes."""
    g = _Grower(seed, is_network, is_extreme)
    step.grow(g, steps or g.between(2, 8))
    # Some outputs are also consumed, or constant. The reference model cannot return an input.
    for x in g.grown:
        if not x.name.startswith("%in") and g.chance(0.06):
            g.keep(x)
    if g.chance(0.02):
        g.const(g.random(g.shape(2), 8), g.choose(NUMBERS))
    return str(g).encode()
