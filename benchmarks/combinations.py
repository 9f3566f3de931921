"""Reduces a disassembly to the combinations of register values that it uses.

A combination is a line of words, such as `types add int8 -> int32`. It leaves out the sizes and the
addresses, and keeps the choices that could select another path through the hardware.
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Protocol, Self

BRICK = 16
POOLS = ("max_pool", "average_pool")
WINDOWED = ("conv", "depthwise", "reduce_sum", *POOLS)
SUMS = ("add", "sub")


@dataclass(frozen=True)
class FeatureMap:
    """An operand, as in `ifm(8x8x16xu8 nhwc r1+0 zp=3)`."""

    shape: tuple[int, int, int]
    type: str
    bits: int
    layout: str
    region: int
    # The first row, the first column and the address of each tile.
    tiles: list[tuple[int, int, int]]
    stride_y: int
    # Between pixels for NHWC, and between bricks for NHCWB16.
    stride_inner: int
    has_zero_point: bool

    @classmethod
    def parse(cls, text: str) -> Self:
        height, width, depth, bits, *_ = map(int, re.findall(r"\d+", text))
        layout, place = text.split()[1:3]
        region, base = map(int, place[1:].split("+"))
        if strides := re.search(r"stride_y=(-?\d+) stride_.=(-?\d+)", text):
            stride_y, stride_inner = map(int, strides.groups())
        elif layout == "nhwc":
            stride_inner = depth * bits // 8
            stride_y = width * stride_inner
        else:
            stride_inner = width * BRICK * bits // 8
            stride_y = -(-depth // BRICK) * stride_inner
        tiles = re.findall(r"from\[(\d+),(\d+)\]=\+(\d+)", text)
        return cls(
            (height, width, depth),
            f"{'u' if 'xu' in text else ''}int{bits}",
            bits,
            layout,
            region,
            [(0, 0, base), *((int(y), int(x), int(address)) for y, x, address in tiles)],
            stride_y,
            stride_inner,
            "zp=" in text,
        )

    @property
    def inner(self) -> tuple[int, int]:
        """How many steps of `stride_inner` a row has, and the bytes that one of them covers."""
        _, width, depth = self.shape
        if self.layout == "nhwc":
            return width, depth * self.bits // 8
        return -(-depth // BRICK), width * BRICK * self.bits // 8

    @property
    def row_bytes(self) -> int:
        steps, size = self.inner
        return (steps - 1) * abs(self.stride_inner) + size

    def hulls(self) -> Iterator[range]:
        """From the first byte of each tile to its last."""
        ends = sorted({y for y, _, _ in self.tiles} | {self.shape[0]})
        for y, _, base in self.tiles:
            down = (ends[ends.index(y) + 1] - y - 1) * self.stride_y
            first = base + min(down, 0) + min((self.inner[0] - 1) * self.stride_inner, 0)
            yield range(first, first + abs(down) + self.row_bytes)

    def overlaps(self, other: Self) -> bool:
        return self.region == other.region and any(
            a.start < b.stop and b.start < a.stop for a in self.hulls() for b in other.hulls()
        )

    def has_shape_of(self, other: Self) -> bool:
        """Whether both can be parts of one tensor: neither's steps cut into the other's."""
        if (self.bits, self.layout) != (other.bits, other.layout):
            return False
        return all(
            (own.shape[0] == 1 or own.stride_y >= max(self.row_bytes, other.row_bytes))
            and (own.inner[0] == 1 or own.stride_inner >= max(self.inner[1], other.inner[1]))
            for own in (self, other)
        )

    @property
    def stepping(self) -> str:
        steps, size = self.inner
        has_rows, has_steps = self.shape[0] > 1, steps > 1
        if (has_rows and self.stride_y < 0) or (has_steps and self.stride_inner < 0):
            return "backwards"
        if has_rows and has_steps and self.stride_y < self.stride_inner:
            return "transposed"
        if has_steps and self.stride_inner != size:
            return "gaps-in-rows"
        return "gaps-between-rows" if has_rows and self.stride_y != self.row_bytes else "dense"

    @property
    def tiling(self) -> str:
        if any(x for _, x, _ in self.tiles):
            return "side-by-side"
        return "rolling" if len(self.tiles) > 1 else "whole"


class Kernel:
    """One line of a disassembly that is neither a copy nor a wait."""

    def __init__(self, kind: str, text: str) -> None:
        operand = r"(\w+)\((.*?)\)"
        operands = dict(re.findall(operand, text))
        self.has_scalar = bool(operands.pop("scalar", None))
        self.maps = {role: FeatureMap.parse(own) for role, own in operands.items()}
        self.ifm, self.ofm = self.maps["ifm"], self.maps["ofm"]
        words = (word.partition("=") for word in re.sub(operand, "", text).split())
        self.fields = {name: value for name, _, value in words}
        self.kind = kind
        # A pool of one element is how the NPU copies, and has rules of its own.
        self.name = "copy" if kind == "average_pool" and self.fields["kernel"] == "1x1" else kind
        self.family = "pool" if kind in POOLS else kind if kind in WINDOWED else "elementwise"

    @property
    def broadcast_axes(self) -> str:
        second = self.maps.get("ifm2", self.ofm)
        sizes = zip("hwc", second.shape, self.ofm.shape, strict=True)
        return "".join(axis for axis, own, full in sizes if own != full)

    @property
    def operand_scaling(self) -> str:
        if "factors" not in self.fields:
            return "scale_a" if "scale_a" in self.fields else "scale_b"
        first, second = self.fields["factors"].split(",")
        return "unequal" if first != second else "unit" if first == "1" else "equal"

    @property
    def output_scaling(self) -> str:
        if "scale" not in self.fields:
            return "per-channel" if "scales" in self.fields else "none"
        multiplier, shift = map(int, self.fields["scale"].split(">>"))
        return "unit" if multiplier == 1 << shift else "shift" if multiplier == 1 else "multiplier"

    def arithmetic(self) -> Iterator[str]:
        name, fields = self.name, self.fields
        widths = f"{self.ifm.bits} -> {self.ofm.bits}"
        yield f"types {name} {self.ifm.type} -> {self.ofm.type}"
        yield f"scale {name} {self.output_scaling} {widths}"
        yield f"rounding {name} {fields['round']}"
        if "acc40" in fields:
            yield f"accumulator {name} 40 {widths}"
        for function in fields.keys() & {"table", "tanh", "sigmoid"}:
            yield f"activation {name} {function} {self.ofm.bits}"
        for role, own in self.maps.items():
            if own.has_zero_point:
                yield f"zero-point {self.family} {role} {own.bits}"
        order = "reversed" if "reversed" in fields else "in-order"
        if self.kind in SUMS:
            yield f"operands {self.operand_scaling} {widths} {order}"
            if "factors" in fields and max(map(int, fields["factors"].split(","))) > 0x7FFF:
                yield f"factor above-32767 {self.ifm.bits}"
        if self.has_scalar:
            yield f"ifm2 {name} scalar {order}"
        elif "ifm2" in self.maps:
            yield f"ifm2 {name} {'broadcast' if self.broadcast_axes else 'tensor'} {order}"
            if self.broadcast_axes:
                yield f"broadcast {self.broadcast_axes}"

    def geometry(self) -> Iterator[str]:
        if self.kind in WINDOWED:
            used = self.fields.keys() & {"stride", "dilation", "pad", "part_kernel_first"}
            if "upscale" in self.fields:
                used.add(f"upscale-{self.fields['upscale']}")
            yield " ".join(["window", self.name, *sorted(used)])
        for role, own in self.maps.items():
            yield f"strides {self.family} {role} {own.layout} {own.stepping}"
            yield f"tiles {self.family} {role} {own.layout} {own.tiling}"
            if role != "ofm" and own.tiles == self.ofm.tiles and own.region == self.ofm.region:
                yield f"in-place {self.family} {role}"

    def succession(self, previous: Self) -> Iterator[str]:
        """What BLOCKDEP lets this operation start on while `previous` is still writing."""
        if self.fields["blockdep"] == "0":
            return
        written = previous.ofm
        if written.stepping in ("backwards", "transposed"):
            yield f"blockdep after {written.stepping}"
        for role, own in self.maps.items():
            if role == "ofm" or not own.overlaps(written):
                continue
            if role == "ifm2" and self.broadcast_axes:
                yield "blockdep on broadcast"
            else:
                yield f"blockdep on {role} {'same' if own.has_shape_of(written) else 'other'}-shape"


class AnyKernel(Protocol):
    """A kernel operation of either generation."""

    def arithmetic(self) -> Iterator[str]: ...
    def geometry(self) -> Iterator[str]: ...
    def succession(self, previous: Self) -> Iterator[str]: ...


def collect(
    disassembly: str,
    read_kernel: Callable[[str, str], AnyKernel],
    describe_other: Callable[[str, str], str],
) -> dict[str, str]:
    """Each combination, with a line that has it. Both functions get a command's kind and text."""
    found: dict[str, str] = {}
    previous = None
    for line in disassembly.splitlines():
        if not (command := re.fullmatch(r" *\d+  (\w+) +(.*)", line)):
            # This is the heading of the next stream.
            previous = None
            continue
        kind, text = command.groups()
        if "ofm(" in text:
            kernel = read_kernel(kind, text)
            combinations = [*kernel.arithmetic(), *kernel.geometry()]
            combinations += kernel.succession(previous) if previous else []
            previous = kernel
        else:
            combinations = [describe_other(kind, text)]
        for combination in combinations:
            found.setdefault(combination, line.strip())
    return found


def describe_copy(text: str, tables: str) -> str:
    """Where a DMA writes, and whether it is aligned. `tables` names the NPU's own memory."""
    is_aligned = all(int(end) % 16 == 0 for end in re.findall(r"[\[:](\d+)", text))
    return f"to-{tables if tables in text else 'memory'} {'' if is_aligned else 'un'}aligned"


def find_combinations(disassembly: str, product: str) -> dict[str, str]:
    """The products differ in their queues and DMA."""

    def describe(kind: str, text: str) -> str:
        if kind == "dma":
            return f"dma {product} {describe_copy(text, 'shram')}"
        return f"wait {product} {kind} {text}"

    return collect(disassembly, Kernel, describe)
