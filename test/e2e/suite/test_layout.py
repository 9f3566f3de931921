"""Test modules share code only through the package `support`."""

import ast

from support.environment import ROOT


def imported_names(path):
    """Each part of each dotted name that the file imports."""
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.Import | ast.ImportFrom):
            for name in (getattr(node, "module", None) or "", *(each.name for each in node.names)):
                yield from name.split(".")


def test_nothing_imports_a_test_module():
    files = [path for name in ("e2e", "package") for path in (ROOT / "test" / name).rglob("*.py")]
    tests = {path.stem for path in files if path.stem.startswith("test_")}
    assert tests
    found = [(path.name, name) for path in files for name in imported_names(path) if name in tests]
    assert found == []
