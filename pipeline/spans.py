"""Reads which part of its file each row of a manifest means: `start`, `end` and `channel`."""

import math
import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from asr.audio import MAX_HOURS, Recording
from pipeline.tables import Row, Table
from runtime.errors import OfftopicError

_TIME = re.compile(r"(?:(?:(\d+):)?(\d+):(?=[0-5]\d(?!\d)))?(\d+(?:[.,]\d*)?|\.\d+)\s*s?")
_LIKE_A_TIME = re.compile(r"(start|begin|end|stop)(s|time|_.*|\(.*)?|from|to|onset|offset")


def check_headings(table: Table) -> None:
    """Under another heading the times would pass through, and each answer would be scored on its whole file."""
    for key in (key for key in table.columns if key not in ("start", "end") and _LIKE_A_TIME.fullmatch(key)):
        first: dict[str, str] = {}
        for row in table.rows:
            untimed = row["file"] and not (row["transcript"] or row["start"] or row["end"])
            if untimed and first.setdefault(row["file"], row[key]) != row[key]:
                raise table.error(
                    row,
                    f"{row['file']} is listed again with another {table.columns[key]}; "
                    "to cut it into answers, name the columns start and end, or else give this one another name",
                )


def settle_spans(table: Table, recordings: Mapping[int, Recording]) -> dict[int, Recording]:
    """An answer with a start and no end lasts until the next start on its channel. Keys are places in the table."""
    lengths = [part.end - part.start for part in recordings.values() if part.end is not None]
    if len(lengths) > 1 and max(lengths) < 1:
        raise OfftopicError(
            f"by its times, no answer in {table.path} lasts a second; write seconds (75) or mm:ss (1:15)"
        )
    starts = defaultdict(list)
    for part in sorted(recordings.values(), key=lambda part: part.start):
        starts[part.source, part.channel].append(part.start)
    settled = dict(recordings)
    for place, part in recordings.items():
        own = starts[part.source, part.channel]
        if table.rows[place]["start"] and part.end is None and (following := bisect_right(own, part.start)) < len(own):
            settled[place] = replace(part, end=own[following])
    return settled


def read_span(row: Row, path: Path, decimal_commas: bool) -> Recording:
    """`decimal_commas` is whether any of the table's times has one. Raises `ValueError`."""
    if decimal_commas and (time := _grouped_time(row)):
        raise ValueError(f"{time} is ambiguous beside times with decimal commas; write all alike")
    start, end = _seconds(row, "start") or 0.0, _seconds(row, "end")
    if start >= (math.inf if end is None else end):
        raise ValueError(f"the end ({row['end']}) is not after the start ({row['start'] or 0})")
    text = row["channel"].lower().removesuffix(".0")
    channel = {"": None, "left": 1, "l": 1, "a": 1, "right": 2, "r": 2, "b": 2}.get(
        text, int(text) if text.isdecimal() else 0
    )
    if channel == 0:
        raise ValueError(f"the channel must be left, right or a number from 1, not {row['channel']!r}")
    return Recording(path, start, end, channel)


def _grouped_time(row: Row) -> str | None:
    """A time whose point might mark thousands."""
    return next((row[key] for key in ("start", "end") if re.fullmatch(r"[1-9]\d?\.\d{3}", row[key])), None)


def _seconds(row: Row, column: str) -> float | None:
    if not row[column]:
        return None
    if not (time := _TIME.fullmatch(row[column])) or re.fullmatch(r"[1-9]\d?,\d{3}", row[column]):
        raise ValueError(f"the {column} must be in seconds (75.5) or mm:ss (1:15), not {row[column]!r}")
    seconds = 3600 * int(time[1] or 0) + 60 * int(time[2] or 0) + float(time[3].replace(",", "."))
    if seconds > MAX_HOURS * 3600:
        raise ValueError(f"the {column} {row[column]} is past the limit of {MAX_HOURS} hours; write seconds or mm:ss")
    return seconds
