"""Runs compiled models and generated C in Arm's firmware, on QEMU."""

import re
import subprocess

from elftools.elf.elffile import ELFFile

from ethosu_mlir.verify.board.images import read_symbols
from ethosu_mlir.verify.board.runner import MODEL_ADDRESS
from ethosu_mlir.verify.tflite.flatbuffer import pack, unpack
from ethosu_mlir.verify.tflite.model import NPU_OPERATOR, Model
from support.environment import STUBS, run_tool
from support.harness import reference
from support.tflite.schema import make_buffer
from support.tflite.surgery import read

# Operands of an NPU operator.
PAYLOAD, SCRATCH, FAST_SCRATCH = 0, 2, 3


def run(model, compiled, **options):
    return reference(read(model), 3).verify(compiled, firmware=True, **options)


def assert_exact(model, compiled):
    report = run(model, compiled)
    assert report.ok, str(report)
    return report


def edit_npu_operand(compiled, position, edit):
    """Calls `edit` on the whole model, and on an operand of its first NPU operator."""
    raw, graph = unpack(compiled), Model(compiled).subgraphs[0]
    operator = next(op for op in graph.operators if op.name == NPU_OPERATOR)
    edit(raw, raw.subgraphs[0].tensors[graph.tensors.index(operator.inputs[position])])
    return pack(raw)


def flip_payload_bits(compiled, word, bits):
    def edit(raw, tensor):
        words = raw.buffers[tensor.buffer].data.view("<u4").copy()
        words[word] ^= bits
        raw.buffers[tensor.buffer] = make_buffer(words)

    return edit_npu_operand(compiled, PAYLOAD, edit)


def prepend_to_invoke(statement):
    return lambda text: re.sub(r"(int net_invoke\([^{]*\{)", rf"\1 {statement}", text)


def write_sources(folder, model, *flags, edit=lambda text: text):
    (folder / "net.tflite").write_bytes(read(model))
    source = folder / "net.c"
    run_tool("ethosu-compile", folder / "net.tflite", "-o", source, *flags)
    source.write_text(edit(source.read_text()))
    return source


def load_sources(board, *sources):
    """Builds C against the driver and the library of a board's firmware. Returns its symbols."""
    firmware, program = (sources[0].with_name(name) for name in ("firmware.elf", "program.elf"))
    firmware.write_bytes(board.machine.image.elf)
    flags = ["-mcpu=cortex-m55", "-mfloat-abi=hard", "-O2", "-mlong-calls", "-nostdlib", "-Wl,-e,0"]
    flags += [f"-I{STUBS}", f"-Wl,-Ttext={MODEL_ADDRESS:#x}", f"-Wl,--just-symbols={firmware}"]
    subprocess.run(["arm-none-eabi-gcc", *flags, *sources, "-o", program], check=True)
    with program.open("rb") as file:
        for segment in ELFFile(file).iter_segments("PT_LOAD"):
            board.machine.write(segment["p_vaddr"], segment.data())
    return read_symbols(program.read_bytes())
