# ruff: noqa: F821  (lit defines `config` and `lit_config`)
import os
from pathlib import Path

import lit.formats

config.name = "ethosu-mlir"
config.test_format = lit.formats.ShTest()
config.suffixes = [".mlir", ".test"]
config.excludes = ["Inputs", "e2e", "frozen", "fuzz", "package", "unit"]
config.substitutions.append(("%plugin", f"{config.ethosu_build_dir}/lib/libEthosUPlugin.so"))
# A plugin that is built with ASan needs that runtime in mlir-opt, which leaks by design.
preload = lit_config.params.get("preload", "")
config.substitutions.append(("%stock", f"env LD_PRELOAD={preload} LSAN_OPTIONS=detect_leaks=0"))
config.test_source_root = Path(__file__).parent.as_posix()
config.test_exec_root = f"{config.ethosu_build_dir}/test"
config.environment["PATH"] = os.pathsep.join(
    [f"{config.ethosu_build_dir}/bin", config.llvm_tools_dir, os.environ["PATH"]]
)
