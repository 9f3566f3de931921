"""Takes a model as a path or as bytes."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from ethosu_mlir.errors import InputError

Source = str | os.PathLike[str] | bytes
_T = TypeVar("_T")


def open_file(source: Source, read: Callable[[bytes], _T], role: str) -> _T:
    """Blames the file for any error, or the `role` of bytes that have no name."""
    name = role if isinstance(source, bytes) else os.fspath(source)
    try:
        return read(source if isinstance(source, bytes) else Path(source).read_bytes())
    except OSError as error:
        raise InputError(f"{name}: {error.strerror}") from None
    except InputError as error:
        raise InputError(f"{name}: {error}") from None
