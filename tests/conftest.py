import csv
import subprocess
import sys
from functools import cache
from pathlib import Path

import pytest
from hypothesis import settings

from pipeline import Screener
from recipes import voices

ROOT = Path(__file__).parents[1]

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def speak():
    """Text -> Piper's samples. They are shared between tests, so copy before changing them."""
    return cache(voices.speak)


@pytest.fixture(scope="session")
def screener():
    """The default models, loaded once."""
    with Screener(device="cpu") as screener:
        yield screener


@pytest.fixture(scope="session")
def examples():
    return ROOT / "examples"


@pytest.fixture
def command():
    """Runs `python -m MODULE ARGUMENTS` in a new process."""

    def run(module, *arguments, **options):
        words = [sys.executable, "-m", module, *map(str, arguments)]
        return subprocess.run(words, capture_output=True, text=True, **{"cwd": ROOT, **options})

    return run


@pytest.fixture
def read_csv():
    def read(path):
        with open(path, encoding="utf-8-sig", newline="") as file:
            return list(csv.DictReader(file))

    return read


@pytest.fixture
def write_csv(tmp_path):
    def write(name, *rows):
        with open(tmp_path / name, "w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows(rows)
        return tmp_path / name

    return write
