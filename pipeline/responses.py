"""What is screened: one answer to one question."""

import hashlib
from dataclasses import dataclass, field

from asr.audio import Recording
from detector.interface import Prompt

MIN_WORDS = 3
MISMATCH_OF = "mismatch_of"


@dataclass(frozen=True)
class Question:
    """A prompt as a test uses it. `spoken_as` is what the examiner says, where that differs from the wording."""

    id: str
    prompt: Prompt
    min_words: int = MIN_WORDS
    spoken_as: str = ""


@dataclass(frozen=True)
class Response:
    """A given `text` is used instead of the recording. With an `error`, nothing is screened.

    `columns` holds the manifest's other cells, by the headings that they get in the results.
    """

    id: str
    question: Question | None
    recording: Recording | None = None
    text: str | None = None
    file: str = ""
    candidate: str = ""
    session: str = ""
    take: int = 1
    error: str = ""
    columns: dict[str, str] = field(default_factory=dict)

    @property
    def is_mismatch(self) -> bool:
        """Whether this is a copy of an answer that `pipeline.mismatch` gave to another prompt."""
        return bool(self.columns.get(MISMATCH_OF))


def unnamed(prompt: Prompt) -> Question:
    """A question for a prompt that was given no id. The id follows from the wording, so it is the same in every run."""
    name = hashlib.sha256(ascii((prompt.text, prompt.context)).encode()).hexdigest()[:8]
    return Question(f"p{name}", prompt)
