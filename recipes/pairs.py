"""Reads a user's table of on-topic answers."""

from pathlib import Path

from detector.text import has_words
from detector.training.pairs import Pair
from pipeline.labels import read_label
from pipeline.training_tables import read_training_table
from pipeline.verdicts import Status
from runtime.errors import OfftopicError

_FEWEST = 20
_FLAGS = set(Status) - {Status.ON_TOPIC}


def read_pairs(path: Path, needs_speakers: bool = False) -> list[Pair]:
    """Rows labelled off_topic, or flagged by a run and given no label, are left out.

    So are those whose `standalone` is false, which marks a question that makes sense only in its conversation.
    """
    table = read_training_table(path, ["prompt"], ["response", "transcript"])
    pairs: dict[tuple[str, str], Pair] = {}
    for row in table.rows:
        label, response = read_label(table, row), row["response"] or row["transcript"]
        if not has_words(response) or (row["status"] in _FLAGS if label is None else not label):
            continue
        if row["standalone"].lower() in ("false", "no", "0"):
            continue
        if not has_words(row["prompt"]):
            raise table.error(row, "an answer with no prompt")
        prompt = f"{row['context']} {row['prompt']}".strip()
        topic, speaker = row["topic"] or row["prompt_id"] or prompt, row["speaker"] or row["candidate"]
        if needs_speakers and not speaker:
            raise table.error(row, "--disjoint speaker needs a speaker or candidate on every row")
        pairs.setdefault((prompt, response), Pair(prompt, response, topic, speaker=speaker))
    if len(pairs) < _FEWEST or len({pair.topic for pair in pairs.values()}) < 2:
        raise OfftopicError(
            f"training takes at least {_FEWEST} different on-topic answers, to at least two prompts, since the "
            f"negatives are answers to other prompts; {path} has {len(pairs)}. With fewer, use sample_answer"
        )
    return [*pairs.values()]
