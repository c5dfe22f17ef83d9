"""Measures whatever a run's columns allow: for all of it, and for each group of its rows."""

import math
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from asr.wer import Errors, count_errors
from detector.text import normalise
from pipeline.evaluation.detection import Case, Detection, measure_detection
from pipeline.labels import read_label
from pipeline.responses import MISMATCH_OF
from pipeline.results import Run
from pipeline.tables import Row
from pipeline.training_tables import read_training_table
from pipeline.verdicts import Status
from runtime.errors import OfftopicError

BLANK = "(blank)"
_SEEN = {
    **dict.fromkeys(("seen", "yes", "y", "true", "1", "1.0"), "seen"),
    **dict.fromkeys(("unseen", "no", "n", "false", "0", "0.0"), "unseen"),
    "": BLANK,
}


@dataclass(frozen=True)
class Group:
    """`flagged` answers have any status but `on_topic`. `errors` needs references, and `detection` labels."""

    answers: int
    flagged: int
    errors: Errors | None
    detection: Detection | None


@dataclass(frozen=True)
class Evaluation:
    """`groups` is by column and then by value. `wer_by` has the files and the candidates."""

    overall: Group
    groups: dict[str, dict[str, Group]]
    wer_by: dict[str, dict[str, Errors]]
    cases: list[Case]
    thresholds: list[float]
    prevalence: float
    reviewed: int


@dataclass(frozen=True)
class _Answer:
    row: Row
    errors: Errors | None
    case: Case | None


def evaluate(run: Run, by: Sequence[str], seen: Path | None, prevalence: float) -> Evaluation:
    groupings = {key: _cell(key) for key in (_column(run, name) for name in by)}
    if seen or "seen" in run.table.columns:
        groupings = {**groupings, "seen": _seen(run, seen)}
    errors = {row.line: count_errors(row["reference"], row["transcript"]) for row in rows_for_wer(run)}
    answers = [_Answer(row, errors.get(row.line), _case(run, row)) for row in run.table.rows]
    cases = [answer.case for answer in answers if answer.case]
    if not (errors or cases or by):
        raise OfftopicError(
            f"{run.table.path} has no reference and no label to evaluate against. Add either column to the manifest, "
            f"give --decisions, or make a labelled set with: python -m pipeline.mismatch {run.table.path.parent}"
        )
    referenced = [answer for answer in answers if answer.errors]
    wer_by = {
        key: {name: Errors.total(a.errors for a in part if a.errors) for name, part in _split(referenced, of).items()}
        for key, of in (("file", lambda row: row["file"] or row["id"]), ("candidate", _cell("candidate")))
        if key == "file" or any(answer.row[key] for answer in referenced)
    }
    groups = {
        key: {name: _group(part, prevalence) for name, part in _split(answers, of).items()}
        for key, of in groupings.items()
    }
    thresholds = {value for a in answers if a.case and (value := _finite(run, a.row, "threshold")) is not None}
    overall = _group(answers, prevalence)
    return Evaluation(
        overall, groups, wer_by if errors else {}, cases, sorted(thresholds), prevalence, len(run.reviewed)
    )


def rows_for_wer(run: Run) -> list[Row]:
    """Empty and failed rows count. The copies that `pipeline.mismatch` made do not, since each was said only once."""
    if not any(row["reference"] for row in run.table.rows):
        return []
    return [row for row in run.table.rows if not row[MISMATCH_OF]]


def _group(answers: Sequence[_Answer], prevalence: float) -> Group:
    errors, cases = [a.errors for a in answers if a.errors], [a.case for a in answers if a.case]
    return Group(
        len(answers),
        sum(answer.row["status"] != Status.ON_TOPIC for answer in answers),
        Errors.total(errors) if errors else None,
        measure_detection(cases, prevalence) if cases else None,
    )


def _case(run: Run, row: Row) -> Case | None:
    if (on_topic := read_label(run.table, row)) is None:
        return None
    if row["status"] not in list(Status):
        raise run.table.error(row, f"{row['status']!r} is not a status; put your own verdicts in the label column")
    return Case(row["prompt_id"] or BLANK, on_topic, Status(row["status"]), _finite(run, row, "score"))


def _finite(run: Run, row: Row, column: str) -> float | None:
    value = run.number(row, column)
    if value is not None and not math.isfinite(value):
        raise run.table.error(row, f"the {column} {row[column]!r} is not a finite number")
    return value


def _split(answers: Sequence[_Answer], of: Callable[[Row], str]) -> dict[str, list[_Answer]]:
    parts = defaultdict(list)
    for answer in answers:
        parts[of(answer.row)].append(answer)
    order = sorted(parts, key=lambda name: (name == BLANK, name.zfill(20) if name.isdecimal() else name))
    return {name: parts[name] for name in order}


def _cell(key: str) -> Callable[[Row], str]:
    return lambda row: row[key] or BLANK


def _column(run: Run, name: str) -> str:
    for key, heading in run.table.columns.items():
        if name.casefold() in (key, heading.casefold()):
            return key
    raise OfftopicError(f"the run has no column {name}; choose from {', '.join(run.table.columns.values())}")


def _seen(run: Run, path: Path | None) -> Callable[[Row], str]:
    """By a table of the training prompts, whatever their case and punctuation, or else by the `seen` column."""
    if path:
        trained = {normalise(row["prompt"]).words for row in read_training_table(path, ["prompt"]).rows}
        known = {name for name, prompt in run.prompts.items() if normalise(prompt.text).words in trained}
        return lambda row: ("seen" if row["prompt_id"] in known else "unseen") if row["prompt_id"] else BLANK

    def of(row: Row) -> str:
        if row["seen"].lower() not in _SEEN:
            raise run.table.error(row, f"seen must be yes, no or empty, not {row['seen']!r}")
        return _SEEN[row["seen"].lower()]

    return of
