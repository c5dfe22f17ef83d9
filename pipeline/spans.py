"""Reads which part of its file each row of a manifest means: `start`, `end` and `channel`."""

import math
import re
from bisect import bisect_right
from collections import defaultdict
from dataclasses import replace
from operator import itemgetter
from pathlib import Path

from asr.audio import MAX_HOURS, Recording
from pipeline.tables import Row, Table
from runtime.errors import OfftopicError

_TIME = re.compile(r"(?:(?:(\d+):)?(\d+):(?=[0-5]\d(?!\d)))?(\d+(?:[.,]\d*)?|\.\d+)\s*s?")
_LIKE_A_START = re.compile(r"(start|begin)(s|time|_.*|\(.*)|begin|from|onset")
_LIKE_AN_END = re.compile(r"(end|stop|duration)(s|time|_.*|\(.*)|stop|duration|to|offset")


def settle_times(table: Table) -> Table:
    """Refuses times that would be misread, and ends an answer that has no end at the next start on its channel."""
    heard = [row for row in table.rows if row["file"] and not row["transcript"]]
    tracks = defaultdict(list)
    for row in heard:
        tracks[row["file"], row["channel"].lower()].append(row)
    suspects = [key for key in table.columns if _LIKE_A_START.fullmatch(key) or _LIKE_AN_END.fullmatch(key)]
    ends: dict[int, str] = {}
    for track in tracks.values():
        for key in suspects:
            _check_heading(table, key, track)
        ends |= _missing_ends(table, track)
    if len(heard) > 1 and all(map(_is_a_moment, heard)):
        raise OfftopicError(
            f"by its times, no answer in {table.path} lasts a second; write seconds (75) or mm:ss (1:15)"
        )
    rows = [Row(row.line, {**row.cells, "end": ends[row.line]}) if row.line in ends else row for row in table.rows]
    return replace(table, columns={**table.columns, "end": "end"}, rows=rows) if ends else table


def _check_heading(table: Table, key: str, track: list[Row]) -> None:
    """Under another heading the times would pass through, and an answer would be scored with those around it."""
    timed = [row for row in track if _TIME.fullmatch(row[key]) and not row["end"]]
    cuts = len({row[key] for row in timed if not row["start"]}) > 1
    if cuts or (any(row["start"] for row in timed) and _LIKE_AN_END.fullmatch(key)):
        raise table.error(
            timed[-1],
            f"{table.columns[key]} seems to cut {track[0]['file']} into answers; "
            "name the columns start and end, or else give this one another name",
        )


def _missing_ends(table: Table, track: list[Row]) -> dict[int, str]:
    """By line, as the next row writes its start."""
    starts, unreadable = [], []
    for row in (row for row in track if row["start"]):
        try:
            starts.append((_seconds(row, "start") or 0.0, row))
        except ValueError as error:
            unreadable.append(table.error(row, f"{error}; the answer before it has no end of its own"))
    starts.sort(key=itemgetter(0))
    following = {row.line: bisect_right(starts, time, key=itemgetter(0)) for time, row in starts if not row["end"]}
    if following and unreadable:
        raise unreadable[0]
    return {line: starts[place][1]["start"] for line, place in following.items() if place < len(starts)}


def _is_a_moment(row: Row) -> bool:
    try:
        return 0 < (_seconds(row, "end") or math.inf) - (_seconds(row, "start") or 0) < 1
    except ValueError:
        return False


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
