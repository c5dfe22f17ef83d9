"""The settings of a saved detector, and the files of its folder."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Self

from runtime.errors import OfftopicError

DEFAULT = Path(__file__).with_name("default")
CONFIG, WEIGHTS, TOKENIZER = "detector.json", "weights.safetensors", "tokenizer.json"
COHORT, THRESHOLDS = "cohort.safetensors", "thresholds.json"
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
    """A pretrained sentence encoder, tuned through adapters of this rank."""

    model: str
    revision: str | None = None
    rank: int = 32


@dataclass(frozen=True)
class Config:
    """With no `encoder`, the embedding layer is a table of `vocabulary` word vectors."""

    dims: Dimensions = field(default_factory=Dimensions)
    encoder: Encoder | None = None
    vocabulary: int = 0

    def save(self, folder: Path) -> None:
        content = {"format": _FORMAT, "system": "gcbia", **asdict(self)}
        (folder / CONFIG).write_text(json.dumps(content, indent=2) + "\n")

    @classmethod
    def load(cls, folder: Path) -> Self:
        try:
            data = json.loads((folder / CONFIG).read_bytes())
            if data["format"] != _FORMAT:
                raise OfftopicError(f"the detector in {folder} is from a newer release; upgrade offtopic")
            return cls(Dimensions(**data["dims"]), data["encoder"] and Encoder(**data["encoder"]), data["vocabulary"])
        except (OSError, ValueError, KeyError, TypeError) as error:
            raise OfftopicError(f"{folder} is not a detector made by recipes.train: {error}") from error
