"""Compares a compiled model with its original, under the real reference interpreters."""

import sys
from types import ModuleType

from ethosu_mlir.verify.reference import Reference, verify
from ethosu_mlir.verify.report import Report

__all__ = ["Reference", "Report", "verify"]


class _Package(ModuleType):
    """Lets `ethosu_mlir.verify` name both this package and its main function."""

    __call__ = staticmethod(verify)


sys.modules[__name__].__class__ = _Package
