"""Follows each tutorial in an empty folder, and fails if one of its commands does.

Usage: build/venv/bin/python benchmarks/tutorials.py WHEEL [NAME ...]

Each installs its framework from PyPI, which is why no test does this.
"""

import argparse
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

TUTORIALS = Path(__file__).resolve().parents[1] / "docs/tutorials"


def follow(page: Path, wheel: Path) -> None:
    blocks = re.findall(r"```(\w+)\n(.*?)```", page.read_text(), re.DOTALL)
    script = "".join(code for language, code in blocks if language == "sh")
    # A user has neither the checkout's Python package nor its tools.
    environment = {
        name: value for name, value in os.environ.items() if not re.match("ETHOSU|PYTHON", name)
    }
    environment |= {"PATH": os.defpath, "WHEEL": str(wheel.resolve())}
    with tempfile.TemporaryDirectory() as folder:
        # A Python file has its name in its first line.
        for language, code in blocks:
            if language == "python":
                Path(folder, code.split()[1]).write_text(code)
        result = subprocess.run(
            ["sh", "-ec", script],
            cwd=folder,
            env=environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            check=False,
        )
    if result.returncode:
        sys.exit(f"{result.stdout}\n{page.name} failed")
    print(f"{page.name}: {result.stdout.splitlines()[-1]}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("wheel", type=Path)
    parser.add_argument("names", nargs="*", help="such as keras (default: all)")
    arguments = parser.parse_args()
    for name in arguments.names or sorted(page.stem for page in TUTORIALS.glob("*.md")):
        follow(TUTORIALS / f"{name}.md", arguments.wheel)


if __name__ == "__main__":
    main()
