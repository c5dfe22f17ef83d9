"""Turns a manifest's rows into responses."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from detector.text import has_words
from pipeline.prompts import question_id, question_of, same_wording
from pipeline.responses import Question, Response, unnamed
from pipeline.results import COLUMNS
from pipeline.spans import read_span
from pipeline.tables import Row, Table

_CONSUMED = {"id", "file", "candidate", "prompt_id", "prompt", "transcript"}
_STANDARD = {"session", "start", "end", "channel", "reference", "label"}


def read_responses(table: Table, questions: dict[str, Question], find: Callable[[str], Path]) -> list[Response]:
    """`questions` are those given beside the manifest, and `find` turns a `file` cell into a path."""
    headings, asked = _passed_through(table), _questions(table, questions)
    commas = any("," in row["start"] + row["end"] for row in table.rows)
    responses = []
    for row, name, question in zip(table.rows, _ids(table, asked), asked, strict=True):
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
                response = replace(response, recording=read_span(row, find(row["file"]), commas))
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


def _ids(table: Table, questions: Sequence[Question | None]) -> list[str]:
    """A row with no id gets the first of its names that no other has. Its place comes last, since rows get inserted."""
    first: dict[str, Row] = {}
    for row in table.rows:
        earlier = first.setdefault(row["id"], row)
        if row["id"] and any(earlier[key] != row[key] for key in table.columns if earlier is not row):
            raise table.error(row, f"the id {row['id']} is also on line {earlier.line}, with different content")
    names = list(map(_names, table.rows, questions))
    uses = Counter([*(name for own in names for name in own), *first])
    return [
        row["id"] or next((name for name in own if uses[name] == 1), f"{row['file']} row#{place}".lstrip())
        for place, (row, own) in enumerate(zip(table.rows, names, strict=True), 1)
    ]


def _names(row: Row, question: Question | None) -> list[str]:
    if not (owner := row["file"] or row["candidate"]):
        return []
    prompt = question.id if question and (row["prompt_id"] or row["prompt"]) else row["prompt_id"]
    answer = f"{owner}#{prompt}" if prompt else owner
    parts = row["start"] and f"{answer}@{row['start']}", row["channel"] and f"{answer} channel {row['channel']}"
    return [name for name in dict.fromkeys((row["file"], answer, *parts)) if name]


def _questions(table: Table, given: dict[str, Question]) -> list[Question | None]:
    """Each row's question: from the prompts file by id or wording, or else as the manifest words it."""
    by_wording = {tuple(question.prompt.text.split()): question for question in given.values()}
    sole = next(iter(given.values())) if len(given) == 1 else None
    by_case, worded = defaultdict(list), defaultdict(list)
    for name, question in given.items():
        by_case[name.casefold()].append(question)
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
        if not row["prompt"] and row["prompt_id"] not in own:
            if sole and sole == unnamed(sole.prompt):
                return replace(sole, id=row["prompt_id"])  # a question with no id of its own is one for all the rows
            if len(alike := by_case[row["prompt_id"].casefold()]) == 1:
                return alike[0]
        if question := by_wording.get(tuple(row["prompt"].split())):
            return replace(question, id=row["prompt_id"] or question.id)
        return own.get(question_id(row))

    return list(map(of, table.rows))
