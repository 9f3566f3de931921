"""Seeded random networks whose tensors branch, join and are viewed in many ways."""

import math

from builder import Graph

# No other step makes this operator, so ignoring it puts the CPU in the middle of a network.
CPU_OPERATOR = "MAXIMUM"
_MOST_ELEMENTS = 24_000


class _Grower:
    """Each public method makes new tensors from `x`, and perhaps from earlier ones."""

    def __init__(self, seed):
        self.g = Graph(seed)
        self.rng = self.g.rng
        dtype = self.choose(["int8"] * 4 + ["int16"])
        shape = [1, self.between(8, 32), self.between(3, 16), self.choose([3, 8, 16, 17, 32])]
        # A concatenation needs its operands alike, so every tensor has this quantisation.
        scale = 1 / 32 if dtype == "int8" else 1 / 8192
        self.like = {"dtype": dtype, "scale": scale, "zero_point": 0 if dtype == "int16" else -7}
        self.tensors = [self.g.input(shape, **self.like) for _ in range(self.choose([1, 1, 2]))]

    def between(self, low, high):
        return int(self.rng.integers(low, high + 1))

    def choose(self, options):
        return options[self.rng.integers(len(options))]

    def partner(self, x, free_axis=None):
        """Any tensor of the shape of `x`, itself included, but for its size along one axis."""

        def key(tensor):
            return [size for axis, size in enumerate(tensor.shape) if axis != free_axis]

        return self.choose([t for t in self.tensors if key(t) == key(x)])

    def window(self, x):
        kernel = [min(self.between(1, 4), size) for size in x.shape[1:3]]
        stride = self.choose([1, 1, 1, 2, (2, 1), (3, 2)])
        return {
            "kernel": kernel,
            "stride": stride,
            "padding": self.choose(["SAME"] * 2 + ["VALID"]),
        }

    def convolve(self, x):
        channels = self.choose([x.shape[3], 5, 16, 24, 48])
        return [self.g.conv2d(x, channels, **self.window(x), **self.like)]

    def depthwise(self, x):
        return [self.g.depthwise(x, **self.window(x), **self.like)]

    def pool(self, x):
        return [self.g.pool(self.choose(["MAX_POOL_2D", "AVERAGE_POOL_2D"]), x, **self.window(x))]

    def residual(self, x):
        wide = self.g.conv2d(x, self.choose([32, 40, 64]), activation="RELU6")
        narrow = self.g.conv2d(self.g.depthwise(wide, dilation=self.between(1, 2)), x.shape[3])
        return [self.g.op("ADD", [narrow, x], **self.like)]

    def combine(self, x):
        name = self.choose(["ADD", "SUB", "MUL"])
        return [self.g.op(name, [self.partner(x), x], **self.like)]

    def excite(self, x):
        mean = self.g.op("MEAN", [x, [1, 2]], keep_dims=True)
        return [self.g.op("MUL", [x, self.g.conv2d(mean, x.shape[3])], **self.like)]

    def table(self, x):
        y = self.g.op(self.choose(["LOGISTIC", "TANH"]), [x])
        return [self.g.op("SUB", [y, self.partner(x)], **self.like)]

    def concatenate(self, x):
        axis = self.choose([1, 2, 3, 3])
        pieces = [x, *(self.partner(x, axis) for _ in range(self.between(1, 2)))]
        self.rng.shuffle(pieces)
        return [self.g.op("CONCATENATION", pieces, axis=axis)]

    def split(self, x):
        axis = self.between(1, 3)
        if x.shape[axis] == 1:
            return []
        sizes = [self.between(1, x.shape[axis] - 1), -1]
        return self.g.op("SPLIT_V", [x, sizes, axis], outputs=2, num_splits=2)

    def pad(self, x):
        margins = [[0, 0], *([self.between(0, 2), self.between(0, 2)] for _ in range(3))]
        if self.between(0, 2):
            margins[3] = [0, 0]
        return [self.g.op("PAD", [x, margins])]

    def slice(self, x):
        begin = [self.between(0, size // 3) for size in x.shape]
        end = [size - self.between(0, size // 3) for size in x.shape]
        steps = [1, self.between(1, 2), self.between(1, 2), 1]
        return [self.g.op("STRIDED_SLICE", [x, begin, end, steps])]

    def transpose(self, x):
        return [self.g.op("TRANSPOSE", [x, [0, *self.rng.permutation([1, 2, 3])]])]

    def reverse(self, x):
        return [self.g.op("REVERSE_V2", [x, [self.between(1, 2)]])]

    def reshape(self, x):
        sizes, rest = [], math.prod(x.shape)
        for _ in range(2):
            sizes.append(self.choose([n for n in range(1, 41) if rest % n == 0][-4:]))
            rest //= sizes[-1]
        return [self.g.op("RESHAPE", [x, [1, sizes[0], rest, sizes[1]]])]

    def detour(self, x):
        return [self.g.op(CPU_OPERATOR, [x, self.partner(x)])]


_STEPS = [
    *[_Grower.convolve, _Grower.concatenate, _Grower.combine] * 3,
    *[_Grower.depthwise, _Grower.residual, _Grower.table] * 2,
    *(_Grower.pool, _Grower.excite, _Grower.split, _Grower.pad, _Grower.slice),
    *(_Grower.transpose, _Grower.reverse, _Grower.reshape, _Grower.detour),
]


def branching_model(seed, steps=10):
    grower = _Grower(seed)
    tensors, used = grower.tensors, set()
    for _ in range(steps):
        small = [t for t in tensors if math.prod(t.shape) <= _MOST_ELEMENTS]
        x = small[-1] if grower.between(0, 2) else grower.choose(small)
        tensors += grower.choose(_STEPS)(grower, x)
    for operator in grower.g.raw.operators:
        used.update(operator.inputs)
    # Some outputs are also consumed, and some are inputs.
    return grower.g.build(*(t for t in tensors if t.index not in used or not grower.between(0, 9)))
