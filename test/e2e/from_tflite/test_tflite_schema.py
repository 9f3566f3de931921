"""Our declaration of the TFLite schema agrees with the official reader."""

import inspect
import re

import pytest
from ai_edge_litert import schema_py_generated as official

from support.environment import ROOT

SOURCE = (ROOT / "lib/Target/TFLite/Schema.fbs").read_text()
DEFINITIONS = {
    name: (kind, base, [item.strip() for item in re.split("[,;]", body) if item.strip()])
    for kind, name, base, body in re.findall(
        r"^(enum|union|table) (\w+)(?: : (\w+))? \{(.*?)\}", SOURCE, re.M | re.S
    )
}
SCALARS = {
    **{"bool": "Bool", "float": "Float32", "byte": "Int8", "ubyte": "Uint8", "ushort": "Uint16"},
    **{"int": "Int32", "uint": "Uint32", "long": "Int64", "ulong": "Uint64"},
}


def names_of(*kinds):
    return [name for name, (kind, _, _) in DEFINITIONS.items() if kind in kinds]


def scalar_of(type_name):
    """The official reader's name for a scalar or an enumeration's storage, or None."""
    return SCALARS.get(DEFINITIONS[type_name][1] if type_name in DEFINITIONS else type_name)


def default_of(type_name, text):
    if type_name in DEFINITIONS and text:
        return DEFINITIONS[type_name][2].index(text)
    return 1 if text == "true" else float(text or 0)


def our_slots(table):
    """The name, type and default of each slot. A union takes two."""
    for field in DEFINITIONS[table][2]:
        name, type_name, default = re.match(r"(\w+): (\S+)(?: = (\S+))?", field).groups()
        name = name.replace("_", "")
        if type_name in names_of("union"):
            yield f"{name}type", "Uint8", 0
        if "deprecated)" in field:
            yield None
        elif type_name.startswith("["):
            yield name, f"[{scalar_of(type_name[1:-1]) or 'UOffsetT'}]", 0
        else:
            yield name, scalar_of(type_name) or "UOffsetT", default_of(type_name, default)


def official_slots(table):
    count = re.search(r"StartObject\((\d+)", inspect.getsource(getattr(official, f"{table}Start")))
    slots = [None] * int(count[1])
    reader = getattr(official, table)
    for field in vars(reader):
        if adder := getattr(official, f"{table}Add{field}", None):
            pattern = r"Prepend(\w+?)(?:Relative)?Slot\((\d+), .*, (\S+)\)"
            type_name, slot, default = re.search(pattern, inspect.getsource(adder)).groups()
            if hasattr(reader, f"{field}Length"):
                getter = inspect.getsource(getattr(reader, field))
                element = re.search(r"_tab.Get\(flatbuffers.number_types.(\w+)Flags", getter)
                type_name = f"[{element[1] if element else 'UOffsetT'}]"
            slots[int(slot)] = (field.lower(), type_name, float(default))
    return slots


def test_nothing_is_missing():
    classes = {name for name, value in vars(official).items() if inspect.isclass(value)}
    assert classes - {f"{name}T" for name in classes} == set(DEFINITIONS)


@pytest.mark.parametrize("name", names_of("enum", "union"))
def test_enumerators(name):
    kind, _, members = DEFINITIONS[name]
    members = ["NONE", *members] if kind == "union" else members
    theirs = {key: value for key, value in vars(getattr(official, name)).items() if key[0] != "_"}
    assert {member: value for value, member in enumerate(members)} == theirs


def test_fields():
    for table in names_of("table"):
        assert list(our_slots(table)) == official_slots(table), table
