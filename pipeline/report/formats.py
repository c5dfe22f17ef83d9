"""Tells from its bytes whether browsers can play a file. No decoder sees it, so a bad file can do no harm here."""

import mmap
import re
from pathlib import Path

_PCM = rb"(?:\x01\x00|\xfe\xff)[\x01\x02]\x00.{10}[\x08\x10\x18]\x00"
_HEADERS = {
    ".wav": rb"RIFF....WAVE.{0,1024}?fmt ....(?=\x01\x00|.{24}\x01\x00)" + _PCM,
    ".ogg": rb"OggS.{24}(?:OpusHead|\x01vorbis)",
    ".webm": rb"\x1a\x45\xdf\xa3.{0,60}webm(?!.*V_(?:VP|AV1|MPEG)).*A_(?:OPUS|VORBIS)",
    ".flac": rb"fLaC",
    ".mp3": rb"\xff[\xe2\xe3\xf2\xf3\xfa\xfb]",
}
_AAC = re.compile(rb"stsd\x00{7}\x01....mp4a", re.DOTALL)
_VIDEO = re.compile(rb"hdlr\x00{8}vide")


def playable_as(path: Path) -> str | None:
    """The usual extension of a sound-only format that browsers play, or else None."""
    try:
        with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
            if content[4:8] == b"ftyp":
                return ".m4a" if _AAC.search(content) and not _VIDEO.search(content) else None
            tag = 10 + sum(b << 7 * i for i, b in enumerate(content[9:5:-1])) if content[:3] == b"ID3" else 0
            head = content[tag : tag + 8192]
    except (OSError, ValueError):
        return None
    return next((suffix for suffix, header in _HEADERS.items() if re.match(header, head, re.DOTALL)), None)
