"""The cache of converted models: each is built once, under a lock, and appears whole or not at all."""

import hashlib
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from filelock import FileLock
from platformdirs import user_cache_path
from tqdm import tqdm

from runtime.child import start_module
from runtime.errors import OfftopicError


def cache_folder() -> Path:
    return Path(os.environ.get("OFFTOPIC_CACHE") or user_cache_path("offtopic"))


def cached(name: str, key: str, builder: str, source: Path) -> Path:
    """The folder that `builder`, a `module:function`, fills when called with `source` and that folder.

    `key` must change whenever the result would. The builder runs in a child process, so that torch and the float
    weights never enter this one.
    """
    label = re.sub(r"[^\w.-]", "-", Path(name).name)
    folder = cache_folder() / f"{label}-{hashlib.sha256(f'{builder} {key}'.encode()).hexdigest()[:16]}"
    if not folder.exists():
        folder.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(f"{folder}.lock"):
            if not folder.exists():
                _build(label, builder, source, folder)
    return folder


def _build(label: str, builder: str, source: Path, folder: Path) -> None:
    for abandoned in folder.parent.glob(f"{folder.name}.partial*"):
        shutil.rmtree(abandoned, ignore_errors=True)
    with (
        tempfile.TemporaryDirectory(prefix=f"{folder.name}.partial", dir=folder.parent) as scratch,
        tempfile.TemporaryFile() as log,
    ):
        draft = Path(scratch, "model")
        draft.mkdir()
        with start_module("runtime.build", builder, str(source), str(draft), errors=log) as child:
            try:
                _show_progress(child, label)
            finally:
                child.kill()
        if child.returncode:
            log.seek(0)
            lines = log.read().decode(errors="replace").strip().splitlines()
            cause = lines[-1] if child.returncode == 1 and lines else "it was killed, probably for lack of memory"
            raise OfftopicError(f"could not convert {label} into {folder.parent}: {cause}")
        for file in draft.iterdir():
            with file.open("r+b") as written:
                os.fsync(written.fileno())
        draft.rename(folder)


def _show_progress(child: subprocess.Popen[bytes], label: str) -> None:
    layout = "{desc} [{elapsed}]"
    pause = 1 if sys.stderr.isatty() else 20
    with tqdm(desc=f"Converting {label} for this CPU (first use only)", bar_format=layout, mininterval=pause) as bar:
        while True:
            try:
                child.communicate(timeout=pause)
            except subprocess.TimeoutExpired:
                bar.refresh()
            else:
                return
