"""Writes a command's files into a folder, and replaces only what that command itself left there."""

from collections.abc import Container, Iterable, Mapping, Sequence
from pathlib import Path

from runtime.errors import OfftopicError
from runtime.files import sha256, write_atomically

_RECORD = ".written"


class OutputFolder:
    """`names` are all the files that the command may write. A file in the way is reported before any work is done."""

    def __init__(self, path: Path, names: Sequence[str], option: str = "--out") -> None:
        self.path, self._names, self._option = path, names, option
        self._check_unedited()

    def create(self) -> None:
        try:
            self.path.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise OfftopicError(
                f"cannot write to {self.path}: {error.strerror}; choose another {self._option}"
            ) from error

    def write(self, files: Mapping[str, bytes | Path]) -> None:
        """A path is a draft, which is moved into place. A file with no successor goes, lest it be taken for current."""
        self.create()
        self._check_unedited()
        # The record goes first: wherever a crash comes, each file on disk is one that it knows.
        record = "\n".join(sorted({*self._ours(), *map(content_hash, files.values())})).encode()
        contents = {self.path / name: content for name, content in {_RECORD: record, **files}.items()}
        write_atomically({path: content for path, content in contents.items() if isinstance(content, bytes)})
        for path, draft in contents.items():
            if isinstance(draft, Path):
                draft.replace(path)
        for path in self._present():
            if path.name not in files:
                path.unlink()

    def _check_unedited(self) -> None:
        check_unedited(self._present(), self._ours(), self._option)

    def _present(self) -> Iterable[Path]:
        return [path for name in self._names if (path := self.path / name).exists() or path.is_symlink()]

    def _ours(self) -> list[str]:
        record = self.path / _RECORD
        return record.read_text(errors="replace").split() if record.is_file() else []


def check_unedited(paths: Iterable[Path], ours: Container[str], option: str = "--out") -> None:
    """`ours` holds the hashes of what the command itself wrote."""
    for path in paths:
        if not path.is_file() or content_hash(path) not in ours:
            raise OfftopicError(
                f"{path} was edited, or written by something else, and would be replaced; "
                f"rename it, or choose another {option}"
            )


def content_hash(content: bytes | Path) -> str:
    return sha256(content)[:32]
