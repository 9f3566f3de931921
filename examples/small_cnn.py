"""Writes a small int8 image classifier with seeded random weights.

PYTHONPATH=python:test/e2e build/venv/bin/python examples/small_cnn.py small_cnn.tflite
"""

import argparse
from pathlib import Path

from support.tflite.builder import Graph, Tensor


def inverted_residual(g: Graph, x: Tensor) -> Tensor:
    channels = x.shape[-1]
    y = g.conv2d(x, 3 * channels, activation="RELU6")
    y = g.depthwise(y, kernel=3, activation="RELU6")
    return g.op("ADD", [x, g.conv2d(y, channels)])


def small_cnn() -> bytes:
    g = Graph(seed=0)
    x = g.input([1, 32, 32, 3], scale=2 / 255, zero_point=0)
    x = inverted_residual(g, g.conv2d(x, 16, kernel=3, stride=2, activation="RELU"))
    x = g.pool("MAX_POOL_2D", x, kernel=2, stride=2)
    x = inverted_residual(g, g.conv2d(x, 32, kernel=3, activation="RELU"))
    x = g.pool("AVERAGE_POOL_2D", x, kernel=8, padding="VALID")
    logits = g.fully_connected(g.op("RESHAPE", [x, [1, 32]]), 10)
    return g.build(g.op("SOFTMAX", [logits], beta=1.0))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("output", type=Path)
    parser.parse_args().output.write_bytes(small_cnn())
