"""Reads a table of training answers, which may also be JSON lines."""

import gzip
import json
import zlib
from collections.abc import Sequence
from pathlib import Path

from pipeline.tables import Row, Table, read_table
from runtime.errors import OfftopicError


def read_training_table(path: Path, *needs: Sequence[str]) -> Table:
    if ".jsonl" not in path.suffixes:
        return read_table(path, *needs)
    try:
        data = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
    except (OSError, EOFError, zlib.error) as error:
        raise OfftopicError(f"cannot read {path}: {error}") from error
    table = Table(path, {}, [])
    for number, line in ((number, line) for number, line in enumerate(data.splitlines(), 1) if line.strip()):
        try:
            cells = {key.lower(): "" if value is None else str(value) for key, value in json.loads(line).items()}
        except (ValueError, AttributeError):
            raise table.error(Row(number, {}), "expected one JSON object on the line") from None
        table.rows.append(Row(number, cells))
    for options in needs:
        if not any(key in row.cells for row in table.rows for key in options):
            raise OfftopicError(f"no line of {path} has the key {' or '.join(options)}")
    return table
