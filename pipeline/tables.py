"""Reads tables as people and spreadsheets save them, and writes CSV that a spreadsheet cannot mistake for formulas."""

import csv
import io
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import islice
from pathlib import Path

from bs4 import UnicodeDammit

from runtime.errors import OfftopicError

MAX_MEGABYTES = 500
_HEADER_WITHIN = 30
# An apostrophe shields a cell that a spreadsheet would run. One that already looks shielded gets another.
_FORMULA = re.compile(r"'*\s*[=+\-@\t\r]")
_NUMBER = re.compile(r"-?\d+(\.\d+)?([eE][-+]?\d+)?")

Lines = Iterator[tuple[int, list[str]]]


@dataclass(frozen=True)
class Row:
    """`cells` are as written, by column key. Indexing trims them, and gives "" for a column that is absent."""

    line: int
    cells: dict[str, str]

    def __getitem__(self, column: str) -> str:
        return self.cells.get(column, "").strip()


@dataclass(frozen=True)
class Table:
    """`columns` maps each key (lower case, with underscores) to its heading as written."""

    path: Path
    columns: dict[str, str]
    rows: list[Row]

    def error(self, row: Row, problem: str) -> OfftopicError:
        return OfftopicError(f"{self.path}, line {row.line}: {problem}")


def read_table(path: Path, *needs: Sequence[str]) -> Table:
    """The header is the first row that has one column from each of `needs`. It also settles the delimiter or sheet."""
    data = _read_bytes(path)
    limit = csv.field_size_limit(MAX_MEGABYTES * 2**20)
    try:
        found = [(reading, *header) for reading in _readings(path, data) if (header := _header(reading(), needs))]
        if not found:
            wanted = ", and ".join(" or ".join(options) for options in needs)
            raise OfftopicError(f"{path} is not a CSV, TSV or XLSX table with a header row that names {wanted}")
        if len(found) > 1 and data.startswith(b"PK"):
            raise OfftopicError(f"{len(found)} sheets of {path} have the needed columns; keep one, or save it as CSV")
        reading, line, headings = max(found, key=lambda candidate: len(candidate[2]))
        return _table(path, headings, (row for row in reading() if row[0] > line))
    finally:
        csv.field_size_limit(limit)


def format_table(columns: Sequence[str], rows: Iterable[Mapping[str, object]]) -> bytes:
    """UTF-8 with the mark that Excel needs. `read_table` returns each text unchanged."""
    out = io.StringIO()
    writer = csv.writer(out)
    writer.writerow(map(_shield, columns))
    writer.writerows([_shield(row.get(column)) for column in columns] for row in rows)
    return out.getvalue().encode("utf-8-sig", "backslashreplace")


def read_text(path: Path) -> str:
    return _decode(_read_bytes(path))


def _read_bytes(path: Path) -> bytes:
    try:
        if path.stat().st_size > MAX_MEGABYTES * 2**20:
            raise OfftopicError(f"{path} is larger than the limit of {MAX_MEGABYTES} MB; split it")
        return path.read_bytes()
    except OSError as error:
        raise OfftopicError(f"cannot read {path}: {error.strerror}") from error


def _decode(data: bytes) -> str:
    return UnicodeDammit(data, user_encodings=["utf-8", "windows-1252"]).unicode_markup or "" if data else ""


def _readings(path: Path, data: bytes) -> list[Callable[[], Lines]]:
    if data.startswith(b"PK\x03\x04"):
        from pipeline.workbooks import read_sheets

        return [partial(enumerate, sheet, 1) for sheet in read_sheets(path, data)]
    text = _decode(data)
    return [partial(_csv_lines, path, text, delimiter) for delimiter in ",;\t|"]


def _csv_lines(path: Path, text: str, delimiter: str) -> Lines:
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, strict=True)
    line = 1
    try:
        for cells in reader:
            yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        raise OfftopicError(
            f'{path}, line {line}: unbalanced quotation marks ({error}); inside a quoted cell, write " as ""'
        ) from error


def _header(lines: Lines, needs: Sequence[Sequence[str]]) -> tuple[int, list[str]] | None:
    try:
        for line, cells in islice(lines, _HEADER_WITHIN):
            keys = set(map(_key, cells))
            if all(keys.intersection(options) for options in needs):
                return line, cells
    except OfftopicError:  # with the wrong delimiter, good quotation marks look unbalanced
        pass
    return None


def _table(path: Path, headings: list[str], lines: Lines) -> Table:
    keys = [_key(heading) for heading in headings]
    table = Table(path, {key: _unshield(h).strip() for key, h in zip(keys, headings, strict=True) if key}, [])
    if twice := next((key for key in keys if key and keys.count(key) > 1), None):
        raise OfftopicError(f"{path} has two columns named {twice}; rename one")
    width = max(index for index, key in enumerate(keys) if key) + 1
    for line, cells in lines:
        row = Row(line, {key: _unshield(cell) for key, cell in zip(keys, cells, strict=False) if key})
        if any(cell.strip() for cell in cells[width:]):
            raise table.error(
                row, "more cells than headings; quote any text that holds the delimiter, or add a heading"
            )
        if any(map(row.__getitem__, table.columns)) and not _repeats_header(cells, keys):
            table.rows.append(row)
    return table


def _repeats_header(cells: list[str], keys: list[str]) -> bool:
    return len(cells) == len(keys) and all(len(c) < 100 and _key(c) == key for c, key in zip(cells, keys, strict=True))


def _key(heading: str) -> str:
    return re.sub(r"[\s\-]+", "_", _unshield(heading).strip(' \t\r\n\xa0\ufeff"').lower())


def _shield(value: object) -> str:
    text = "" if value is None else str(value)
    return f"'{text}" if _FORMULA.match(text) and not _NUMBER.fullmatch(text) else text


def _unshield(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell, 1) else cell
