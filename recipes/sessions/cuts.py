"""How well scripted tests are cut into answers, on synthetic two-voice sessions."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import closing
from pathlib import Path
from random import Random

from asr.audio import RATE, Recording, wav_bytes
from pipeline.inputs import Inputs
from pipeline.responses import Response
from pipeline.screener import Screener
from pipeline.sessions.groups import was_given
from pipeline.sessions.screening import screen_sessions
from pipeline.store import Store
from pipeline.verdicts import Status
from recipes.sessions.common import share
from recipes.sessions.scripted import draw_form, record

_FORMS, _SESSIONS_A_FORM = 4, 5
_TOLERANCE = 2.0


def cuts(paths: Sequence[Path], seed: int) -> Iterator[str]:
    """Speech and transcripts are kept in the folder, so a second run is quick."""
    speech = paths[0] / "speech"
    speech.mkdir(parents=True, exist_ok=True)
    totals, right, tally = Counter[str](), Counter[str](), Counter[str]()
    with Screener() as screener, closing(Store(paths[0])) as store:
        for number in range(_FORMS):
            random = Random(f"{seed} {number}")
            form = draw_form(random)
            tapes = [record(form, random, speech) for _ in range(_SESSIONS_A_FORM)]
            questions = [item.question for item in form]
            whole = [
                Response(f"{number}.{take}", questions[0], Recording(wav_bytes(samples, RATE)))
                for take, (samples, _) in enumerate(tapes)
            ]
            verdicts = screen_sessions(screener, Inputs(whole, questions, []), store)
            for verdict, truth in zip(verdicts, (t for _, truths in tapes for t in truths.values()), strict=True):
                heard = verdict.transcript
                span = heard and (round(heard.start, 2), round(heard.end, 2))
                good = not was_given(verdict) and not truth.span
                if span and truth.span:
                    good = all(abs(a - b) <= _TOLERANCE for a, b in zip(span, truth.span, strict=True))
                totals[truth.event] += 1
                right[truth.event] += good
                tally["right" if good else "wrong"] += verdict.status is Status.UNCLEAR
                if not good:
                    yield f"  {verdict.response.id} ({truth.event}): {span}, not {truth.span}; {verdict.status}"
    yield from (f"{event}: {right[event]} of {count}" for event, count in sorted(totals.items()))
    asked = totals.total() - totals["skipped"]
    yield f"Cut within {_TOLERANCE:g} s at both ends: {share(right.total() - right['skipped'], asked)}"
    yield f"Marked unclear: {tally['right']} right cuts, and {tally['wrong']} wrong ones"
