"""Each fuzzer survives its seeds, and the inputs that once broke its reader."""

import subprocess

import pytest

from support.environment import BUILD, ROOT
from support.programs.fuzz_seeds import READERS, write_seeds


@pytest.mark.parametrize("reader", READERS)
def test_replay(reader, tmp_path):
    write_seeds(reader, tmp_path, 12)
    seeds, findings = list(tmp_path.iterdir()), (ROOT / "test/fuzz/Inputs").glob(f"{reader}-*")
    assert seeds
    command = [BUILD / f"test/fuzz/{reader}Fuzzer", "-timeout=60", *seeds, *findings]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, errors="replace")
    assert result.returncode == 0, result.stderr
