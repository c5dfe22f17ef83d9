"""Reads labelled suites: manifests with `prompt`, `transcript` and `label`. Unlabelled rows are left out.

A `prompts.csv` in the folder is their prompts file, as `pipeline.mismatch` writes it.
"""

from dataclasses import dataclass
from pathlib import Path

from detector.interface import Prompt
from pipeline.evaluation.pairing import is_honest
from pipeline.inputs import read_inputs
from pipeline.mismatch import PROMPTS
from runtime.errors import OfftopicError


@dataclass(frozen=True)
class Item:
    prompt: Prompt
    text: str
    on_topic: bool
    level: str = ""


def read_suites(folder: Path) -> dict[str, list[Item]]:
    prompts = folder / PROMPTS if (folder / PROMPTS).exists() else None
    suites = {path.stem: _read_suite(path, prompts) for path in sorted(folder.glob("*.csv")) if path != prompts}
    if not suites:
        raise OfftopicError(f"{folder} holds no suites")
    return suites


def _read_suite(path: Path, prompts: Path | None) -> list[Item]:
    items = []
    for response in read_inputs(path, prompts).responses:
        if response.error or response.question is None or response.text is None:
            raise OfftopicError(f"{path}: {response.error or f'{response.id} has no transcript'}")
        cells = {heading.lower(): cell.strip() for heading, cell in response.columns.items()}
        if cells.get("label"):
            items.append(
                Item(response.question.prompt, response.text.strip(), is_honest(response), cells.get("level", ""))
            )
    honest, moved = ({item.prompt for item in items if item.on_topic == label} for label in (True, False))
    if len(honest & moved) < 2 or moved - honest:
        raise OfftopicError(
            f"{path} needs two prompts with both labels, and an on_topic answer to every prompt; "
            "pipeline.mismatch makes such a suite"
        )
    return items


def honest_pairs(items: list[Item]) -> list[tuple[Prompt, str]]:
    return [(item.prompt, item.text) for item in items if item.on_topic]
