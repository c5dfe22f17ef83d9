"""How many honest sessions are reviewed, and how many planted faults are found."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from random import Random

from detector.training.pairs import grouped
from pipeline.screener import Screener
from pipeline.sessions.findings import Kind
from pipeline.sessions.review import Survey, survey
from pipeline.verdicts import Verdict
from recipes.sessions.common import honest_responses, share

_DRAWN, _PLANTED = 500, 50


def review(paths: Sequence[Path], seed: int) -> Iterator[str]:
    with Screener() as screener:
        for path in paths:
            yield from _review(path.stem, screener, screener.screen_responses(honest_responses(path)), Random(seed))


def _review(name: str, screener: Screener, verdicts: Sequence[Verdict], random: Random) -> Iterator[str]:
    """Real speakers' sessions are short, so longer ones are drawn from many speakers' answers."""
    yield f"{name}: honest answers flagged {share(sum(v.flagged for v in verdicts), len(verdicts))}"
    real = survey(
        screener, [_by(v, v.response.columns.get("speaker", v.response.candidate)) for v in verdicts], [], "bank"
    )
    yield f"  real speakers reviewed {_reviewed(real)}"
    by_prompt = grouped(verdicts, lambda verdict: verdict.response.question)
    questions = list(filter(None, by_prompt))
    pooled = survey(screener, [_by(v, str(place)) for place, v in enumerate(verdicts)], questions, "fixed")
    yield f"  honest answers with a finding {share(len(pooled.findings), len(verdicts))}, {pooled.untried} untried"

    def draw(size: int) -> list[Verdict]:
        return [_by(random.choice(by_prompt[q]), "drawn") for q in random.sample(questions, size)]

    longest = min(20, len(questions))
    for size in (3, longest):
        drawn = [survey(screener, draw(size), [], "bank").assessments[0] for _ in range(_DRAWN)]
        yield f"  drawn sessions of {size} reviewed {share(sum(each.review for each in drawn), _DRAWN)}"
    caught = named = 0
    for _ in range(_PLANTED):
        first, second, *rest = draw(longest)
        (late,) = screener.screen_responses([replace(first.response, text=second.text)])
        found = survey(screener, [late, replace(second, text=""), *rest], [], "bank")
        caught += found.assessments[0].review
        named += any(f.kind is Kind.MISPLACED and f.others == (1,) for f in found.findings.get(0, []))
    yield f"  one answer of {longest} misfiled: reviewed {share(caught, _PLANTED)}, named {share(named, _PLANTED)}"


def _by(verdict: Verdict, candidate: str) -> Verdict:
    return replace(verdict, response=replace(verdict.response, candidate=candidate))


def _reviewed(found: Survey) -> str:
    return share(sum(each.review for each in found.assessments), len(found.assessments))
