"""Writes the tables that the docs quote."""

from collections.abc import Iterable, Iterator, Sequence


def table(header: str, rows: Iterable[Sequence[object]]) -> Iterator[str]:
    """`header` is the headings joined by ` | `. Numbers get one decimal, and None an empty cell."""
    yield from ("", f"| {header} |", "|---" * (header.count("|") + 1) + "|")
    for row in rows:
        cells = (f"{cell:.1f}" if isinstance(cell, float) else "" if cell is None else str(cell) for cell in row)
        yield f"| {' | '.join(cells)} |"
    yield ""
