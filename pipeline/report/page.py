"""Puts the page together as one file."""

import base64
import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path
from string import Template

from pipeline.report.clips import gather_sounds
from pipeline.report.content import doubtful_answers, page_content
from pipeline.sessions.review import Survey
from pipeline.verdicts import Verdict

_SCRIPTS = ("base.js", "decisions.js", "player.js", "answer.js", "tables.js", "queue.js")


@dataclass(frozen=True)
class Report:
    page: bytes
    clips: set[str]


def make_report(title: str, verdicts: Sequence[Verdict], survey: Survey, folder: Path, unit: float = 1.0) -> Report:
    """The page for a results folder, into which this writes the clips that it plays. `unit` is the thresholds'."""
    doubtful = doubtful_answers(verdicts, survey, unit)
    sounds = gather_sounds(verdicts, doubtful, folder)
    content = page_content(title, verdicts, survey, doubtful, sounds) | {"unit": unit}
    script, style = "\n".join(map(_asset, _SCRIPTS)), _asset("page.css")
    page = Template(_asset("page.html")).substitute(
        script=script,
        script_hash=_hash(script),
        style=style,
        style_hash=_hash(style),
        # With no "<" in it, no text of the user's can close the element that holds the data.
        data=json.dumps(content, ensure_ascii=False, separators=(",", ":")).replace("<", "\\u003c"),
    )
    return Report(page.encode(errors="backslashreplace"), {sound.clip for sound in sounds.values() if sound.clip})


def _asset(name: str) -> str:
    return (files("pipeline.report") / "assets" / name).read_text(encoding="utf-8")


def _hash(text: str) -> str:
    return base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()
