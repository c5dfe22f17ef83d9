"""Synthetic speech from Piper, for the examples, the tests and the experiments."""

import hashlib
import io
import wave
from functools import cache
from pathlib import Path
from typing import Any

import av

from asr.audio import RATE, Wave, wav_bytes
from asr.decoding import decode_whole
from runtime.errors import from_extra
from runtime.files import write_atomically

VOICES = ("en_US-ljspeech-medium", "en_US-john-medium", "en_GB-cori-high")


def speak(text: str, voice: str = VOICES[0], language: str | None = None) -> Wave:
    """Mono at `RATE`. Piper's noise is switched off, so the same text always sounds the same.

    With an eSpeak `language`, the English voice is given that language's phonemes.
    """
    piper = _load(voice, language)
    from piper import SynthesisConfig

    out = io.BytesIO()
    with wave.open(out, "wb") as file:
        piper.synthesize_wav(text, file, SynthesisConfig(noise_scale=0, noise_w_scale=0, volume=0.7))
    return decode_whole(out.getvalue())


def spoken_file(text: str, voice: str, folder: Path) -> Path:
    """A WAV file of the speech, which is kept in `folder` for the next time."""
    path = folder / f"{hashlib.sha256(ascii((voice, text)).encode()).hexdigest()[:24]}.wav"
    if not path.exists():
        folder.mkdir(parents=True, exist_ok=True)
        write_atomically({path: wav_bytes(speak(text, voice), RATE)})
    return path


def save(samples: Wave, path: Path, codec: str, rate: int = RATE, container: str | None = None) -> Path:
    """Encodes samples at `RATE`, mono or (channels, samples). The container defaults to the extension's."""
    with av.open(io.BytesIO(wav_bytes(samples, RATE)), "r") as source, av.open(str(path), "w", container) as target:
        stream: Any = target.add_stream(codec, rate, layout="mono" if samples.ndim == 1 else "stereo")
        stream.codec_context.bit_rate = 32_000
        for frame in [*source.decode(audio=0), None]:
            target.mux(stream.encode(frame))
    return path


@cache
def _load(voice: str, language: str | None) -> Any:
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    with from_extra("recipes"):
        from piper import PiperVoice
    locale, name, quality = voice.split("-")
    stem = f"{locale[:2]}/{locale}/{name}/{quality}/{voice}.onnx"
    paths = []
    for file in (stem, f"{stem}.json"):
        found = try_to_load_from_cache("rhasspy/piper-voices", file)
        paths.append(found if isinstance(found, str) else hf_hub_download("rhasspy/piper-voices", file))
    piper = PiperVoice.load(paths[0], paths[1])
    piper.config.espeak_voice = language or piper.config.espeak_voice
    return piper
