"""Writes files whole or not at all, and names them."""

import hashlib
import os
from pathlib import Path


def write_atomically(contents: dict[Path, bytes]) -> None:
    """No file is replaced until all are on disk, so a full disk leaves the earlier set as it was."""
    drafts = {path: path.with_name(f".{path.name}.partial") for path in contents}
    try:
        for path, draft in drafts.items():
            with draft.open("wb") as file:
                file.write(contents[path])
                file.flush()
                os.fsync(file.fileno())
        for path, draft in drafts.items():
            draft.replace(path)
    finally:
        for draft in drafts.values():
            draft.unlink(missing_ok=True)


def sha256(content: bytes | Path) -> str:
    """A file is read a block at a time."""
    if isinstance(content, bytes):
        return hashlib.sha256(content).hexdigest()
    with content.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def relative(path: Path, folder: Path) -> str:
    """With forward slashes. A path on another drive stays whole."""
    path, folder = path.resolve(), folder.resolve()
    return Path(os.path.relpath(path, folder) if path.drive == folder.drive else path).as_posix()
