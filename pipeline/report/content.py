"""The data that the page shows."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from pipeline.labels import check_of
from pipeline.report.clips import Sound
from pipeline.sessions.findings import Kind, margin
from pipeline.sessions.review import Survey, chance_of
from pipeline.verdicts import Status, Verdict
from pipeline.workspace import fingerprint
from runtime.arrays import Floats

_URGENCY = (Status.OFF_TOPIC, Status.PROMPT_ECHO, Status.NOT_ENGLISH, Status.UNCLEAR, Status.TOO_SHORT)


def doubtful_answers(verdicts: Sequence[Verdict], survey: Survey, unit: float) -> set[int]:
    """Those with a flag or a finding, and those that passed by less than the `unit`."""
    found = {index for index, each in survey.findings.items() if any(f.kind is not Kind.RETAKE for f in each)}
    return found | {i for i, verdict in enumerate(verdicts) if verdict.flagged or (margin(verdict) or 0) < unit}


def page_content(
    title: str, verdicts: Sequence[Verdict], survey: Survey, doubtful: set[int], sounds: Mapping[int, Sound]
) -> dict[str, Any]:
    """Answers, prompts and sessions refer to each other by place. `queue` lists the answers, most doubtful first."""
    questions = {q.id: q for verdict in verdicts if (q := verdict.response.question)}
    prompt_at = {name: place for place, name in enumerate(questions)}
    session_at = {i: place for place, each in enumerate(survey.assessments) for i in each.session.answers}
    outliers = _outliers(verdicts)

    def urgency(index: int) -> tuple[bool, int, float]:
        status = verdicts[index].status
        rank = _URGENCY.index(status) if status in _URGENCY else len(_URGENCY) + (status is Status.ERROR)
        return index not in doubtful, rank if verdicts[index].flagged else len(Status), margin(verdicts[index]) or 0

    return {
        "title": title,
        "queue": sorted(range(len(verdicts)), key=urgency),
        "answers": [
            {
                **_answer(verdict, sounds.get(index)),
                "prompt": prompt_at[question.id] if (question := verdict.response.question) else None,
                "session": session_at.get(index),
                "doubtful": index in doubtful,
                "findings": [(f.kind, f.text, f.others) for f in survey.findings.get(index, [])],
            }
            for index, verdict in enumerate(verdicts)
        ],
        "prompts": [
            {"id": q.id, "text": q.prompt.text, "context": q.prompt.context, "outlier": q.id in outliers}
            for q in questions.values()
        ],
        "sessions": [
            {
                "name": " / ".join(filter(None, (each.session.candidate, each.session.name))) or "(unnamed)",
                "review": each.review,
                "reason": each.reason,
                "given": each.counts.total(),
                "missing": each.missing,
                "seconds": each.speaking_seconds,
            }
            for each in survey.assessments
        ],
    }


def _answer(verdict: Verdict, sound: Sound | None) -> dict[str, Any]:
    response, detail, heard = verdict.response, verdict.detail, verdict.transcript
    content: dict[str, Any] = {
        "id": response.id.encode(errors="backslashreplace").decode(),  # as in results.csv
        "key": fingerprint(verdict, response.question and response.question.prompt.text),
        "check": check_of(verdict.text),
        "status": verdict.status,
        "reason": verdict.reason,
        "text": " ".join(verdict.text.split()),
    }
    if detail and verdict.threshold is not None:
        content |= {"score": round(detail.value, 3), "threshold": round(verdict.threshold, 3)}
        content |= {"weakest": round(detail.weakest, 3)}
        content |= {"promptHeat": _heat(detail.prompt_attention), "heat": _heat(detail.response_attention)}
    if sound and (part := response.recording):
        end = heard.end if heard else part.end
        starts = [word.start for word in (heard.words if heard else []) for _ in word.text.split()]
        content["sound"] = {
            "urls": sound.urls,
            "start": round(part.start - sound.offset, 2),
            "end": end and round(end - sound.offset, 2),
            "words": [round(100 * (start - part.start)) for start in starts],
        }
    return content


def _heat(attention: Floats | None) -> str:
    """A digit a word, from 0 for the word that drew least attention to 9 for the one that drew most."""
    if attention is None or not attention.any():
        return ""
    least = np.min(attention, where=attention > 0, initial=1)  # fillers get none, and would flatten the rest
    levels = np.rint(9 * (attention - least).clip(0) / max(attention.max() - least, 1e-9))
    return bytes(levels.astype(np.uint8) + ord("0")).decode()


def _outliers(verdicts: Sequence[Verdict]) -> set[str]:
    """The prompts that are flagged twice as often as the rest, and more often than chance explains."""
    judged = [(q.id, v.flagged) for v in verdicts if (q := v.response.question) and v.status is not Status.ERROR]
    answers, flags = Counter(name for name, _ in judged), Counter(name for name, flagged in judged if flagged)
    total, outliers = flags.total(), set()
    for name, count in flags.items():
        rest = (total - count + 1) / (len(judged) - answers[name] + 2)
        if count >= 2 * rest * answers[name] and chance_of(count, answers[name], rest) < 0.01 / len(answers):
            outliers.add(name)
    return outliers if len(answers) > 1 else set()
