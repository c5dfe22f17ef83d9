"""Two-voice recordings of scripted tests, synthesised from model-written text, with the true time of each answer."""

import re
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from random import Random

import numpy as np

from asr.audio import RATE, Wave
from asr.decoding import decode_whole
from detector.interface import Prompt
from pipeline.responses import Question
from recipes.corpus import model_written
from recipes.voices import VOICES, spoken_file

_LEAD_INS = (
    "", "", "", "", "Thank you.", "Okay, next question.", "Good. Now,", "Let's move on to something else.", "I see.",
    "Lovely.", "That's interesting.", "Here is another one.",
)  # fmt: skip
_FRAMES = ("Can you tell me, {}", "And {}", "I'd like to know, {}", "So, in general, {}")
_SYNONYMS = {
    "like": "enjoy", "enjoy": "like", "think": "believe", "often": "frequently", "usually": "normally",
    "kind": "sort", "people": "most people", "prefer": "like better", "describe": "tell me about", "home": "house",
    "country": "home country", "should": "must", "children": "kids", "important": "essential", "buy": "get",
    "is": "would you say is", "ever": "at any time", "good": "really good", "why": "for what reason",
}  # fmt: skip
_PREPARE = ("You have one minute to prepare.", "You have a minute to think about it, and you can make some notes.")
_BEGIN = ("All right? Can you start speaking now, please?", "Your time is up. Please begin.", "")
_PARDON = ("Sorry, could you repeat that?", "Pardon?", "Sorry, I did not understand.")
_EVENTS = ("plain", "plain", "reworded", "reworded", "skipped", "examiner repeats", "candidate repeats")


@dataclass(frozen=True)
class Item:
    question: Question
    answers: list[str]


@dataclass(frozen=True)
class Truth:
    """`span` is None for a question that was skipped."""

    event: str
    span: tuple[float, float] | None


def draw_form(random: Random) -> list[Item]:
    """Six short questions around one cue card, of which the examiner reads out only the first sentence."""
    rows = defaultdict(list)
    for row in model_written(held_out=True):
        rows[row["kind"], row["prompt"]].append(row["response"])
    short = random.sample([key for key in rows if key[0] in ("everyday", "discussion", "open")], 6)
    card = random.choice([key for key in rows if key[0] == "cue_card"])
    items = []
    for number, key in enumerate([*short[:3], card, *short[3:]], 1):
        spoken_as = re.split(r"(?<=[.?])\s", key[1])[0] if key is card else ""
        items.append(Item(Question(f"q{number}", Prompt(key[1]), spoken_as=spoken_as), rows[key]))
    return items


def record(form: list[Item], random: Random, cache: Path) -> tuple[Wave, dict[str, Truth]]:
    examiner, candidate = random.sample(VOICES[:2], 2)
    tape = _Tape(random, cache)
    tape.say("Good morning. This is the speaking test.", examiner)
    truths = {}
    for item in form:
        wording, event = item.question.spoken_as or item.question.prompt.text, random.choice(_EVENTS)
        if event == "skipped":
            truths[item.question.id] = Truth(event, None)
            continue
        tape.say(random.choice(_LEAD_INS), examiner)
        tape.say(_reword(wording, random) if event == "reworded" else wording, examiner, pause=(0.1, 0.7))
        if event == "examiner repeats":
            tape.say(random.choice(_PARDON), candidate)
        if event.endswith("repeats"):
            tape.say(wording, examiner if event == "examiner repeats" else candidate)
        if item.question.spoken_as:
            event = "preparation minute"
            tape.say(random.choice(_PREPARE), examiner)
            tape.wait(60)
            tape.say(random.choice(_BEGIN), examiner)
        words = random.choice(item.answers).split()
        spans = [tape.say(" ".join(words[at : at + 14]), candidate) for at in range(0, len(words), 14)]
        truths[item.question.id] = Truth(event, (spans[0][0], spans[-1][1]))
        tape.wait(random.uniform(0, 1.5))
    tape.say("Thank you. That is the end of the test.", examiner)
    samples = np.concatenate(tape.parts)
    noise = np.random.default_rng(random.getrandbits(32)).normal(0, 0.005, len(samples))
    return (samples + noise).astype(np.float32), truths


def _reword(wording: str, random: Random) -> str:
    return random.choice(_FRAMES).format(re.sub(r"\w+", lambda word: _SYNONYMS.get(word[0], word[0]), wording.lower()))


class _Tape:
    def __init__(self, random: Random, cache: Path) -> None:
        self.parts: list[Wave] = []
        self._random, self._cache = random, cache

    @property
    def _seconds(self) -> float:
        return sum(map(len, self.parts)) / RATE

    def wait(self, seconds: float) -> None:
        self.parts.append(np.zeros(round(seconds * RATE), np.float32))

    def say(self, text: str, voice: str, pause: tuple[float, float] = (0.2, 1.5)) -> tuple[float, float]:
        """Hesitations are as long as the gaps between speakers, so a pause alone does not tell who speaks next."""
        self.wait(self._random.uniform(*pause))
        start = self._seconds
        if text:
            self.parts.append(decode_whole(spoken_file(text, voice, self._cache)))
        return start, self._seconds
