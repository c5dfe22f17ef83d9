"""Reads an XLSX workbook's cells as the text that Excel shows."""

import datetime
import io
import re
from contextlib import closing
from pathlib import Path
from typing import Any

from openpyxl import load_workbook

from runtime.errors import OfftopicError


def read_sheets(path: Path, data: bytes) -> list[list[list[str]]]:
    """The rows of each visible sheet."""
    try:
        with closing(load_workbook(io.BytesIO(data), read_only=True, data_only=True)) as book:
            sheets = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
            for sheet in sheets:
                sheet.reset_dimensions()  # some programs record a size that would hide rows
            return [[[_shown(cell) for cell in row] for row in sheet.iter_rows()] for sheet in sheets]
    except Exception as error:  # openpyxl passes on whatever its zip and XML readers raise
        raise OfftopicError(f"{path} cannot be read as an XLSX workbook ({error}); save it as CSV") from error


def _shown(cell: Any) -> str:
    value = cell.value
    if isinstance(value, datetime.time) and "s" not in cell.number_format.lower():
        return f"{value.hour}:{value.minute:02}"  # Excel takes a typed 1:30 for half past one
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    if isinstance(value, int | float) and (digits := re.fullmatch(r"(0+)(?:\.(0+))?", cell.number_format)):
        places = len(digits[2] or "")
        if round(value, places) == value:
            return f"{value:0{len(digits[0])}.{places}f}"  # the ids 007 and 1.10 are stored as 7 and 1.1
    return "" if value is None else str(value)
