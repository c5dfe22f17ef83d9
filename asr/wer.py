"""Word error rate. Both sides go through `spoken_form`."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields
from itertools import zip_longest
from typing import Self

import jiwer

from asr.spoken_form import spoken_form

# (said, heard). The first is empty for an insertion, and the second for a deletion.
Alignment = list[tuple[str, str]]


@dataclass(frozen=True)
class Errors:
    """Every word heard against an empty reference is an insertion; an empty transcript deletes every word."""

    answers: int = 0
    words: int = 0
    substitutions: int = 0
    deletions: int = 0
    insertions: int = 0
    empty_references: int = 0
    empty_transcripts: int = 0

    @classmethod
    def of(cls, alignment: Alignment) -> Self:
        words = sum(bool(said) for said, _ in alignment)
        deletions = sum(not heard for _, heard in alignment)
        return cls(
            answers=1,
            words=words,
            substitutions=sum(bool(said and heard and said != heard) for said, heard in alignment),
            deletions=deletions,
            insertions=len(alignment) - words,
            empty_references=int(not words),
            empty_transcripts=int(deletions == len(alignment)),
        )

    @classmethod
    def total(cls, parts: Iterable[Self]) -> Self:
        listed = list(parts)
        return cls(*(sum(getattr(part, field.name) for part in listed) for field in fields(cls)))

    @property
    def errors(self) -> int:
        return self.substitutions + self.deletions + self.insertions

    @property
    def rate(self) -> float | None:
        """None when the references have no words."""
        return self.errors / self.words if self.words else None


def count_errors(reference: str, transcript: str) -> Errors:
    return Errors.of(align(reference, transcript))


def align(reference: str, transcript: str) -> Alignment:
    return align_words(spoken_form(reference), spoken_form(transcript))


def align_words(said: Sequence[str], heard: Sequence[str]) -> Alignment:
    """For words that are already in spoken form."""
    (chunks,) = jiwer.process_words([" ".join(said)], [" ".join(heard)]).alignments
    return [
        pair
        for c in chunks
        for pair in zip_longest(
            said[c.ref_start_idx : c.ref_end_idx], heard[c.hyp_start_idx : c.hyp_end_idx], fillvalue=""
        )
    ]
