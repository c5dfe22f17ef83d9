"""Reads a Kaldi data directory as a manifest."""

from pathlib import Path

from pipeline.kaldi.files import Line, read_keyed
from pipeline.kaldi.hypotheses import Segment, read_hypotheses, spoken
from pipeline.kaldi.wav_scp import read_entry
from pipeline.tables import Row, Table
from runtime.errors import OfftopicError


def is_data_directory(path: Path) -> bool:
    return (path / "wav.scp").is_file()


def read_data_directory(folder: Path, hypotheses: Path | None) -> Table:
    """A row an utterance. It has a `prompt_id` only where the directory has an `utt2prompt` file."""
    scp, texts, speakers, prompts = (read_keyed(folder / n) for n in ("wav.scp", "text", "utt2spk", "utt2prompt"))
    segments = _segments(folder, scp)
    said = read_hypotheses(hypotheses, {name: s for name, (s, _) in segments.items()}) if hypotheses else None
    rows = []
    for name, (segment, line) in segments.items():
        cells = {"id": name, "candidate": _value(speakers, name), "prompt_id": _value(prompts, name)}
        if said is not None:
            if name not in said:
                raise line.error(f"{hypotheses} has no hypothesis for {name}; for silence, list the id alone")
            cells["transcript"] = said[name]
        else:
            recording = read_entry(scp[segment.recording])
            cells |= {"file": str(recording.source), "channel": str(recording.channel or "")}
            cells |= {"start": f"{segment.start:.3f}", "end": "" if segment.end is None else f"{segment.end:.3f}"}
        if texts:
            cells["reference"] = spoken(_value(texts, name))
        rows.append(Row(line.number, cells))
    if not rows:
        raise OfftopicError(f"found nothing to screen in {folder}")
    return Table(line.path, {key: key for key in rows[0].cells}, rows)


def _segments(folder: Path, scp: dict[str, Line]) -> dict[str, tuple[Segment, Line]]:
    sides = {name: line.value.split()[:2] for name, line in read_keyed(folder / "reco2file_and_channel").items()}
    if not (folder / "segments").exists():
        return {name: (Segment(name, 0.0, None, *sides.get(name, [])), line) for name, line in scp.items()}
    segments = {}
    for name, line in read_keyed(folder / "segments").items():
        try:
            recording, first, last = line.value.split()
            start, end = float(first), float(last)
        except ValueError:
            raise line.error("a line of segments is: utterance recording start end") from None
        if recording not in scp:
            raise line.error(f"the recording {recording} is not in wav.scp")
        segments[name] = Segment(recording, start, None if end == -1 else end, *sides.get(recording, [])), line
    return segments


def _value(lines: dict[str, Line], name: str) -> str:
    return lines[name].value if name in lines else ""
