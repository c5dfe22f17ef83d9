"""Measures the figures in docs/sessions.md and docs/review.md.

examples:
  python -m recipes.sessions cuts work/             answers cut within 2 s, on synthetic two-voice sessions
  python -m recipes.sessions review dev/*.csv       honest sessions reviewed, and planted faults found
  python -m recipes.sessions repeats dev/*.csv      the search for repeats, among up to 100,000 transcripts
  python -m recipes.sessions overhead manifest.csv  what the sessions and the report add to a run
  python -m recipes.sessions page dev/telephone.csv the page with 20,000 answers; needs playwright and chromium

The tables are manifests of transcripts with `label` and `speaker` columns.
"""

import os
import shutil
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

from asr.audio import RATE, Recording, wav_bytes
from detector.text import normalise
from pipeline.cli import Parser, run_command, say
from pipeline.inputs import Inputs, read_inputs
from pipeline.report.page import make_report
from pipeline.responses import Response
from pipeline.screener import Screener
from pipeline.sessions.findings import Kind
from pipeline.sessions.groups import group_sessions, was_given
from pipeline.sessions.repeats import find_repeats
from pipeline.sessions.review import Assessment, Survey, survey
from pipeline.sessions.screening import screen_sessions
from pipeline.store import Store
from pipeline.verdicts import Status, Verdict
from recipes.scripted import draw_form, record

QUIET_BROWSER = (
    "--disable-background-networking --disable-component-update --disable-sync --no-first-run --disable-quic".split()
)
_FORMS, _SESSIONS_A_FORM = 4, 5
_TOLERANCE = 2.0
_DRAWN, _PLANTED = 500, 50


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
    yield f"Cut within {_TOLERANCE:g} s at both ends: {_share(right.total() - right['skipped'], asked)}"
    yield f"Marked unclear: {tally['right']} right cuts, and {tally['wrong']} wrong ones"


def review(paths: Sequence[Path], seed: int) -> Iterator[str]:
    with Screener() as screener:
        for path in paths:
            yield from _review(path.stem, screener, screener.screen_responses(_honest(path)), Random(seed))


def _review(name: str, screener: Screener, verdicts: Sequence[Verdict], random: Random) -> Iterator[str]:
    """Real speakers' sessions are short, so longer ones are drawn from many speakers' answers."""
    yield f"{name}: honest answers flagged {_share(sum(v.flagged for v in verdicts), len(verdicts))}"
    real = survey(screener, [_by(v, v.response.columns["speaker"]) for v in verdicts], [], "bank")
    yield f"  real speakers reviewed {_reviewed(real)}"
    by_prompt = defaultdict(list)
    for verdict in verdicts:
        by_prompt[verdict.response.question].append(verdict)
    questions = list(filter(None, by_prompt))
    pooled = survey(screener, [_by(v, str(place)) for place, v in enumerate(verdicts)], questions, "fixed")
    yield f"  honest answers with a finding {_share(len(pooled.findings), len(verdicts))}, {pooled.untried} untried"

    def draw(size: int) -> list[Verdict]:
        return [_by(random.choice(by_prompt[q]), "drawn") for q in random.sample(questions, size)]

    longest = min(20, len(questions))
    for size in (3, longest):
        drawn = [survey(screener, draw(size), [], "bank").assessments[0] for _ in range(_DRAWN)]
        yield f"  drawn sessions of {size} reviewed {_share(sum(each.review for each in drawn), _DRAWN)}"
    caught = named = 0
    for _ in range(_PLANTED):
        first, second, *rest = draw(longest)
        (late,) = screener.screen_responses([replace(first.response, text=second.text)])
        found = survey(screener, [late, replace(second, text=""), *rest], [], "bank")
        caught += found.assessments[0].review
        named += any(f.kind is Kind.MISPLACED and f.others == (1,) for f in found.findings.get(0, []))
    yield f"  one answer of {longest} misfiled: reviewed {_share(caught, _PLANTED)}, named {_share(named, _PLANTED)}"


