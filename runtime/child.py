"""Starts one of our modules in a process of its own.

This uses `subprocess`, since `multiprocessing` would import the user's main module again, and is closed to daemonic
workers such as Dask's.
"""

import os
import subprocess
import sys
from pathlib import Path
from typing import IO


def start_module(module: str, *arguments: str, errors: int | IO[bytes]) -> subprocess.Popen[bytes]:
    """The running child, with pipes on its input and output. It finds its modules where this process does."""
    paths = [*(path or os.getcwd() for path in sys.path), str(Path(__file__).parents[1])]
    return subprocess.Popen(
        [sys.executable, "-P", "-m", module, *arguments],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=errors,
        env={**os.environ, "PYTHONPATH": os.pathsep.join(paths), "OPENBLAS_NUM_THREADS": "1"},
    )
