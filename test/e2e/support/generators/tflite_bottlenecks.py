"""Expansions and their depthwise layers, which take turns on slices where SRAM is short.

The other random graphs seldom have one at the peak of their memory.
"""

from support.generators.tflite_branching import combine, concatenate, unary


def _with_constant(g, x):
    constant = g.random_constant(g.choose([x.shape, x.shape[3:], g.thinned(x.shape)]), x.dtype)
    return g.op(g.choose(["ADD", "SUB", "MUL"]), [x, constant][:: g.choose([1, -1])])


def _follow(g, x):
    """Elementwise operators, which a U85 may chain to the layer before."""
    for _ in range(g.choose([0, 0, 1, 1, 2])):
        follower = g.choose([_with_constant, _with_constant, unary, combine])(g, x)
        x = follower if follower.shape == x.shape else x
    return x


def bottleneck(g):
    shape = [1, g.between(1, 9), g.between(1, 6), g.choose([3, 8, 16, 20, 40])]
    x = g.input(shape, g.dtype)
    x = g.depthwise(x) if g.chance(0.5) else x
    wide = _follow(g, g.conv2d(x, shape[3] + g.between(17, 150), g.choose([1, 1, 1, 3])))
    options = g.choose([{}, g.sliding(wide, dilates=False)])
    if g.chance(0.7):
        y = g.depthwise(wide, **options, **g.choose([{}, x.quantisation]))
    else:
        y = g.pool(g.choose(["MAX_POOL_2D", "AVERAGE_POOL_2D"]), wide, **options)
    y = _follow(g, y)
    if y.shape[:3] == x.shape[:3] and y.quantisation == x.quantisation:
        g.op("CONCATENATION", [x, y][:: g.choose([1, -1])], axis=3)
    elif g.chance(0.2):
        concatenate(g, y)
    elif g.chance(0.2):
        g.op("TRANSPOSE", [y, g.choose([[0, 2, 1, 3], [0, 3, 1, 2]])])
    elif g.chance(0.6):
        g.conv2d(y, shape[3], 1)
