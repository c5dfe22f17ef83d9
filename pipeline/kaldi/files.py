"""Kaldi's text files: a key on each line, and then its value."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from pipeline.tables import read_text
from runtime.errors import OfftopicError


@dataclass(frozen=True)
class Line:
    path: Path
    number: int
    key: str
    value: str

    def error(self, problem: str) -> OfftopicError:
        return OfftopicError(f"{self.path}, line {self.number}: {problem}")


def read_lines(path: Path) -> Iterator[Line]:
    for number, line in enumerate(read_text(path).replace("\r\n", "\n").replace("\r", "\n").split("\n"), 1):
        if fields := line.split(maxsplit=1):
            yield Line(path, number, fields[0], "".join(fields[1:]).strip())


def read_keyed(path: Path) -> dict[str, Line]:
    """Empty if the file does not exist."""
    lines: dict[str, Line] = {}
    for line in read_lines(path) if path.exists() else []:
        if (earlier := lines.setdefault(line.key, line)).value != line.value:
            raise line.error(f"{line.key} is also on line {earlier.number}, with different content")
    return lines
