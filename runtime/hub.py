"""Finds a pretrained model's files: in a folder, in the hub's cache, or else on the hub."""

import hashlib
import json
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from runtime.errors import OfftopicError

# Settings, vocabularies and safetensors. Pickles and code are never fetched.
_WANTED = ["*.json", "*.txt", "model.safetensors", "model-*.safetensors"]


@dataclass(frozen=True)
class ModelFiles:
    name: str
    folder: Path
    revision: str

    def read_json(self, file: str) -> Any:
        try:
            return json.loads((self.folder / file).read_bytes())
        except (OSError, ValueError) as error:
            raise OfftopicError(f"cannot read {file} of the model {self.name}: {error}") from error


def locate(model: str, revision: str | None = None) -> ModelFiles:
    """The files of a hub id or a folder. No request is made when they are already on disk."""
    if Path(model).is_dir():
        folder = Path(model).resolve()
        files = ModelFiles(str(folder), folder, _folder_revision(folder))
    else:
        folder = _snapshot(model, revision)
        files = ModelFiles(model, folder, folder.name)
    if not _is_whole(folder):
        raise OfftopicError(f"{model} lacks config.json or model.safetensors; only safetensors models are loaded")
    return files


def _snapshot(model: str, revision: str | None) -> Path:
    from huggingface_hub import snapshot_download

    with suppress(OSError, ValueError):
        folder = Path(snapshot_download(model, revision=revision, allow_patterns=_WANTED, local_files_only=True))
        if _is_whole(folder):
            return folder
    try:
        return Path(snapshot_download(model, revision=revision, allow_patterns=_WANTED))
    except Exception as error:  # the hub client also lets its HTTP library's own errors through
        pin = f" --revision {revision}" if revision else ""
        raise OfftopicError(
            f"the model {model} is not a folder, is not cached, and could not be downloaded ({type(error).__name__}). "
            f"Check the name, or with a network run: hf download {model}{pin} "
            + " ".join(f'--include "{pattern}"' for pattern in _WANTED)
        ) from error


def _is_whole(folder: Path) -> bool:
    index = folder / "model.safetensors.index.json"
    weights = json.loads(index.read_bytes())["weight_map"].values() if index.exists() else ["model.safetensors"]
    return all((folder / name).exists() for name in {"config.json", *weights})


def _folder_revision(folder: Path) -> str:
    files = sorted(path for pattern in _WANTED for path in folder.glob(pattern))
    stamps = [(path.name, path.stat().st_size, path.stat().st_mtime_ns) for path in files]
    return hashlib.sha256(repr(stamps).encode()).hexdigest()[:40]
