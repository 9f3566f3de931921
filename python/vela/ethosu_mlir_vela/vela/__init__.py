"""Vela's command line, served by ethosu-compile. It has none of Vela's other modules."""

import importlib.metadata

__version__ = importlib.metadata.version("ethosu-mlir")
