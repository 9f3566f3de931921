"""The user's own tensors: inputs to run, and outputs that a board has dumped."""

import io
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ethosu_mlir.errors import InputError
from ethosu_mlir.files import open_file
from ethosu_mlir.verify.inputs import Stimulus
from ethosu_mlir.verify.network import Array, TensorType


@dataclass(frozen=True)
class File:
    name: str
    # Raw bytes get their type and shape from the tensor.
    contents: Array | bytes


# The values of one tensor, for one inference or for several.
Data = Array | bytes | File | list[File]


def _read_array(data: bytes) -> Array:
    try:
        return np.lib.format.read_array(io.BytesIO(data))
    except ValueError:
        raise InputError("not a complete .npy file of numbers") from None


def _read_hexadecimal(data: bytes) -> bytes:
    try:
        return bytes.fromhex(data.decode("utf-8-sig").lower().replace("0x", "").replace(",", " "))
    except ValueError:
        raise InputError("expected bytes of two hexadecimal digits each, as in '7f 80'") from None


def _load_file(path: Path) -> File:
    readers: dict[str, Callable[[bytes], Array | bytes]] = {
        ".npy": _read_array,
        ".hex": _read_hexadecimal,
        ".txt": _read_hexadecimal,
    }
    return File(path.name, open_file(path, readers.get(path.suffix.lower(), bytes), ""))


def load(path: Path) -> Data:
    """A file goes by its suffix. A folder gives its .npy and .bin files, in order of name."""
    if not path.is_dir():
        return _load_file(path)
    paths = sorted(own for own in path.iterdir() if own.suffix.lower() in (".npy", ".bin"))
    # macOS leaves hidden files beside those that it copies.
    files = [_load_file(own) for own in paths if not own.name.startswith(".")]
    if not files:
        raise InputError(f"{path}: the folder has no .npy or .bin file")
    return files


def refuse_shape(array: Array, tensor: TensorType, position: int) -> InputError:
    return InputError(f"input {position} is {tensor}, but its array has shape {list(array.shape)}")


def convert_input(array: Array, tensor: TensorType, position: int) -> Array:
    """Gives an array of the user's the input's type, unless that would change its meaning."""
    problem = f"input {position} is {tensor}, but its array"
    if array.dtype.kind not in ("biuf" if tensor.dtype.kind in "fc" else "biu"):
        raise InputError(f"{problem} has type {array.dtype}")
    converted = array.astype(tensor.dtype)
    if tensor.dtype.kind not in "fc" and not np.array_equal(converted, array):
        raise InputError(f"{problem} has values outside that type")
    return converted


def _quantise(reals: Array, tensor: TensorType, position: int) -> tuple[Array, float]:
    """Rounds as TFLite's QUANTIZE does. Also gives the share that had to be clipped."""
    if np.isnan(reals).any():
        raise InputError(f"the array for input {position} has values that are not numbers")
    steps = (reals.astype(np.float32) / np.float32(tensor.scales[0])).astype(float)
    stored = np.trunc(steps + np.copysign(0.5, steps)) + tensor.zero_point
    limits = np.iinfo(tensor.dtype)
    # The end of a range such as -1..1 is often one step out.
    is_clipped = (stored < limits.min - 1) | (stored > limits.max + 1)
    return stored.clip(limits.min, limits.max).astype(tensor.dtype), float(is_clipped.mean())


def _stack(contents: Array | bytes, tensor: TensorType, position: int) -> Array:
    """Checks the shape, and gives it a leading axis of inferences."""
    if isinstance(contents, bytes):
        if len(contents) != tensor.byte_size:
            raise InputError(
                f"input {position} is {tensor}, of {tensor.byte_size} bytes, "
                f"but {len(contents)} were given"
            )
        return np.frombuffer(contents, tensor.dtype).reshape(1, *tensor.shape)
    array = contents
    if array.shape in (tensor.shape, tensor.shape[1:] if tensor.shape[:1] == (1,) else None):
        array = array.reshape(1, *tensor.shape)
    elif tensor.shape[:1] == (1,) and array.shape[1:] == tensor.shape[1:]:
        array = array[:, np.newaxis]
    if array.shape[1:] != tensor.shape or not len(array):
        raise refuse_shape(array, tensor, position)
    return array


def _list_samples(data: Data, tensor: TensorType, position: int) -> list[Stimulus]:
    """The values of one input, for each inference."""
    if isinstance(data, list):
        return [own for file in data for own in _list_samples(file, tensor, position)]
    if isinstance(data, File):
        try:
            samples = _list_samples(data.contents, tensor, position)
        except InputError as error:
            raise InputError(f"{data.name}: {error}") from None
        return [Stimulus(f"your {data.name}", own.arrays, True, own.clipped) for own in samples]
    samples = []
    for sample in map(np.asarray, _stack(data, tensor, position)):
        clipped = 0.0
        if sample.dtype.kind == "f" and tensor.dtype.kind in "iu" and len(tensor.scales) == 1:
            sample, clipped = _quantise(sample, tensor, position)
        array = np.asarray(convert_input(sample, tensor, position))
        samples.append(Stimulus("your input", [array], True, clipped))
    return samples


def from_user(given: Sequence[Data], tensors: Sequence[TensorType]) -> list[Stimulus]:
    """Deals what is `given` to the inputs in order, and then again."""
    count = len(tensors)
    if given and (not count or len(given) % count):
        raise InputError(f"the model has {count} inputs, but {len(given)} arrays were given")
    stimuli = []
    for start in range(0, len(given), count or 1):
        series = [_list_samples(given[start + i], tensor, i) for i, tensor in enumerate(tensors)]
        if len({len(samples) for samples in series}) > 1:
            raise InputError("the input arrays hold different numbers of inferences")
        for parts in zip(*series, strict=True):
            arrays = [part.arrays[0] for part in parts]
            stimuli.append(Stimulus(parts[0].name, arrays, True, max(p.clipped for p in parts)))
    return stimuli


def read_dumps(dumps: Sequence[Data], expected: Sequence[Array]) -> list[Array]:
    """Gives each dump the type and the shape of its output."""
    if len(dumps) != len(expected):
        raise InputError(f"the model has {len(expected)} outputs, but {len(dumps)} were dumped")
    arrays = []
    for position, (dump, output) in enumerate(zip(dumps, expected, strict=True)):
        if isinstance(dump, list):
            raise InputError(f"the dump of output {position} must be a file, not a folder")
        contents = dump.contents if isinstance(dump, File) else dump
        data = contents if isinstance(contents, bytes) else contents.tobytes()
        if len(data) != output.nbytes:
            raise InputError(
                f"output {position} is {output.dtype}{list(output.shape)}, of {output.nbytes} "
                f"bytes, but its dump has {len(data)}"
            )
        arrays.append(np.frombuffer(data, output.dtype).reshape(output.shape))
    return arrays
