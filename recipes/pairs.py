"""Reads a user's table of on-topic answers, and splits off those that will set the thresholds."""

import gzip
import json
from collections.abc import Sequence
from pathlib import Path
from random import Random

from detector.text import has_words
from detector.training import Pair
from pipeline.labels import read_label
from pipeline.tables import Row, Table, read_table
from runtime.errors import OfftopicError

_HELD_OUT, _MOST_HELD_OUT = 0.2, 5_000
_FEWEST = 20


def read_pairs(path: Path) -> list[Pair]:
    """Rows labelled off_topic, or given any status but on_topic and no label, are left out."""
    table = (
        _read_json_lines(path)
        if ".jsonl" in path.suffixes
        else read_table(path, ["prompt"], ["response", "transcript"])
    )
    pairs = []
    for row in table.rows:
        label, response = read_label(table, row), row["response"] or row["transcript"]
        if not has_words(response) or not (row["status"] in ("", "on_topic") if label is None else label):
            continue
        if not has_words(row["prompt"]):
            raise table.error(row, "an answer with no prompt")
        prompt = f"{row['context']} {row['prompt']}".strip()
        pairs.append(Pair(prompt, response, row["topic"] or row["prompt_id"] or prompt))
    pairs = list(dict.fromkeys(pairs))
    if len(pairs) < _FEWEST or len({pair.topic for pair in pairs}) < 2:
        raise OfftopicError(
            f"training takes at least {_FEWEST} different on-topic answers, to at least two prompts, since the "
            f"negatives are answers to other prompts; {path} has {len(pairs)}. With fewer, use sample_answer"
        )
    return pairs


def split(pairs: Sequence[Pair], seed: int) -> tuple[list[Pair], list[Pair]]:
    """(training, held out). Given ten topics, whole ones are held out, so that the thresholds suit new prompts too."""
    random = Random(seed)
    share = min(_HELD_OUT, _MOST_HELD_OUT / len(pairs))
    topics = list(dict.fromkeys(pair.topic for pair in pairs))
    if len(topics) >= 10:
        chosen = set(random.sample(topics, max(1, round(share * len(topics)))))
        held = {pair for pair in pairs if pair.topic in chosen}
    else:
        held = set(random.sample(pairs, round(share * len(pairs))))
    return [pair for pair in pairs if pair not in held], [pair for pair in pairs if pair in held]


def _read_json_lines(path: Path) -> Table:
    try:
        data = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
        records = [(number, json.loads(line)) for number, line in enumerate(data.splitlines(), 1) if line.strip()]
        return Table(path, {}, [Row(n, {k: "" if v is None else str(v) for k, v in r.items()}) for n, r in records])
    except (OSError, EOFError, ValueError, AttributeError) as error:
        raise OfftopicError(f"cannot read {path} as JSON lines: {error}") from error
