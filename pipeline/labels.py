"""Labels: the `label` column of a table, and reviewers' decisions."""

import re
from dataclasses import replace
from pathlib import Path

from pipeline.results import Run
from pipeline.tables import Row, Table, read_table


def read_label(table: Table, row: Row) -> bool | None:
    """True for on-topic, False for off-topic, and None for an empty cell."""
    label = re.sub(r"[\s_-]", "", row["label"].lower())
    if label not in ("", "ontopic", "offtopic"):
        raise table.error(row, f"the label must be on_topic, off_topic or empty, not {row['label']!r}")
    return label == "ontopic" if label else None


def merge_decisions(run: Run, path: Path) -> Run:
    """The whole run, with the labels of a table of `id,label` in place of its own."""
    table, known = read_table(path, ["id"], ["label"]), {row["id"] for row in run.table.rows}
    decided: dict[str, Row] = {}
    for row in table.rows:
        if row["id"] not in known:
            raise table.error(row, f"the run has no answer {row['id']}; these decisions belong to another run")
        if (label := read_label(table, row)) is not None:
            earlier = decided.setdefault(row["id"], row)
            if read_label(table, earlier) != label:
                raise table.error(row, f"{row['id']} has the opposite label on line {earlier.line}")
    rows = [
        Row(row.line, {**row.cells, "label": decided[row["id"]]["label"]}) if row["id"] in decided else row
        for row in run.table.rows
    ]
    merged = replace(run.table, columns={**run.table.columns, "label": "label"}, rows=rows)
    return replace(run, table=merged, reviewed=frozenset(decided))
