"""Turns a manifest's rows into responses."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from asr.audio import MAX_HOURS, Recording
from detector.text import has_words
from pipeline.prompts import question_id, question_of, same_wording
from pipeline.responses import Question, Response, unnamed
from pipeline.results import COLUMNS
from pipeline.tables import Row, Table

_CONSUMED = {"id", "file", "candidate", "prompt_id", "prompt", "transcript"}
_STANDARD = {"session", "start", "end", "channel", "reference", "label"}
_TIME = re.compile(r"(?:(?:(\d+):)?(\d+):(?=[0-5]\d(?!\d)))?(\d+(?:[.,]\d*)?|\.\d+)\s*s?")


def read_responses(table: Table, questions: dict[str, Question], find: Callable[[str], Path]) -> list[Response]:
    """`questions` are those given beside the manifest, and `find` turns a `file` cell into a path."""
    headings = _passed_through(table)
    commas = any("," in row["start"] + row["end"] for row in table.rows)
    responses = []
    for row, name, question in zip(table.rows, _ids(table), _questions(table, questions), strict=True):
        response = Response(
            name,
            question,
            file=row["file"],
            candidate=row["candidate"],
            session=row["session"],
            columns={heading: row.cells.get(key, "") for key, heading in headings.items()},
        )
        try:
            if row["file"]:
                if commas and (time := _grouped_time(row)):
                    raise ValueError(f"{time} is ambiguous beside times with decimal commas; write all alike")
                response = replace(response, recording=_recording(row, find(row["file"])))
            if row["transcript"] or ("transcript" in table.columns and not row["file"]):
                response = replace(response, text=row.cells.get("transcript", ""))
            elif not row["file"]:
                raise ValueError("it names no file")
            if question is None and row["prompt_id"]:
                raise ValueError(
                    f"no wording was given for the prompt_id {row['prompt_id']}; add it to the prompts file"
                )
            if question is None:
                raise ValueError("it has no prompt; fill in prompt or prompt_id")
        except ValueError as error:
            response = replace(response, error=f"line {row.line}: {error}")
        responses.append(response)
    return responses


def _passed_through(table: Table) -> dict[str, str]:
    headings = {}
    for key, heading in table.columns.items():
        if key in COLUMNS and key not in _CONSUMED:
            heading = f"input_{key}"
            while heading in table.columns:
                heading = f"input_{heading}"
        if key not in _CONSUMED:
            headings[key] = key if key in _STANDARD else heading
    return headings


def _ids(table: Table) -> list[str]:
    """A row with no id is named by its file where that is unique, and else by its place."""
    first: dict[str, Row] = {}
    for row in table.rows:
        earlier = first.setdefault(row["id"], row)
        if row["id"] and any(earlier[key] != row[key] for key in table.columns if earlier is not row):
            raise table.error(row, f"the id {row['id']} is also on line {earlier.line}, with different content")
    uses = Counter([*(row["file"] for row in table.rows), *first])
    return [
        row["id"] or (row["file"] if row["file"] and uses[row["file"]] == 1 else f"{row['file'] or 'row'}#{place}")
        for place, row in enumerate(table.rows, 1)
    ]


def _questions(table: Table, given: dict[str, Question]) -> list[Question | None]:
    """Each row's question: from the prompts file by id or wording, or else as the manifest words it."""
    by_wording = {tuple(question.prompt.text.split()): question for question in given.values()}
    sole = next(iter(given.values())) if len(given) == 1 else None
    worded = defaultdict(list)
    for row in table.rows:
        if has_words(row["prompt"]) and row["prompt_id"] not in given:
            worded[question_id(row)].append(row)
    own = {name: question_of(table, rows) for name, rows in worded.items()}

    def of(row: Row) -> Question | None:
        if question := given.get(row["prompt_id"]):
            if row["prompt"] and not same_wording(row["prompt"], question.prompt.text):
                raise table.error(row, f"the prompt {question.id} is worded differently in the prompts file")
            return question
        if not (row["prompt_id"] or row["prompt"]):
            return sole
        if sole and sole == unnamed(sole.prompt) and not row["prompt"] and row["prompt_id"] not in own:
            return replace(sole, id=row["prompt_id"])  # a question with no id of its own is one for all the rows
        if question := by_wording.get(tuple(row["prompt"].split())):
            return replace(question, id=row["prompt_id"] or question.id)
        return own.get(question_id(row))

    return list(map(of, table.rows))


def _recording(row: Row, path: Path) -> Recording:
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
