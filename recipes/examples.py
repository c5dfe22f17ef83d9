"""Writes the synthetic recordings in `examples/`."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from asr.audio import RATE
from pipeline.cli import Parser, run_command
from pipeline.tables import format_table
from recipes.voices import VOICES, save, speak
from runtime.errors import OfftopicError

PROMPTS = {
    "q1": "Describe the town or city where you grew up.",
    "q2": "Do you prefer to study alone or with other people? Why?",
    "q3": "Tell me about a meal that you like to cook.",
}
_HARBOUR = (
    "It is a small place on the coast, with a fishing harbour and only one school. "
    "In summer the streets are full of tourists, but in winter it is very quiet."
)
ANSWERS = {
    "ana_q1.ogg": _HARBOUR,
    "ana_q2.mp3": "By myself, definitely. When my friends are there, we just talk, and I never finish my homework.",
    "ana_q3.m4a": "I fry some onions and garlic, add rice and chicken, and leave it for twenty minutes. It is easy.",
    "ben_q1.webm": (
        "My favourite gadget is my phone. The battery lasts for two days, the camera is excellent, "
        "and I use it to watch videos and to pay my bills."
    ),
    "ben_q2.webm": PROMPTS["q2"],
    "ben_q3.webm": "Thank you.",
    "chen_q2.ogg": (
        "Me gusta estudiar con mis amigos en la biblioteca, porque podemos ayudarnos cuando hay un problema difícil, "
        "y después vamos juntos a comer."
    ),
}
_CODECS = {".ogg": "libopus", ".webm": "libopus", ".mp3": "mp3", ".m4a": "aac"}


def main(arguments: Sequence[str] | None = None) -> int:
    parser = Parser("recipes.examples", __doc__)
    parser.add_argument("out", type=Path, help="a new folder")
    out = parser.parse_args(arguments).out
    if out.exists() and any(out.iterdir()):
        raise OfftopicError(f"{out} is not empty; choose another folder")
    audio = out / "audio"
    audio.mkdir(parents=True, exist_ok=True)
    rows = [{"prompt_id": name, "prompt": text} for name, text in PROMPTS.items()]
    (out / "prompts.csv").write_bytes(format_table(["prompt_id", "prompt"], rows))
    for name, text in ANSWERS.items():
        samples = speak(text, VOICES[2], "es") if name == "chen_q2.ogg" else speak(text, VOICES[name.startswith("ben")])
        save(samples, audio / name, _CODECS[Path(name).suffix])
    hum = 0.02 * np.sin(2 * np.pi * 50 * np.arange(6 * RATE) / RATE)
    save(hum.astype(np.float32), audio / "chen_q1.ogg", "libopus")
    # An upload that broke off halfway.
    broken = save(speak(_HARBOUR), audio / "dara_q1.mp3", "mp3")
    broken.write_bytes(broken.read_bytes()[: broken.stat().st_size // 2])
    return 0


if __name__ == "__main__":
    run_command(main)
