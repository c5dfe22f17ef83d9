"""The time that the search for repeats, the sessions and the review page take."""

import os
import shutil
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

from detector.text import normalise
from pipeline.inputs import read_inputs
from pipeline.report.page import make_report
from pipeline.screener import Screener
from pipeline.sessions.groups import group_sessions
from pipeline.sessions.repeats import find_repeats
from pipeline.sessions.review import Assessment, Survey, survey
from recipes.sessions.common import honest_responses
from runtime.errors import from_extra

QUIET_BROWSER = (
    "--disable-background-networking --disable-component-update --disable-sync --no-first-run --disable-quic".split()
)


def repeats(paths: Sequence[Path], seed: int) -> Iterator[str]:
    """The transcripts are walks through the tables' word pairs. In each of 500 copies, a fifth of the words differ."""
    random, following = Random(seed), defaultdict(list)
    for words in (normalise(response.text or "").words for path in paths for response in honest_responses(path)):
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
    with from_extra("recipes"):
        from playwright.sync_api import sync_playwright

    with Screener() as screener:
        sample = screener.screen_responses(Random(seed).choices(honest_responses(paths[0]), k=100))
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


def _cpu() -> float:
    return sum(os.times()[:4])
