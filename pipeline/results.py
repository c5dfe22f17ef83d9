"""The formats of `results.csv` and `run.json`."""

import json
from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from detector.interface import Prompt
from pipeline.tables import Row, Table, format_table, read_table
from pipeline.verdicts import Verdict
from runtime.errors import OfftopicError

RESULTS, RUN = "results.csv", "run.json"
COLUMNS = (
    "id",
    "file",
    "candidate",
    "prompt_id",
    "prompt",
    "status",
    "score",
    "threshold",
    "reason",
    "transcript",
    "seconds",
)
_FORMAT = 1


def format_results(verdicts: Sequence[Verdict]) -> bytes:
    passed = dict.fromkeys(column for verdict in verdicts for column in verdict.response.columns)
    return format_table([*COLUMNS, *passed], map(_row, verdicts))


def _row(verdict: Verdict) -> dict[str, object]:
    response, question = verdict.response, verdict.response.question
    values = (
        response.id,
        response.file,
        response.candidate,
        question and question.id,
        question and question.prompt.text,
        verdict.status,
        verdict.score,
        verdict.threshold,
        verdict.reason,
        verdict.text,
        verdict.transcript and round(verdict.transcript.seconds, 2),
    )
    return {**dict(zip(COLUMNS, values, strict=True)), **response.columns}


def format_run(settings: dict[str, Any], verdicts: Sequence[Verdict]) -> bytes:
    questions = {question.id: question for verdict in verdicts if (question := verdict.response.question)}
    content = {
        "format": _FORMAT,
        **settings,
        "counts": Counter(verdict.status for verdict in verdicts),
        "prompts": {name: asdict(question.prompt) for name, question in questions.items()},
    }
    return (json.dumps(content, indent=2) + "\n").encode()


@dataclass(frozen=True)
class Run:
    """A finished run, read back. `settings` is the content of `run.json`. `reviewed` ids have a reviewer's label."""

    table: Table
    prompts: dict[str, Prompt]
    settings: dict[str, Any]
    reviewed: frozenset[str] = frozenset()

    def prompt_of(self, row: Row) -> Prompt:
        if row["prompt_id"] not in self.prompts:
            raise self.table.error(row, f"the prompt_id {row['prompt_id']!r} is not one of this run's")
        return self.prompts[row["prompt_id"]]

    def number(self, row: Row, column: str) -> float | None:
        """None for an empty cell. A spreadsheet may have saved the file again with decimal commas."""
        try:
            return float(row[column].replace(",", ".")) if row[column] else None
        except ValueError:
            raise self.table.error(row, f"the {column} {row[column]!r} is not a number") from None


def read_run(folder: Path) -> Run:
    if not (folder / RUN).is_file():
        advice = f"give the folder that holds {RESULTS} and {RUN}, or repeat a run that was interrupted"
        raise OfftopicError(f"{folder} is not the results folder of a finished pipeline.run; {advice}")
    try:
        settings = json.loads((folder / RUN).read_bytes())
        if settings["format"] > _FORMAT:
            raise OfftopicError(f"{folder} was written by a newer release; upgrade offtopic")
        prompts = {name: Prompt(**prompt) for name, prompt in settings["prompts"].items()}
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise OfftopicError(f"{folder} is not the results folder of a finished pipeline.run: {error}") from error
    return Run(read_table(folder / RESULTS, ["score"], ["status"]), prompts, settings)
