"""Sorts answers into sessions, and tells a test's form from a bank of prompts."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from statistics import median
from unicodedata import normalize

from pipeline.responses import Question, Response
from pipeline.verdicts import Verdict

NOT_FOUND = "the question was not found in the recording"
_MOST = 0.6
_FEW_SESSIONS = 3

_Owner = tuple[str, str]  # session, candidate


@dataclass(frozen=True)
class Session:
    """`answers` are places in the run's verdicts. `takes` holds them by prompt id, the take that counts last."""

    name: str
    candidate: str
    answers: list[int]
    takes: dict[str, list[int]]


def group_sessions(verdicts: Sequence[Verdict]) -> list[Session]:
    """Answers that name nobody are one session only if they could be: when no prompt is answered twice."""
    groups: dict[_Owner, dict[str, int]] = defaultdict(dict)
    answers = {index: verdict.response for index, verdict in enumerate(verdicts) if not verdict.response.is_mismatch}
    for (index, response), owner in zip(answers.items(), _owners([*answers.values()]), strict=True):
        groups[owner].setdefault(response.id, index)
    sessions = []
    for (name, candidate), by_id in groups.items():
        takes = defaultdict(list)
        for index in sorted(by_id.values(), key=lambda i: verdicts[i].response.take):
            if (question := verdicts[index].response.question) and was_given(verdicts[index]):
                takes[question.id].append(index)
        distinct = all(len({verdicts[i].response.take for i in each}) == len(each) for each in takes.values())
        if name or candidate or (takes and distinct):
            sessions.append(Session(name, candidate, [*by_id.values()], dict(takes)))
    return sessions


def was_given(verdict: Verdict) -> bool:
    return not verdict.reason.startswith(NOT_FOUND)


def is_form(questions: Sequence[Question], sessions: Sequence[Session], listed: bool) -> bool:
    """Whether everyone was meant to answer every question. `listed` is whether a prompts file gave them.

    It is so when the usual session answers most, and some session answers all, which one drawn from a bank never does.
    """
    ids = {question.id for question in questions}
    counts = [len(ids.intersection(session.takes)) for session in sessions]
    if not counts or median(counts) < _MOST * len(questions):
        return False
    return max(counts) == len(questions) or (listed and len(sessions) <= _FEW_SESSIONS)


def _owners(responses: Sequence[Response]) -> Iterator[_Owner]:
    """Each answer's session and candidate. An unnamed part of a file belongs to that file's sole named owner."""
    usual = _usual_spellings(responses)
    owners = [usual[response.session, response.candidate] for response in responses]
    named = defaultdict(set)
    for response, owner in zip(responses, owners, strict=True):
        if any(owner):
            named[response.file].add(owner)
    for response, owner in zip(responses, owners, strict=True):
        part, others = response.recording, named[response.file]
        if not any(owner) and part and (part.start or part.end is not None):
            owner = min(others) if len(others) == 1 else (response.file, "")
        yield owner


def _usual_spellings(responses: Sequence[Response]) -> dict[_Owner, _Owner]:
    """Names that differ in case or spacing are one person's, unless both answer a prompt, as two people's ids would."""
    answered: dict[tuple[str, ...], dict[_Owner, set[str]]] = defaultdict(lambda: defaultdict(set))
    for response in responses:
        owner = response.session, response.candidate
        answered[tuple(map(_folded, owner))][owner].update([response.question.id] if response.question else [])
    usual: dict[_Owner, _Owner] = {}
    for alike in answered.values():
        apart = len(set().union(*alike.values())) < sum(map(len, alike.values()))
        usual |= {owner: owner if apart else next(iter(alike)) for owner in alike}
    return usual


def _folded(name: str) -> str:
    return " ".join(normalize("NFC", name).casefold().split())
