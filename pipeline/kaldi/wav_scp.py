"""Understands the entries of `wav.scp` that only convert one file. No command is ever run."""

import os
import re
import shlex
from pathlib import Path

from asr.audio import Recording
from pipeline.kaldi.files import Line

_PATH = r"(?P<path>[^\0-][^\0]*)"
# Each pattern matches a whole command, its words joined by NULs. An option that is not listed might change the audio.
_SOX_FORMAT = r"(?:\0(?:-t\0(?!raw)\w+|-[rbe]\0[\w.-]+|-c\0\d+|-[DGRq]|-V\d?|--no-dither))*"
_FFMPEG_QUIET = r"(?:\0(?:-y|-nostdin|-hide_banner|-nostats|-vn|-(?:v|loglevel)\0\w+))*"
_CONVERTERS = {
    "sph2pipe": rf"(?:\0(?:-p|-f\0(?:wav|rif)|-c\0(?P<channel>[12])))*\0{_PATH}",
    "flac": rf"(?:\0(?:-[cds]+|--(?:stdout|decode|silent|totally-silent)))+\0{_PATH}",
    "sox": rf"(?:\0(?:-t\0(?!raw)\w+|-[DGRq]|-V\d?))*\0{_PATH}{_SOX_FORMAT}\0-"
    r"(?:\0(?:remix\0(?P<channel>[1-9]\d?)|remix\0-|rate(?:\0-[qlmhv])?\0[\d.]+k?|channels\x001|dither))*",
    "ffmpeg": rf"{_FFMPEG_QUIET}\0-i\0{_PATH}(?:{_FFMPEG_QUIET}\0(?:-(?:ar|ac|ab)\0\d+k?|-f\0wav"
    r"|-(?:acodec|c:a)\0pcm_\w+|-map_channel\x000\.0\.(?P<from_zero>\d)|-(?:af|filter:a)\0pan=(?:mono|1c)\|c0=c(?P<panned>\d)))*"
    rf"{_FFMPEG_QUIET}\0(?:-|pipe:1?)",
    "cat": rf"\0{_PATH}",
}


def read_entry(line: Line) -> Recording:
    """The file and the channel that the line would have produced."""
    if not line.value:
        raise line.error("no file after the recording's id")
    if not line.value.endswith("|"):
        if re.search(r"\.ark:\d+$", line.value):
            raise line.error("audio inside an archive cannot be read; write it out as WAV files")
        return Recording(_locate(line.value, line.path.parent))
    command = re.sub(r"\s2>\s*/dev/null", "", line.value[:-1])
    try:
        lexer = shlex.shlex(command, posix=True, punctuation_chars=True)
        lexer.whitespace_split, lexer.commenters = True, ""
        program, *words = lexer
    except ValueError:
        program, words = "", []
    pattern = _CONVERTERS.get(Path(program).name)
    found = pattern and not re.search(r"[`$]", command) and re.fullmatch(pattern, "".join(f"\0{w}" for w in words))
    if not found or "://" in found["path"]:
        raise line.error(
            "this pipeline does more than convert one file, and commands are never run; write its output to a file"
        )
    groups = found.groupdict()
    index = groups.get("from_zero") or groups.get("panned")
    channel = int(index) + 1 if index else int(groups.get("channel") or 0) or None
    return Recording(_locate(found["path"], line.path.parent), channel=channel)


def _locate(name: str, folder: Path) -> Path:
    """Kaldi's paths are relative to where it is run, which is usually two levels above the data directory."""
    options = [Path(name), *(base / name for base in (folder, *folder.absolute().parents[:2]))]
    return next(filter(os.path.isfile, options), options[0])
