"""Fits the images for Corstone-320 to QEMU's board for Corstone-300.

QEMU has no model of Corstone-320, and runs a Cortex-M55 only on that board. The images are built
for a Cortex-M85, but use no instruction that the M55 lacks. The two platforms have their stack,
SRAM and DRAM at the same addresses. The rest is moved, as a linker would move it: addresses
change, and no instruction does.

The files keep no relocations, so an address is known by its value and its place. The rules for
that hold for the pinned release, and another needs its matches read again for mere numbers.
"""

import bisect
import io
import struct

import numpy as np
from elftools.elf.elffile import ELFFile
from elftools.elf.sections import SymbolTableSection

# The firmware stops unless the CPUID register names a Cortex-M85.
CPU_ID = 0x410FD230
# The board has a display of another kind, so these must not run.
DISPLAY_FUNCTIONS = (
    *("hdlcd_init", "hdlcd_static_config", "hdlcd_set_resolution", "hdlcd_enable_irq"),
    *("hdlcd_buffer_config", "hdlcd_pixel_config", "hdlcd_enable"),
)

# The vector table goes to 0, where this board's CPU looks for it.
_BOOT_ROM = range(0x11000000, 0x11020000)
# The code, the data and the heap. The board has nothing here, so they go to its upper SRAM bank.
_PROGRAM = range(0x12000000, 0x12160000)
# ExecuTorch's kernels. They and the program reach each other by distance, so both move alike.
_DRAM = range(0x70000000, 0x72000000)
_DISTANCE = 0x21200000 - _PROGRAM.start
# The board has the same system controller, counters and UART, at other addresses.
_PERIPHERALS = {0x48200000: 0x49300000, 0x48202000: 0x49302000, 0x48203000: 0x49303000}

_THUMB = 1
_SHF_ALLOC = 2
# The offsets of the addresses in the records of an ELF file.
_E_ENTRY, _P_VADDR, _P_PADDR, _SH_ADDR, _ST_VALUE = 24, 8, 12, 12, 4


def move_image(data: bytes) -> bytes:
    """The same ELF file, with its contents, headers and symbols at the board's addresses."""
    elf, moved = ELFFile(io.BytesIO(data)), bytearray(data)
    table = elf.get_section_by_name(".symtab")
    assert isinstance(table, SymbolTableSection)
    places = [_E_ENTRY, *_find_addresses(elf, _Layout(table))]
    for index in range(elf.num_segments()):
        header = elf["e_phoff"] + index * elf["e_phentsize"]
        places += [header + _P_VADDR, header + _P_PADDR]
    places += [elf["e_shoff"] + i * elf["e_shentsize"] + _SH_ADDR for i in range(elf["e_shnum"])]
    first = table["sh_offset"] + _ST_VALUE
    places += range(first, first + table["sh_size"], table["sh_entsize"])
    for place in places:
        struct.pack_into("<I", moved, place, _move(struct.unpack_from("<I", data, place)[0]))
    return bytes(moved)


def _move(address: int) -> int:
    if address in _BOOT_ROM:
        return address - _BOOT_ROM.start
    if address in _PROGRAM or address in _DRAM:
        return address + _DISTANCE
    return _PERIPHERALS.get(address, address)


class _Layout:
    """What the symbols say about each address."""

    def __init__(self, table: SymbolTableSection) -> None:
        marks: dict[int, str] = {}
        functions: dict[int, int] = {}
        for symbol in table.iter_symbols():
            # The assembler marks where each run of Thumb instructions or of data starts.
            if symbol.name in ("$t", "$d"):
                marks[symbol["st_value"]] = symbol.name
            elif symbol["st_info"]["type"] == "STT_FUNC":
                start = symbol["st_value"] & ~_THUMB
                functions[start] = max(symbol["st_size"], functions.get(start, 0))
        self._marks, self._mark_starts = marks, sorted(marks)
        self._sizes, self._starts = functions, sorted(functions)

    def is_instruction(self, address: int) -> bool:
        index = bisect.bisect(self._mark_starts, address) - 1
        return index >= 0 and self._marks[self._mark_starts[index]] == "$t"

    def is_function_pointer(self, value: int) -> bool:
        return bool(value & _THUMB) and value - _THUMB in self._sizes

    def find_function(self, address: int) -> int | None:
        """The start of the function that holds `address`."""
        start = self._starts[max(bisect.bisect(self._starts, address) - 1, 0)]
        return start if start <= address < start + self._sizes[start] else None


def _find_addresses(elf: ELFFile, layout: _Layout) -> list[int]:
    """The offsets in the file of the words of the program that hold an address which moves."""
    found = []
    for section in elf.iter_sections():
        if not section["sh_flags"] & _SHF_ALLOC or section["sh_type"] != "SHT_PROGBITS":
            continue
        words = np.frombuffer(section.data(), "<u4", section["sh_size"] // 4)
        may_move = np.isin(words, [_BOOT_ROM.start, *_PERIPHERALS])
        for span in (_PROGRAM, _DRAM):
            may_move |= (words >= span.start) & (words < span.stop)
        is_offset_table = section.name.startswith(".got")
        for index in map(int, np.flatnonzero(may_move)):
            place, value = section["sh_addr"] + 4 * index, int(words[index])
            if is_offset_table or _is_address(layout, place, value):
                found.append(section["sh_offset"] + 4 * index)
    return found


def _is_address(layout: _Layout, place: int, value: int) -> bool:
    if layout.is_instruction(place):
        return False
    if layout.is_function_pointer(value):
        return True
    # The kernels find their data by distance, and text often looks like an address in DRAM. The
    # arena's address may stay, since the board has memory there too.
    if place in _DRAM or value in _DRAM:
        return False
    # Only a function's own jump tables point into its middle.
    return layout.find_function(value) in (None, layout.find_function(place))
