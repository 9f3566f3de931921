"""What combinations.py does, for an Ethos-U85. Each combination starts with `u85`."""

import re
from collections.abc import Iterator
from typing import Self

from combinations import BRICK, FeatureMap, collect, describe_copy

POOLS = ("max_pool", "min_pool", "average_pool", "sum_pool", "reduce_sum", "argmax_x", "rescale")
PRODUCTS = ("conv", "depthwise", "matmul")
RESIZES = ("bilinear", "nearest")
OPERAND = re.compile(r"(ifm2?|ofm)\((.*?)\)")


class Kernel:
    """One line of a disassembly that is neither a copy nor a wait."""

    def __init__(self, kind: str, text: str) -> None:
        self.kind = kind
        self.operands: dict[str, str] = dict(OPERAND.findall(text))
        words = (word.partition("=") for word in OPERAND.sub("", text).split())
        self.fields = {name: value for name, _, value in words}
        groups = {"pool": POOLS, "product": PRODUCTS, "resize": RESIZES}
        self.family = next((name for name in groups if kind in groups[name]), "elementwise")
        self.input = "ifm" if "ifm" in self.operands else "ifm2"

    def shape(self, role: str) -> list[str]:
        return self.operands[role].split()[0].split("x")[:3]

    def type(self, role: str) -> str:
        return self.operands[role].split()[0].split("x")[3]

    def storage(self, role: str) -> str:
        """A layout, `chain`, `scalar`, `withheld` or `dropped`."""
        return re.sub(r"(?<=chain)\d|=.*", "", self.operands[role].split()[1])

    def arithmetic(self) -> Iterator[str]:
        kind, fields = self.kind, self.fields
        bits = 48 if "acc48" in fields else 32
        yield f"types {kind} {self.type(self.input)} -> {self.type('ofm')} {bits}"
        if "round" in fields:
            multiplier, _, shift = fields.get("scale", "0>>0").partition(">>")
            scaling = {0: "per-channel", 1: "shift", 1 << int(shift): "unit"}
            yield f"scale {kind} {scaling.get(int(multiplier), 'multiplier')} {bits}"
            yield f"rounding {kind} {fields['round']} {bits}"
        for name in fields.keys() & {"ifm_scale", "ifm2_scale"}:
            yield f"{name} {kind} {self.type('ifm')} {fields[name].partition(',')[2]}"
        if "table" in fields:
            yield f"table {self.family} {fields['table'].partition(',')[2]}"
        if "clamp" not in fields:
            yield f"unclamped {self.family} {self.type('ofm')}"
        for role, text in self.operands.items():
            if "zp=" in text:
                yield f"zero-point {kind} {role} {self.type(role)}"

    def geometry(self) -> Iterator[str]:
        fields = self.fields
        if "kernel" in fields:
            used = fields.keys() & {"stride", "dilation", "pad", "part_kernel_first", "upscale"}
            yield " ".join(["window", self.kind, *sorted(used)])
        for name in fields.keys() & {"transpose", "reverse", "start"}:
            yield f"{name} {self.family} {fields[name]}"
        if self.family == "resize" and "+0i" in fields["y"] + fields["x"]:
            yield "resize step 0"
        if int(fields["block"].split("x")[2]) % BRICK:
            yield f"block {self.kind} part-of-a-brick"
        for role, text in self.operands.items():
            if not self.storage(role).startswith("nh"):
                yield f"storage {self.kind} {role} {self.storage(role)}"
                continue
            own = FeatureMap.parse(text)
            yield f"strides {self.family} {role} {own.layout} {own.stepping}"
            yield f"tiles {self.family} {role} {own.layout} {own.tiling}"
            if role != "ofm" and text.split()[2:3] == self.operands["ofm"].split()[2:3]:
                yield f"in-place {self.family} {role}"
            if self.family == "elementwise" and not self.is_reoriented:
                sizes = zip("hwc", self.shape(role), self.shape("ofm"), strict=True)
                if axes := "".join(axis for axis, size, full in sizes if size != full):
                    yield f"broadcast {role} {axes}"

    @property
    def is_reoriented(self) -> bool:
        return bool(self.fields.keys() & {"transpose", "reverse"})

    def succession(self, previous: Self) -> Iterator[str]:
        if previous.is_reoriented and self.fields["blockdep"] != "0":
            yield "blockdep after reoriented"


def describe(kind: str, text: str) -> str:
    """A command that is no kernel operation."""
    if kind.endswith("_wait"):
        return f"wait {kind} {text}"
    if kind == "dma":
        return f"dma {describe_copy(text, 'table')}"
    return " ".join([kind, *re.findall(r"(runs|planes|gap)=", text)])


def find_combinations(disassembly: str) -> dict[str, str]:
    """Each combination, with a line that has it."""
    found = collect(disassembly, Kernel, describe)
    return {f"u85 {combination}": line for combination, line in found.items()}
