"""Lays out a table for the terminal."""

from collections.abc import Iterator, Sequence

_WIDEST = 40


def columns(rows: Sequence[Sequence[object]]) -> Iterator[str]:
    """Lines for `say`. A cell that is None shows as a dash."""
    cells = [[shortened("-" if cell is None else str(cell)) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    for row in cells:
        yield "  " + "  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)).rstrip()


def shortened(text: str) -> str:
    """Keeps both ends, since names often differ only at one."""
    half = (_WIDEST - 3) // 2
    return text if len(text) <= _WIDEST else f"{text[:half]}...{text[-half:]}"


def percent(share: float | None) -> str | None:
    return None if share is None else f"{100 * share:.1f}"
