# ruff: noqa: F821  (lit defines `config`)
import os
from pathlib import Path

import lit.formats

config.name = "ethosu-mlir"
config.test_format = lit.formats.ShTest()
config.suffixes = [".mlir", ".test"]
config.excludes = ["Inputs", "e2e", "package", "unit"]
config.substitutions.append(("%plugin", f"{config.ethosu_build_dir}/lib/libEthosUPlugin.so"))
config.test_source_root = Path(__file__).parent.as_posix()
config.test_exec_root = f"{config.ethosu_build_dir}/test"
config.environment["PATH"] = os.pathsep.join(
    [f"{config.ethosu_build_dir}/bin", config.llvm_tools_dir, os.environ["PATH"]]
)
