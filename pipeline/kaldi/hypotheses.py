"""Reads another recogniser's output, as `text` or CTM."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from pipeline.kaldi.files import read_keyed, read_lines
from runtime.errors import OfftopicError

_CTM = re.compile(r"(\S+)\s+(\d+(?:\.\d*)?)\s+(\d+(?:\.\d*)?)\s+(\S+)(?:\s+[\d.eE+-]+)?")
_MARKER = re.compile(r"<[^>]*>|\[[^\]]*\]|!sil", re.IGNORECASE)


@dataclass(frozen=True)
class Segment:
    """Where an utterance lies. A CTM names its recording by `file`, and by `side` where a file has two."""

    recording: str
    start: float = 0.0
    end: float | None = None
    file: str = ""
    side: str = ""


def read_hypotheses(path: Path, segments: Mapping[str, Segment]) -> dict[str, str]:
    """Each utterance's words. One that a CTM leaves out was silent; one that a `text` leaves out is absent here."""
    lines = [line for line in read_lines(path) if not line.key.startswith(";;")]
    if not {line.key for line in lines} & {n for name, s in segments.items() for n in (name, s.recording, s.file)}:
        raise OfftopicError(f"{path} names none of the data directory's utterances or recordings")
    if path.suffix.lower() != ".ctm" and not _CTM.fullmatch(lines[0].value):
        return {name: spoken(line.value) for name, line in read_keyed(path).items()}
    timed: dict[tuple[str, str], list[tuple[float, str]]] = defaultdict(list)
    for line in lines:
        if not (fields := _CTM.fullmatch(line.value)):
            raise line.error("a CTM line is: id channel start duration word [confidence]")
        for side in ("", fields[1]):
            timed[line.key, side].append((float(fields[2]) + float(fields[3]) / 2, fields[4]))
    for words in timed.values():
        words.sort(key=lambda word: word[0])
    texts, channels = {}, {side for _, side in timed if side}
    sides = {
        segment.side for name, segment in segments.items() if (segment.file, "") in timed and (name, "") not in timed
    }
    if sides and channels.isdisjoint(sides):
        raise OfftopicError(
            f"{path} calls its channels {', '.join(sorted(channels))}, but reco2file_and_channel calls them "
            f"{', '.join(sorted(sides))}; make them alike"
        )
    for name, segment in segments.items():
        if not (words := timed.get((name, ""), [])):
            by_file = (segment.file, "") in timed
            words = timed.get((segment.file, segment.side) if by_file else (segment.recording, ""), [])
            last = None if segment.end is None else bisect_left(words, (segment.end,))
            words = words[bisect_left(words, (segment.start,)) : last]
        texts[name] = spoken(" ".join(word for _, word in words))
    return texts


def spoken(text: str) -> str:
    """Without markers such as <unk> and [noise]."""
    return " ".join(word for word in text.split() if not _MARKER.fullmatch(word))
