"""Makes `ethosu.vela` ours, unless Arm's Vela is installed too.

Vela has no file of this name, and our others lie in a folder of their own. So neither package
overwrites the other's modules, and this runs first, whichever was installed last.
"""

import importlib.metadata
from pathlib import Path

if next(iter(importlib.metadata.distributions(name="ethos-u-vela")), None):
    raise SystemExit(
        "vela: error: Arm's ethos-u-vela and ethosu-mlir-vela are both installed, so it is unclear "
        "which should compile; run 'pip uninstall ethos-u-vela ethosu-mlir-vela', and install one"
    )

__path__.insert(0, str(Path(__file__).parents[1] / "ethosu_mlir_vela"))
