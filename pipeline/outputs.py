"""Writes a command's files into a folder, and replaces only what that command itself left there."""

import hashlib
from collections.abc import Container, Iterable, Sequence
from pathlib import Path

from runtime.errors import OfftopicError
from runtime.files import write_atomically

_RECORD = ".written"


class OutputFolder:
    """`names` are all the files that the command may write. A file in the way is reported before any work is done."""

    def __init__(self, path: Path, names: Sequence[str]) -> None:
        self.path, self._names = path, names
        self._check_unedited()

    def create(self) -> None:
        try:
            self.path.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise OfftopicError(f"cannot write to {self.path}: {error.strerror}; choose another --out") from error

    def write(self, files: dict[str, bytes]) -> None:
        """An earlier file that has no successor is removed, lest it be taken for current."""
        self.create()
        self._check_unedited()
        # The record goes first: wherever a crash comes, each file on disk is one that it knows.
        record = "\n".join(sorted({*self._ours(), *map(content_hash, files.values())})).encode()
        write_atomically({self.path / name: content for name, content in {_RECORD: record, **files}.items()})
        for path in self._present():
            if path.name not in files:
                path.unlink()

    def _check_unedited(self) -> None:
        check_unedited(self._present(), self._ours())

    def _present(self) -> Iterable[Path]:
        return [path for name in self._names if (path := self.path / name).exists() or path.is_symlink()]

    def _ours(self) -> list[str]:
        record = self.path / _RECORD
        return record.read_text(errors="replace").split() if record.is_file() else []


def check_unedited(paths: Iterable[Path], ours: Container[str]) -> None:
    """`ours` holds the hashes of what the command itself wrote."""
    for path in paths:
        if not path.is_file() or content_hash(path.read_bytes()) not in ours:
            raise OfftopicError(
                f"{path} was edited, or written by something else, and would be replaced; "
                "rename it, or choose another --out"
            )


def content_hash(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:32]
