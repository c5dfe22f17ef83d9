"""Thresholds for a user's own prompts, and the file that holds them."""

import json
from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path
from typing import Self

from detector.interface import Prompt
from runtime.errors import OfftopicError

_FORMAT = 1


@dataclass(frozen=True)
class Entry:
    """The threshold for one prompt's short answers, or for its others.

    `answers` is the count behind it, which includes other prompts' if it is `pooled`. `upper_bound` is the false-alarm
    rate that it keeps with 95% confidence, or None for an estimate from unlabelled answers.
    """

    prompt: Prompt
    short: bool
    threshold: float
    answers: int
    pooled: bool
    upper_bound: float | None


@dataclass(frozen=True)
class Calibration:
    """`detector` and `recogniser` are revisions. The latter is None when the answers were given as text."""

    rate: float
    detector: str
    recogniser: str | None
    recogniser_name: str | None
    entries: tuple[Entry, ...]

    @cached_property
    def prompts(self) -> set[Prompt]:
        return {entry.prompt for entry in self.entries}

    @cached_property
    def _thresholds(self) -> dict[tuple[Prompt, bool], float]:
        return {(entry.prompt, entry.short): entry.threshold for entry in self.entries}

    def threshold(self, prompt: Prompt, short: bool) -> float | None:
        """None unless the wording, context and samples are all those that were calibrated."""
        return self._thresholds.get((prompt, short))

    def check(self, detector: str, rate: float) -> None:
        if detector != self.detector:
            raise OfftopicError("the calibration was made with another detector; use that one, or calibrate again")
        if rate != self.rate:
            raise OfftopicError(
                f"the calibration is for a false-alarm rate of {self.rate:g}; calibrate again for {rate:g}"
            )

    def check_recogniser(self, revision: str) -> None:
        if revision != self.recogniser:
            origin = f"another recogniser, {self.recogniser_name}" if self.recogniser else "given transcripts"
            raise OfftopicError(
                f"the calibration was made with {origin}; calibrate again on a run with this recogniser"
            )

    def to_bytes(self) -> bytes:
        return (json.dumps({"format": _FORMAT, **asdict(self)}, indent=2) + "\n").encode()

    @classmethod
    def load(cls, path: Path) -> Self:
        try:
            data = json.loads(path.read_bytes())
            if data.pop("format") > _FORMAT:
                raise OfftopicError(f"{path} was written by a newer release; upgrade offtopic")
            entries = tuple(Entry(**{**entry, "prompt": Prompt(**entry["prompt"])}) for entry in data["entries"])
            return cls(**{**data, "entries": entries})
        except (OSError, ValueError, KeyError, TypeError) as error:
            raise OfftopicError(f"{path} is not a file made by pipeline.calibrate: {error}") from error
