"""Reads labelled suites: manifests with `prompt`, `transcript` and `label`. Unlabelled rows are left out."""

from dataclasses import dataclass
from pathlib import Path

from detector.interface import Prompt
from pipeline.labels import read_label
from pipeline.tables import read_table
from runtime.errors import OfftopicError


@dataclass(frozen=True)
class Item:
    prompt: Prompt
    text: str
    on_topic: bool
    level: str = ""


def read_suites(folder: Path) -> dict[str, list[Item]]:
    suites = {}
    for path in sorted(folder.glob("*.csv")):
        table = read_table(path, ["prompt"], ["transcript"], ["label"])
        suites[path.stem] = [
            Item(Prompt(row["prompt"]), row["transcript"], label, row["level"])
            for row in table.rows
            if (label := read_label(table, row)) is not None
        ]
    if not suites:
        raise OfftopicError(f"{folder} holds no suites")
    return suites


def honest_pairs(items: list[Item]) -> list[tuple[Prompt, str]]:
    return [(item.prompt, item.text) for item in items if item.on_topic]
