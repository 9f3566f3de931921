"""Cuts a failing model down to the operators that matter, and writes it as a test."""

import re
from dataclasses import dataclass

from ethosu_mlir.verify.tflite.model import Model
from support.tflite.builder import Graph

_MOST_LISTED = 200


@dataclass(eq=False)
class _Op:
    operands: list
    results: list
    text: str


class _Listing:
    """A model as lines of source, any subset of which is a model too."""

    def edges(self, ops, outputs):
        """What a dropped operator made becomes an input, and what only it read an output."""
        read = dict.fromkeys(x for op in ops for x in op.operands)
        made = dict.fromkeys(x for op in ops for x in op.results)
        results = [x for x in made if x not in read and x not in outputs]
        dropped = {x for op in self.ops for x in op.results if x not in made and x not in read}
        results = [*(x for x in outputs if x not in dropped), *results]
        sources = [x for x in self.declarations if x in (*read, *results) and x not in made]
        return sources, results


class TFLiteListing(_Listing):
    def __init__(self, model):
        graph = Model(model).subgraphs[0]
        self._names = {tensor: f"t{index}" for index, tensor in enumerate(graph.tensors)}
        self.declarations = dict.fromkeys((*graph.inputs, *graph.tensors))
        self.outputs = list(graph.outputs)
        self.ops = [_Op(op.inputs, op.outputs, self._emit(op)) for op in graph.operators]
        # Whether to draw the long constants from a seed, in place of listing them.
        self.brief = False

    def _list(self, tensors):
        return ", ".join(self._names.get(x, "None") for x in tensors)

    def _emit(self, op):
        fields = vars(op.raw.builtinOptions) if op.raw.builtinOptions else {}
        defaults = vars(type(op.raw.builtinOptions)()) if fields else {}
        options = {key.lower(): value for key, value in fields.items() if value != defaults[key]}
        options |= {"version": op.code.version} if op.code.version > 1 else {}
        keywords = "".join(f", {key}={value}" for key, value in options.items())
        operands, results = self._list(op.operands), self._list(op.outputs)
        return f'g.emit("{op.name}", [{operands}], [{results}]{keywords})'

    def _declare(self, x, is_source):
        kind, shape = x.type, list(x.type.shape)
        rest = f'"{kind.dtype}"'
        if kind.scales:
            scale = list(kind.scales) if len(kind.scales) > 1 else kind.scales[0]
            rest += f", {scale}, {kind.zero_points[0]}"
        if x.data is None:
            maker = "input" if is_source and not x.is_variable else "tensor"
            return f"g.{maker}({shape}, {rest}{', variable=True' * x.is_variable})"
        if len(kind.scales) > 1:
            rest += f", {x.raw.quantization.quantizedDimension}"
        values = x.constant()
        if self.brief and values.size > _MOST_LISTED:
            bounds = f"{values.min()}, {int(values.max()) + 1}"
            return f"g.constant(g.rng.integers({bounds}, {shape}), {rest})"
        return f"g.constant({values.tolist()}, {rest})"

    def source(self, ops, outputs):
        sources, results = self.edges(ops, outputs)
        lines = ["g = Graph()", *(f"{self._names[x]} = {self._declare(x, True)}" for x in sources)]
        for op in ops:
            lines += [f"{self._names[x]} = {self._declare(x, False)}" for x in op.results]
            lines.append(op.text)
        return [*lines, f"model = g.build({self._list(results)})"]


class TosaListing(_Listing):
    def __init__(self, model):
        header, *lines, end, _ = model.decode().splitlines()
        self.declarations = dict(re.findall(r"(%\w+): (tensor<\w+>)", header))
        self.outputs = re.findall(r"%\w+", end)
        self.ops, self._constants = [], {}
        for line in map(str.strip, lines):
            result, *operands = re.findall(r"%\w+", line)
            self.declarations[result] = line.rpartition("-> (")[2][:-1]
            if '"tosa.const' in line:
                self._constants[result] = line
            else:
                self.ops.append(_Op(operands, [result], line))
        # Whether to fill the long constants with their first value, in place of listing them.
        self.brief = False

    def _constant(self, x):
        line = self._constants[x]
        is_long = self.brief and line.count(",") > _MOST_LISTED
        return re.sub(r"dense<\[+(-?\d+).*?>", r"dense<\1>", line) if is_long else line

    def source(self, ops, outputs):
        sources, results = self.edges(ops, outputs)
        inputs = [f"{x}: {self.declarations[x]}" for x in sources if x not in self._constants]
        results = [x for x in results if x not in sources or x in self._constants]
        types = ", ".join(self.declarations[x] for x in results)
        return [
            f'model = b"""func.func @main({", ".join(inputs)}) -> ({types}) {{',
            *(self._constant(x) for x in sources if x in self._constants),
            *(op.text for op in ops),
            f'return {", ".join(results)} : {types} }}"""',
        ]


def _evaluate(lines):
    names = {"Graph": Graph}
    exec("\n".join(lines), names)
    return names["model"]


def _fewest(items, holds):
    """Drops items for as long as the rest `holds`."""
    while True:
        count = len(items)
        for index in reversed(range(count)):
            if holds(rest := items[:index] + items[index + 1 :]):
                items = rest
        if len(items) == count:
            return items


def shrink(model, flags, fails):
    """A test of a small model, for which `fails(model, flags)` still holds.

    Each flag is a tuple of arguments, which stay or go together. The first names the NPU.
    """
    is_tflite = model[4:8] == b"TFL3"
    listing = (TFLiteListing if is_tflite else TosaListing)(model)
    (npu, *flags), ops, outputs = flags, listing.ops, listing.outputs

    def holds(ops, outputs, flags):
        return bool(ops) and fails(_evaluate(listing.source(ops, outputs)), [npu, *flags])

    flags = _fewest(flags, lambda rest: holds(ops, outputs, rest))
    ops = _fewest(ops, lambda rest: holds(rest, outputs, flags))
    outputs = _fewest(listing.edges(ops, outputs)[1], lambda rest: holds(ops, rest, flags))
    listing.brief = True
    listing.brief = holds(ops, outputs, flags)
    arguments = ", ".join(f'"{word}"' for word in (npu[1], *(w for flag in flags for w in flag)))
    call = f"{'check' if is_tflite else 'check_tosa'}(model, {arguments})"
    return "\n    ".join(["def test_shrunk():", *listing.source(ops, outputs), call])
