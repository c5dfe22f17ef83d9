"""Lists the recordings in a folder."""

import os
import re
from pathlib import Path

from pipeline.store import STORE
from runtime.errors import OfftopicError

# A recording's format comes from its content, so every file counts as one unless it is plainly something else.
_DOCUMENTS = frozenset(
    """
    .csv .tsv .xlsx .xls .ods .numbers .txt .md .json .jsonl .xml .yaml .yml .html .pdf .doc .docx .rtf .log .ini
    .db .jpg .jpeg .png .gif .heic .zip .srt .vtt .textgrid .lab .py
    """.split()
)
_OURS = {"clips", "earlier", "evaluation"}


def list_recordings(folder: Path) -> tuple[list[str], list[str]]:
    """The recordings' paths below `folder`, in natural order, and those of the documents that were passed over."""

    def refuse(error: OSError) -> None:
        raise OfftopicError(f"cannot list {error.filename}: {error.strerror}")

    names = []
    for parent, folders, files in os.walk(folder, onerror=refuse, followlinks=True):
        here = Path(parent)
        if STORE in files:  # a results folder, though somebody may keep recordings in it too
            files = [name for name in files if not (name.startswith(STORE) or _is_document(name))]
            folders[:] = set(folders) - _OURS
        folders[:] = [name for name in folders if _is_searched(here / name)]
        names += [(here / name).relative_to(folder).as_posix() for name in files if not name.startswith(".")]
    names.sort(key=_natural)
    return [name for name in names if not _is_document(name)], [name for name in names if _is_document(name)]


def without_extension(name: str) -> str:
    return re.sub(r"\.(?:[a-z][a-z0-9]{2,4}|au|ts|3g[p2]p?)$", "", name, flags=re.IGNORECASE)


def _is_searched(folder: Path) -> bool:
    if folder.name.startswith(".") or folder.name == "__MACOSX":
        return False
    return not (folder.is_symlink() and any(folder.samefile(parent) for parent in folder.absolute().parents))


def _is_document(name: str) -> bool:
    return Path(name).suffix.lower() in _DOCUMENTS


def _natural(name: str) -> tuple[str, str]:
    return re.sub(r"\d+", lambda number: number[0].zfill(20), name.casefold()), name
