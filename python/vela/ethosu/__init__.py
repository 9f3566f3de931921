"""Makes `ethosu.vela` ours.

Arm's Vela has no file of this name, and our others lie in a folder of their own. So neither package
overwrites the other's modules, and ours gets to refuse, whichever was installed last.
"""

from pathlib import Path

__path__.insert(0, str(Path(__file__).parents[1] / "ethosu_mlir_vela"))
