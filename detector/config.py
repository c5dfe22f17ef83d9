"""The settings of a saved detector, and the files of its folder."""

import hashlib
import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Self

from detector.systems import GCBIA, SYSTEMS
from runtime.errors import OfftopicError

DEFAULT = Path(__file__).with_name("default")
CONFIG, WEIGHTS, TOKENIZER = "detector.json", "weights.safetensors", "tokenizer.json"
COHORT, THRESHOLDS, FEATURES = "cohort.safetensors", "thresholds.json", "features.json"
_FORMAT = 1


@dataclass(frozen=True)
class Dimensions:
    """The published sizes, but for `dense`, which was not published."""

    width: int = 300
    filters: int = 128
    kernel: int = 7
    layers: int = 7
    dense: int = 128
    dropout: float = 0.4


@dataclass(frozen=True)
class Encoder:
    """A pretrained sentence encoder, tuned through adapters of this rank, or left as it is at rank 0."""

    model: str
    revision: str | None = None
    rank: int = 32


@dataclass(frozen=True)
class Config:
    """With no `encoder`, a network's embedding layer is a table of `vocabulary` word vectors."""

    system: str = GCBIA
    dims: Dimensions = field(default_factory=Dimensions)
    encoder: Encoder | None = None
    vocabulary: int = 0

    @property
    def has_cohort(self) -> bool:
        return self.system == GCBIA and self.encoder is not None

    def save(self, folder: Path) -> None:
        (folder / CONFIG).write_text(json.dumps({"format": _FORMAT, **asdict(self)}, indent=2) + "\n")

    @classmethod
    def load(cls, folder: Path) -> Self:
        try:
            data = json.loads((folder / CONFIG).read_bytes())
            if data["format"] != _FORMAT or data["system"] not in SYSTEMS:
                raise OfftopicError(f"the detector in {folder} is from a newer release; upgrade offtopic")
            encoder = data["encoder"] and Encoder(**data["encoder"])
            return cls(data["system"], Dimensions(**data["dims"]), encoder, data["vocabulary"])
        except (OSError, ValueError, KeyError, TypeError) as error:
            raise OfftopicError(f"{folder} is not a detector made by recipes.train: {error}") from error


def fingerprint(folder: Path, *names: str) -> str:
    try:
        return hashlib.sha256(b"".join((folder / name).read_bytes() for name in names)).hexdigest()[:16]
    except OSError as error:
        raise OfftopicError(f"cannot read {error.filename}; if training was interrupted, run it again") from error
