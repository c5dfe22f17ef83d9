"""Labels: the `label` column of a table, and reviewers' decisions."""

import hashlib
import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from pipeline.results import Run
from pipeline.tables import Row, Table, read_table


def parse_label(cell: str) -> bool | None:
    """True for on-topic, False for off-topic, and None for an empty cell."""
    label = re.sub(r"[\s_-]", "", cell.lower())
    if label not in ("", "ontopic", "offtopic"):
        raise ValueError(f"the label must be on_topic, off_topic or empty, not {cell!r}")
    return label == "ontopic" if label else None


def read_label(table: Table, row: Row) -> bool | None:
    try:
        return parse_label(row["label"])
    except ValueError as error:
        raise table.error(row, str(error)) from None


def check_of(transcript: str) -> str:
    """Ties a decision to what was said, since another day's answer may have the same id. Never a number."""
    return "t" + hashlib.sha256("".join(re.findall("[A-Za-z0-9]", transcript)).encode()).hexdigest()[:10]


def merge_decisions(run: Run, paths: Sequence[Path]) -> Run:
    """The whole run, with the labels of tables of `id,label` in place of its own."""
    known = {row["id"]: row for row in run.table.rows}
    decided: dict[str, tuple[Table, Row]] = {}
    for table in (read_table(path, ["id"], ["label"]) for path in paths):
        for row in table.rows:
            _check_belongs(table, row, known.get(row["id"]))
            if (label := read_label(table, row)) is not None:
                other, earlier = decided.setdefault(row["id"], (table, row))
                if read_label(other, earlier) != label:
                    raise table.error(row, f"{row['id']} has the opposite label on line {earlier.line} of {other.path}")
    rows = [
        Row(row.line, {**row.cells, "label": decided[row["id"]][1]["label"]}) if row["id"] in decided else row
        for row in run.table.rows
    ]
    merged = replace(run.table, columns={**run.table.columns, "label": "label"}, rows=rows)
    return replace(run, table=merged, reviewed=frozenset(decided))


def _check_belongs(table: Table, decision: Row, answer: Row | None) -> None:
    if answer is None:
        raise table.error(decision, f"the run has no answer {decision['id']}; these decisions belong to another run")
    if decision["check"] not in ("", check_of(answer["transcript"])):
        raise table.error(
            decision,
            f"{decision['id']} had another transcript when it was reviewed; "
            "if these are the very same recordings, delete the check column",
        )