def repeats(paths: Sequence[Path], seed: int) -> Iterator[str]:
    """The transcripts are walks through the tables' word pairs. In each of 500 copies, a fifth of the words differ."""
    random, following = Random(seed), defaultdict(list)
    for words in (normalise(response.text or "").words for path in paths for response in _honest(path)):
        for word, successor in zip(("", *words), (*words, ""), strict=True):
            following[word].append(successor)
    vocabulary = list(following)

    def walk() -> list[str]:
        word = ""
        return [
            (word := random.choice(following[word]) or random.choice(following[""]))
            for _ in range(random.randint(30, 150))
        ]

    for count in (25_000, 50_000, 100_000):
        texts = [walk() for _ in range(count - 500)]
        texts += [[w if random.random() > 0.2 else random.choice(vocabulary) for w in text] for text in texts[:500]]
        start = time.process_time()
        groups = set(map(tuple, find_repeats(texts)))
        seconds = time.process_time() - start
        planted = {(place, count - 500 + place) for place in range(500)}
        yield f"{count:,}: {seconds:.1f} s of CPU, {len(groups & planted)} of 500 found, {len(groups - planted)} false"


def overhead(paths: Sequence[Path], seed: int) -> Iterator[str]:
    """In CPU time, with that of the decoders. Imports count towards neither part."""
    start, inputs = _cpu(), read_inputs(paths[0], paths[1] if len(paths) > 1 else None)
    with Screener(device="cpu") as screener, TemporaryDirectory() as folder:
        verdicts = screener.screen_responses(inputs.responses)
        screener.close()
        screened = _cpu()
        found = survey(screener, verdicts, inputs.questions)
        surveyed = _cpu()
        report = make_report("", verdicts, found, Path(folder))
        base, sessions, page = screened - start, surveyed - screened, _cpu() - surveyed
    yield f"{len(verdicts):,} answers, {len(report.clips)} clips, a page of {len(report.page) / 1e6:.2f} MB"
    yield f"screening {base:.1f} s, sessions {sessions:.2f} s, report {page:.2f} s: {(sessions + page) / base:.1%} more"


def page(paths: Sequence[Path], seed: int) -> Iterator[str]:
    """100 real answers, 200 times over. Times are the CPU time of the page's own thread."""
    from playwright.sync_api import sync_playwright

    with Screener() as screener:
        sample = screener.screen_responses(Random(seed).sample(_honest(paths[0]), 100))
    verdicts = [
        replace(v, response=replace(v.response, id=str(n), candidate=str(n // 20))) for n, v in enumerate(sample * 200)
    ]
    sessions = [Assessment(session, None, Counter(), None, False, "") for session in group_sessions(verdicts)]
    with TemporaryDirectory() as folder, sync_playwright() as playwright:
        start, path = _cpu(), Path(folder) / "report.html"
        path.write_bytes(make_report("", verdicts, Survey(sessions, {}, 0), path.parent).page)
        yield f"written in {_cpu() - start:.1f} s, {path.stat().st_size / 1e6:.0f} MB"
        tab = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET_BROWSER).new_page()
        meter, spent = tab.context.new_cdp_session(tab), 0.0
        meter.send("Performance.enable", {"timeDomain": "threadTicks"})
        steps: dict[str, Callable[[], object]] = {
            "open": lambda: tab.goto(path.as_uri()),
            "decide": lambda: tab.keyboard.press("c"),
            "search": lambda: tab.fill("#search", "school"),
            "candidates": lambda: tab.click("[data-view=candidates]"),
            "prompts": lambda: tab.click("[data-view=prompts]"),
        }
        for name, step in steps.items():
            step()
            tab.wait_for_timeout(500)
            metrics = {each["name"]: each["value"] for each in meter.send("Performance.getMetrics")["metrics"]}
            yield f"{name}: {metrics['TaskDuration'] - spent:.2f} s"
            spent = metrics["TaskDuration"]


def _honest(path: Path) -> list[Response]:
    return [response for response in read_inputs(path).responses if response.columns["label"] == Status.ON_TOPIC]


def _by(verdict: Verdict, candidate: str) -> Verdict:
    return replace(verdict, response=replace(verdict.response, candidate=candidate))


def _reviewed(found: Survey) -> str:
    return _share(sum(each.review for each in found.assessments), len(found.assessments))


def _share(count: int, total: int) -> str:
    return f"{count} of {total} ({count / max(total, 1):.1%})"


def _cpu() -> float:
    return sum(os.times()[:4])


def main(arguments: Sequence[str] | None = None) -> int:
    measures = {measure.__name__: measure for measure in (cuts, review, repeats, overhead, page)}
    parser = Parser("recipes.sessions", __doc__)
    parser.add_argument("measure", choices=measures)
    parser.add_argument("paths", type=Path, nargs="+")
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args(arguments)
    for line in measures[args.measure](args.paths, args.seed):
        say(line)
    return 0


if __name__ == "__main__":
    run_command(main)
