"""The default detector's training data, and the part of it that is held out."""

import gzip
import json
import zlib
from pathlib import Path
from typing import Any

from detector.training import Pair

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


def training_pairs(nict_jle: Path) -> list[Pair]:
    written = [
        Pair(row["prompt"], row["response"], row["topic"], row.get("style", row["kind"]))
        for row in model_written(held_out=False)
    ]
    spoken = [
        Pair(row["prompt"], row["response"], row["prompt_id"], "nict") for row in _read(nict_jle) if row["standalone"]
    ]
    return written + spoken


def _read(path: Path) -> list[dict[str, Any]]:
    with gzip.open(path) as file:
        return [json.loads(line) for line in file]
