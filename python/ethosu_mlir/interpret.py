"""`ethosu-interpret FOLDER INPUT...`, which the C++ tools call for what only Python has.

It runs the file `model` in the folder once, and writes there, for each input and output, the raw
bytes `inputN` and `outputN`, and the .npy file `arrayN`.
"""

import sys
from pathlib import Path

import numpy as np

from ethosu_mlir.errors import ExecutionError, InputError
from ethosu_mlir.runner import Model
from ethosu_mlir.verify.user_data import from_user, load


def _run(folder: Path, paths: list[Path]) -> None:
    model = Model((folder / "model").read_bytes())
    stimuli = from_user([load(path) for path in paths], model.inputs)
    if len(stimuli) > 1:
        raise InputError(f"the arrays hold {len(stimuli)} inferences; give one")
    inputs = stimuli[0].arrays if stimuli else []
    for position, array in enumerate(inputs):
        (folder / f"input{position}").write_bytes(array.tobytes())
    for position, array in enumerate(model.run(*inputs)):
        (folder / f"output{position}").write_bytes(array.tobytes())
        with (folder / f"array{position}").open("wb") as file:
            np.save(file, array)


def main() -> None:
    if len(sys.argv) < 2 or not Path(sys.argv[1], "model").is_file():
        sys.exit("ethosu-interpret is a helper of ethosu-run; run that instead")
    try:
        _run(Path(sys.argv[1]), [Path(name) for name in sys.argv[2:]])
    except (InputError, ExecutionError) as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
