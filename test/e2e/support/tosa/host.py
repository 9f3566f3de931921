"""Runs finished IR whose host function still has TOSA ops, which no file format can hold.

Each op runs alone: a program on the simulator, and a TOSA op on the reference model.
"""

import re
from dataclasses import dataclass, field

from ethosu_mlir.verify.raw import RawModel
from ethosu_mlir.verify.report import compare_outputs
from ethosu_mlir.verify.tosa.network import TosaModel
from support.environment import run_tool

_OP = re.compile(r'\s*(?:(%\w+)(?::(\d+))? = )?"([\w.]+)"\((.*?)\)')
_VALUE = re.compile(r"%[\w#]+")


@dataclass
class Block:
    arguments: list = field(default_factory=list)
    ops: list = field(default_factory=list)


class Op:
    """Parses the generic form, taking its lines from an iterator."""

    def __init__(self, line, lines):
        value, count, self.name, operands = _OP.match(line).groups()
        self.results = [f"{value}#{i}" for i in range(int(count))] if count else [value]
        self.operands = _VALUE.findall(operands)
        self.text, self.blocks = line, []
        while line.endswith("{"):
            self.blocks.append(block := Block())
            while not (line := next(lines).strip()).startswith("}"):
                if line.startswith("^"):
                    block.arguments = _VALUE.findall(line)
                    self.text += line
                else:
                    block.ops.append(Op(line, lines))
                    self.text += block.ops[-1].text
            self.text += line

    def symbol(self):
        return re.search(r'name = "(.*?)"', self.text)[1]

    def types(self):
        sides = self.text.rpartition(" : (")[2].split(" -> ")
        return [re.findall(r"tensor<[^>]*>+|!tosa\.shape<\d+>", side) for side in sides]


class Host:
    def __init__(self, generic):
        text, mark, resources = generic.partition("{-#")
        lines = iter(text.splitlines())
        module = Op(next(lines), lines)
        self._attributes = re.findall(r"^}\) (\{.*\}) :", text, re.MULTILINE)[-1]
        ops = module.blocks[0].ops
        [self._main] = [op for op in ops if op.name == "func.func"]
        self._programs = " ".join(op.text for op in ops if op.name.startswith("npu."))
        self._declarations = {op.symbol(): op.text for op in ops if op.name == "tosa.variable"}
        self._variables = {}
        self._resources = mark + resources
        self._networks = {}

    @classmethod
    def compile(cls, graph, *flags):
        """`flags` are those of ethosu-compile."""
        if graph[4:8] == b"TOSA":
            graph = run_tool("ethosu-translate", "--import-tosa", stdin=graph)
        pipeline = "--ethosu-pipeline=" + re.sub(r"--([\w-]+)[ =]", r"\1=", " ".join(flags))
        return cls(
            run_tool("ethosu-opt", pipeline, "--mlir-print-op-generic", stdin=graph).decode()
        )

    def count_kernels(self):
        return self._programs.count('"npu.kernel"')

    def compare(self, reference):
        """The first difference from the inferences of a `Reference`, if there is one."""
        for inference in reference.inferences:
            if failure := compare_outputs(inference.outputs, self.run(inference.stimulus.arrays)):
                return failure
        return None

    def run(self, inputs):
        return self._evaluate(self._run_block(self._main.blocks[0], inputs, {}))

    def _run_block(self, block, inputs, outer):
        values = outer | dict(zip(block.arguments, inputs, strict=bool(block.arguments)))
        for op in block.ops[:-1]:
            results = self._run_op(op, [values[name] for name in op.operands], values)
            values.update(zip(op.results, results, strict=True))
        return [values[name] for name in block.ops[-1].operands]

    def _run_op(self, op, operands, values):
        match op.name:
            # The reference model wants shapes, zero points and scales to stay constants.
            case "tosa.const" | "tosa.const_shape":
                return [op]
            case "builtin.unrealized_conversion_cast":
                return operands
            case "tosa.variable_write":
                self._variables[op.symbol()] = operands
                return [None]
            case "tosa.variable_read" if op.symbol() in self._variables:
                return self._variables[op.symbol()]
            case "npu.invoke":
                operands = self._evaluate(operands)
            case "tosa.cond_if":
                return self._run_block(op.blocks[0 if operands[0] else 1], operands[1:], values)
            case "tosa.while_loop":
                while self._run_block(op.blocks[0], operands, values)[0]:
                    operands = self._run_block(op.blocks[1], operands, values)
                return operands
        sources = dict(zip(op.operands, operands, strict=True))
        declaration = self._declarations[op.symbol()] if op.name == "tosa.variable_read" else ""
        network = self._load(declaration + self._isolate(op, sources), op.name == "npu.invoke")
        results = network.run(0, [x for x in sources.values() if not isinstance(x, Op)])
        shapes = (list(map(int, re.findall(r"(\d+)x", type))) for type in op.types()[1])
        return [result.reshape(shape) for result, shape in zip(results, shapes, strict=True)]

    def _evaluate(self, values):
        """Turns the constants among `values` into arrays."""
        return [
            self._load(self._isolate(x, {}), is_program=False).run(0, [])[0]
            if isinstance(x, Op)
            else x
            for x in values
        ]

    @staticmethod
    def _isolate(op, sources):
        """A function of only this op, and of its constants."""
        operands, results = op.types()
        types = dict(zip(op.operands, operands, strict=True))
        arguments, lines = [], []
        for name, source in sources.items():
            if isinstance(source, Op):
                lines.append(_VALUE.sub(name, source.text, 1))
            else:
                arguments.append(f"{name}: {types[name]}")
        lines += [op.text, f"return {', '.join(op.results)} : {', '.join(results)}"]
        # Upstream's tools know neither our attributes nor names such as %0#1 for an argument.
        body = "\n".join(re.sub(r" \{ethosu\..*\}(?= : \()", "", line) for line in lines)
        text = f"func.func @main({', '.join(arguments)}) -> ({', '.join(results)}) {{{body}}}"
        return _VALUE.sub(
            lambda name: f"%x{op.operands.index(name[0])}" if name[0] in sources else name[0], text
        )

    def _load(self, function, is_program):
        if function not in self._networks:
            if is_program:
                text = f"module attributes {self._attributes} {{{self._programs} {function}}}"
                source = (text + self._resources).encode()
                network = RawModel(run_tool("ethosu-translate", "--export-raw", stdin=source))
            else:
                network = TosaModel.from_mlir((function + self._resources).encode())
            self._networks[function] = network
        return self._networks[function]
