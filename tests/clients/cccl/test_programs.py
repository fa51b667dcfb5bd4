"""Runs each case of the programs in this folder, which the suite has built."""

import os
import subprocess
from pathlib import Path

import pytest

BUILT = Path(os.environ["SUITE_OUTPUT"])
CASES = [
    (source.stem, case)
    for source in sorted(Path(__file__).parent.glob("*.cu"))
    for case in subprocess.check_output([BUILT / source.stem], text=True).split()
]


@pytest.mark.parametrize(("program", "case"), CASES)
def test(program, case):
    run = subprocess.run([BUILT / program, case], capture_output=True, text=True)
    assert (run.returncode, run.stdout) == (0, "PASS\n"), run.stderr
