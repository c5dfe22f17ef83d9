"""Reads honest answers from a finished run, and writes responses as the tables that `pipeline.run` reads."""

from collections.abc import Sequence
from pathlib import Path

from pipeline.responses import Question, Response
from pipeline.results import COLUMNS, Run
from pipeline.tables import format_table
from pipeline.verdicts import was_decided
from runtime.files import relative


def judged_answers(run: Run) -> list[Response]:
    """The transcripts that a threshold decided, whichever way."""
    passed = {key: heading for key, heading in run.table.columns.items() if key not in COLUMNS}
    return [
        Response(
            row["id"],
            Question(row["prompt_id"], run.prompt_of(row), min_words=1),  # each has met its own prompt's minimum
            text=row["transcript"],
            candidate=row["candidate"],
            columns={heading: row[key] for key, heading in passed.items()},
        )
        for row in run.table.rows
        if was_decided(row["status"], row["reason"])
    ]


def format_manifest(responses: Sequence[Response], folder: Path) -> bytes:
    """Recordings are named from `folder`, where the manifest will be."""
    rows = [_row(response, folder) for response in responses]
    return format_table([*dict.fromkeys(heading for row in rows for heading in row)], rows)


def format_prompts(responses: Sequence[Response]) -> bytes:
    headings = ("prompt_id", "prompt", "context", "min_words", "spoken_as", "sample_answer")
    rows = [
        dict(zip(headings, (q.id, q.prompt.text, q.prompt.context, q.min_words, q.spoken_as, sample), strict=True))
        for q in dict.fromkeys(response.question for response in responses if response.question)
        for sample in q.prompt.samples or [""]
    ]
    return format_table(headings, rows)


def _row(response: Response, folder: Path) -> dict[str, object]:
    question, source = response.question, response.recording and response.recording.source
    row = {
        "id": response.id,
        "file": relative(source, folder) if isinstance(source, Path) else None,
        "transcript": response.text,
        "candidate": response.candidate or None,
        "prompt_id": question and question.id,
        "prompt": question and question.prompt.text,
        **response.columns,
        "label": response.columns.get("label", "").strip() or "on_topic",
    }
    return {heading: cell for heading, cell in row.items() if cell is not None}
