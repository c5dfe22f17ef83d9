"""The default detector's training data, and the part of it that is held out."""

import gzip
import json
import zlib
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from detector.training.pairs import Pair
from recipes.pairs import read_pairs

_WRITTEN = Path(__file__).with_name("data")


def model_written(held_out: bool) -> list[dict[str, Any]]:
    """The model-written rows. A tenth of the topics is held out, and a fifth of those of cue cards."""
    rows = [row for path in sorted(_WRITTEN.glob("*.jsonl.gz")) for row in _read(path)]
    cue_topics = {row["topic"] for row in rows if row["kind"] in ("cue_card", "long")}
    return [
        row
        for row in rows
        if (zlib.crc32(row["topic"].encode()) % 10 < (2 if row["topic"] in cue_topics else 1)) == held_out
    ]


def written_pairs(held_out: bool) -> list[Pair]:
    rows = model_written(held_out)
    return [Pair(row["prompt"], row["response"], row["topic"], row.get("style", row["kind"])) for row in rows]


def training_pairs(files: Sequence[Path]) -> list[Pair]:
    given = [replace(pair, source=file.name) for file in files for pair in read_pairs(file)]
    return written_pairs(held_out=False) + given


def _read(path: Path) -> list[dict[str, Any]]:
    with gzip.open(path) as file:
        return [json.loads(line) for line in file]
