"""What the generators of random TFLite and TOSA graphs have in common."""

import math

import numpy as np

# A larger tensor may be a result, but nothing grows from it.
MOST_ELEMENTS = 21_000
MOST_PRODUCTS = 3_000_000


def size(x):
    return math.prod(x.shape)


class Steps:
    """The ways to grow a graph. A step makes new tensors from `x`, and perhaps from others."""

    def __init__(self):
        self._steps = []

    def __call__(self, dtypes, image=False, network=0, weight=1):
        """`network` is the step's weight in graphs that are like real networks."""

        def register(step):
            self._steps.append((step, dtypes, image, network, weight))
            return step

        return register

    def grow(self, g, count):
        weights = np.array([entry[3 if g.is_network else 4] for entry in self._steps], float)
        # A step that recurs in a graph meets itself, as in consecutive splits.
        weights *= g.rng.exponential(size=len(weights))
        count = min(count, 2) if g.most > MOST_ELEMENTS else count
        for index in g.rng.choice(len(weights), count, p=weights / weights.sum()):
            step, dtypes, image, *_ = self._steps[index]
            x = g.source(dtypes)
            step(g, g.as_rank(x, 4) if image else x)


class Growing:
    """Mixes into a builder that has `rng`, `is_extreme`, `input`, `reshape` and `convert`."""

    def start(self, dtype, is_network):
        self.grown = []
        self.is_network = self.chance(0.5) if is_network is None else is_network
        if self.is_network:
            depth = self.choose([1, 3, 8, 16, 17, 32])
            shape = [1, self.between(8, 32), self.between(3, 16), depth]
        elif self.chance(0.01):
            # An axis that is longer than the NPU's registers can say.
            shape = [1] * self.between(1, 4)
            shape[self.between(0, len(shape) - 1)] = 2
            shape[self.between(0, len(shape) - 1)] = 65536 + self.between(0, 99)
        else:
            rank = self.choose([1, 2, 2, 3, 3, 4, 4, 4, 5])
            shape = self.between(1, [300, 40, 16, 8, 5][rank - 1], rank)
            if self.chance(0.3):
                shape[self.between(0, rank - 1)] = self.choose([1, 1, 16, 33])
        self.most = max(MOST_ELEMENTS, math.prod(shape))
        self._is_pruned = self.chance(0.3)
        for _ in range(self.choose([1, 1, 2])):
            self.input(shape, dtype)

    def between(self, low, high, count=None):
        return self.rng.integers(low, np.add(high, 1), count).tolist()

    def choose(self, options):
        return options[self.between(0, len(options) - 1)]

    def chance(self, probability):
        return bool(self.rng.random() < probability)

    def axis(self, x):
        return self.between(0, len(x.shape) - 1)

    def divisor(self, number, most=40):
        return self.choose([n for n in range(1, most + 1) if number % n == 0][-4:])

    def usable(self):
        return [x for x in self.grown if x.shape and size(x) <= self.most]

    def source(self, dtypes):
        """Mostly the newest tensor of one of these types, so that the graph gets deep."""
        if fitting := [x for x in self.usable() if x.dtype in dtypes]:
            return fitting[-1] if self.chance(0.7) else self.choose(fitting)
        return self.convert(self.usable(), self.choose(dtypes))

    def factors(self, count, rank):
        shape = []
        for _ in range(rank - 1):
            shape.append(self.divisor(count // math.prod(shape)))
        shape.insert(self.between(0, rank - 1), count // math.prod(shape))
        return shape

    def as_rank(self, x, rank):
        if len(x.shape) == rank:
            return x
        batch = self.divisor(size(x), 2)
        return self.reshape(x, [batch, *self.factors(size(x) // batch, rank - 1)])

    def relative(self, x, free_axis=None):
        """Any tensor of the type and shape of `x`, itself included, but for one axis."""

        def key(tensor):
            return tensor.dtype, [n if i != free_axis else 0 for i, n in enumerate(tensor.shape)]

        return self.choose([x, *(t for t in self.usable() if key(t) == key(x) and t is not x)] * 2)

    def broadcastable(self, x):
        """The tensors of the type and rank of `x` that broadcast with it."""
        return [
            t
            for t in self.usable()
            if (t.dtype, len(t.shape)) == (x.dtype, len(x.shape))
            and all(1 in pair or pair[0] == pair[1] for pair in zip(t.shape, x.shape, strict=True))
            and math.prod(map(max, t.shape, x.shape)) <= MOST_ELEMENTS
        ] or [x]

    def thinned(self, shape):
        """A shape that broadcasts to `shape`."""
        ones = [1] * len(shape)
        some = [self.choose([n, 1]) for n in shape]
        return self.choose([list(shape), ones, [*ones[1:], shape[-1]], some])

    def trained(self, weights, zero=0):
        """Noise, or what pruning and clustering make of it. Each is encoded in its own way."""
        if not self._is_pruned:
            return weights
        if self.chance(0.4):
            palette = self.rng.choice(weights.ravel(), self.between(1, 40))
            weights = self.rng.choice(palette, weights.shape)
        kept = self.rng.random(weights.shape) < self.choose([1, 1, 0.5, 0.05])
        axis = self.choose([0, 0, -1])
        np.moveaxis(kept, axis, 0)[self.rng.random(weights.shape[axis]) < 0.6] = False
        return np.where(kept, weights, zero)

    def box(self, x):
        """The start and the size of a part of `x`."""
        start = [self.between(0, n // 2) * self.between(0, 1) for n in x.shape]
        rest = np.subtract(x.shape, start).tolist()
        return start, [self.choose([n, self.between((n + 1) // 2, n)]) for n in rest]

    def margins(self, x):
        """Padding, which for an image is mostly of the kind that a window can absorb."""
        margins = np.array(self.between(0, 2, (len(x.shape), 2)))
        if self.chance(0.3):
            margins *= (np.arange(len(x.shape)) == self.axis(x))[:, None]
        elif len(x.shape) >= 4:
            margins[0] *= self.chance(0.1)
            margins[-1] *= self.chance(0.3)
        return margins

    def taps(self, x):
        """A kernel, strides and dilations for an image. Some exceed what the NPU has."""
        rare = self.chance(0.15)
        most = 11 if rare or x.shape[3] <= 4 else 4
        kernel = self.choose([[1, 1], [3, 3], self.between(1, most, 2), self.between(1, most, 2)])
        stride = self.choose([[1, 1]] * 3 + [[2, 2], self.between(1, 5 if rare else 3, 2)])
        return kernel, stride, self.choose([[1, 1]] * 3 + [self.between(1, 4 if rare else 2, 2)])

    def channels(self, x, kernel):
        """A depth for a convolution of `x`, at a bearable cost."""
        depth = self.choose([x.shape[-1], x.shape[-1], self.between(1, 20), 8, 16, 24, 48])
        by_cost = MOST_PRODUCTS // (size(x) * math.prod(kernel))
        by_weights = 60_000 // (x.shape[-1] * math.prod(kernel))
        return max(1, min(depth, by_cost, by_weights, 3 * MOST_ELEMENTS * x.shape[-1] // size(x)))

    def extreme_gain(self):
        bits = [6, 12, 20] if self.is_extreme else [3, 6, 12]
        return 2 ** (self.rng.uniform(-1, 1) * self.choose(bits))

    def heavy_layers(self, x):
        """The part of an image to use, and layers for it with tens of kilobytes of weights."""
        part = np.minimum(x.shape, [1, self.between(2, 10), self.between(1, 5), 200]).tolist()
        layers, depth = [], part[3]
        for _ in range(self.between(2, 4)):
            kernel = self.choose([1, 1, 3]) if depth < 100 else 1
            depth = min(self.between(40, 260), 40_000 // (depth * kernel**2))
            layers.append((depth, kernel))
        return part, layers
