"""Compares a compiled model with its original, under the real reference interpreters."""

from ethosu_mlir.verify.reference import Reference, verify
from ethosu_mlir.verify.report import Report

__all__ = ["Reference", "Report", "verify"]
