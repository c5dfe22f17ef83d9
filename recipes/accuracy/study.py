"""Screens every set once, and turns the verdicts into tables."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from detector.interface import Prompt, Score
from detector.text import normalise
from detector.thresholds import is_short
from detector.training.fitting import fit_thresholds
from pipeline.responses import Response, unnamed
from pipeline.screener import Screener
from pipeline.verdicts import Status, Verdict, judge
from recipes.accuracy import cases
from recipes.accuracy.figures import Scored, Suites, aor_gain, headline, labels, recalls
from recipes.corpus import model_written
from recipes.markdown import table
from recipes.peers import embed
from recipes.suites import Item, honest_pairs

_SAMPLE_DRAWS = 3
_LEVEL = re.compile(r"([A-C]?)(\d+(?:\.\d+)?)(\+?)")  # a number, or a CEFR level


class _Results:
    """Takes all the sets in one call, so that a text which they share is encoded once. It also serves as a `Scorer`."""

    def __init__(self, screener: Screener, sets: Iterable[Sequence[Item]]) -> None:
        self._screener, self.revision = screener, screener.detector.scorer.revision
        self._verdicts: dict[tuple[Prompt, str], Verdict] = {}
        self.score([(item.prompt, item.text) for items in sets for item in items])

    def score(self, pairs: Sequence[tuple[Prompt, str]], progress: object = None) -> list[Score]:
        new = [pair for pair in dict.fromkeys(pairs) if pair not in self._verdicts]
        responses = [Response("", unnamed(prompt), text=text) for prompt, text in new]
        self._verdicts.update(zip(new, self._screener.screen_responses(responses, progress=True), strict=True))
        return [self._verdicts[pair].detail or Score(0.0) for pair in pairs]

    def verdicts(self, items: Sequence[Item]) -> list[Verdict]:
        return [self._verdicts[item.prompt, item.text] for item in items]

    def details(self, items: Sequence[Item]) -> list[Score]:
        return self.score([(item.prompt, item.text) for item in items])

    def scores(self, suites: Suites, without: str = "") -> Scored:
        return {n: np.array([s.value - s.terms.get(without, 0) for s in self.details(i)]) for n, i in suites.items()}

    def share(self, items: Sequence[Item], status: Status) -> float:
        return 100 * float(np.mean([verdict.status is status for verdict in self.verdicts(items)]))

    def false_alarms(self, items: Sequence[Item]) -> float:
        return 100 - self.share([item for item in items if item.on_topic], Status.ON_TOPIC)

    def recall(self, items: Sequence[Item]) -> float:
        return self.share([item for item in items if not item.on_topic], Status.OFF_TOPIC)


def study(screener: Screener, suites: Suites) -> Iterator[str]:
    peer, nearest = _peer(suites, screener.device)
    behaviours = {name: cases.behaviours(items) for name, items in suites.items()}
    restyled = {name: cases.restyled(items[::5]) for name, items in suites.items()}
    neighbours = {name: cases.neighbours(items, nearest[name]) for name, items in suites.items()}
    follow_ups = [{name: cases.as_follow_up(items, on) for name, items in suites.items()} for on in (False, True)]
    sampled = {f"{n} {seed}": cases.with_samples(i, seed) for n, i in suites.items() for seed in range(_SAMPLE_DRAWS)}
    before, after = ({name: pair[side] for name, pair in sampled.items() if pair[side]} for side in (0, 1))
    held_out = _held_out()
    groups = [suites, restyled, neighbours, *follow_ups, after, held_out, *behaviours.values()]
    results = _Results(screener, (items for group in groups for items in group.values()))

    yield from _comparison(suites, results, peer)
    yield from table(
        "suite | AOR | recall at 1% | accuracy | recall, default | false alarms, default | neighbours flagged",
        (
            [
                name,
                *headline(items, results.scores(suites)[name]),
                *_at_others(name, suites, results, screener),
                results.recall(neighbours[name]),
            ]
            for name, items in suites.items()
        ),
    )
    statuses = (Status.ON_TOPIC, Status.OFF_TOPIC, Status.PROMPT_ECHO, Status.UNCLEAR)
    yield from table(
        "case | " + " | ".join(statuses),
        (
            [case, *(float(np.mean([results.share(sets[case], s) for sets in behaviours.values()])) for s in statuses)]
            for case in next(iter(behaviours.values()))
        ),
    )
    same = [
        one.status is other.status
        for name, items in suites.items()
        for one, other in zip(results.verdicts(items[::5]), results.verdicts(restyled[name]), strict=True)
    ]
    yield f"Same status with other case, punctuation and fillers: {100 * np.mean(same):.1f}% of {len(same)}"
    named = {"no samples": before, "10 samples": after, "follow-up": follow_ups[0], "with context": follow_ups[1]}
    yield from table("prompts | AOR | recall | false alarms", ([n, *_means(s, results)] for n, s in named.items()))
    yield from table(
        "held-out, model-written | honest answers | false alarms | recall",
        ([kind, int(labels(i).sum()), results.false_alarms(i), results.recall(i)] for kind, i in held_out.items()),
    )
    yield from table("suite | third | levels | answers | false alarms", _fairness(suites, results))


def _peer(suites: Suites, device: str) -> tuple[Scored, dict[str, dict[Prompt, Prompt]]]:
    """The peer's scores, and the prompt that it finds nearest to each."""
    said = {item.text: " ".join(normalise(item.text).words) for items in suites.values() for item in items}
    vectors = embed([*said.values(), *(item.prompt.text for items in suites.values() for item in items)], device)
    scores, nearest = {}, {}
    for name, items in suites.items():
        scores[name] = np.array([vectors[item.prompt.text] @ vectors[said[item.text]] for item in items], np.float64)
        prompts = list(dict.fromkeys(item.prompt for item in items))
        asked = np.array([vectors[prompt.text] for prompt in prompts])
        nearest[name] = {p: prompts[i] for p, i in zip(prompts, np.argsort(asked @ asked.T)[:, -2], strict=True)}
    return scores, nearest


def _comparison(suites: Suites, results: _Results, peer: Scored) -> Iterator[str]:
    full = results.scores(suites)
    terms = [term for term in results.details(next(iter(suites.values())))[0].terms if term != "samples"]
    systems = {"this detector": full, **{f"without {t}": results.scores(suites, t) for t in terms}, "the peer": peer}
    yield from table(
        "system | AOR | recall at 1% | accuracy | AOR against this detector (95% interval)",
        (
            [
                name,
                *np.mean([headline(items, scores[suite]) for suite, items in suites.items()], 0),
                aor_gain(suites, scores, full),
            ]
            for name, scores in systems.items()
        ),
    )


def _at_others(name: str, suites: Suites, results: _Results, screener: Screener) -> tuple[float, float]:
    """Recall and false alarms on one suite, with thresholds set as the shipped ones are, but on the other suites."""
    others = [item for other, items in suites.items() if other != name for item in items]
    thresholds = fit_thresholds(results, honest_pairs(others or suites[name]))
    statuses = np.array(
        [
            judge(
                replace(v, threshold=thresholds.threshold(screener.false_alarm_rate, is_short(v.text))), question
            ).status
            for v in results.verdicts(suites[name])
            if (question := v.response.question)
        ]
    )
    honest = labels(suites[name])
    return 100 * (statuses == Status.OFF_TOPIC)[~honest].mean(), 100 * (statuses != Status.ON_TOPIC)[honest].mean()


def _means(suites: Suites, results: _Results) -> list[float]:
    scores = results.scores(suites)
    rows = [[recalls(i, scores[n]).mean(), results.recall(i), results.false_alarms(i)] for n, i in suites.items()]
    return list(np.mean(rows, 0))


def _held_out() -> Suites:
    """Kinds of prompt and answer that the suites lack. Each answer also serves as a negative for another topic."""
    rows = defaultdict(list)
    for row in model_written(held_out=True):
        if len(row["response"].split()) >= 3:
            rows["short answers" if row.get("style") == "short" else row["kind"]].append(row)
    suites = {}
    for kind, own in rows.items():
        honest = [Item(Prompt(row["prompt"]), row["response"], True) for row in own]
        partners = np.random.default_rng(0).permutation(len(own))
        suites[kind] = honest + [
            replace(honest[a], prompt=honest[b].prompt, on_topic=False)
            for a, b in enumerate(partners)
            if own[a]["topic"] != own[b]["topic"]
        ]
    return suites


def _fairness(suites: Suites, results: _Results) -> Iterator[list[object]]:
    for name, items in suites.items():
        ranks = {i.level: (m[1], float(m[2]), m[3]) for i in items if (m := _LEVEL.fullmatch(i.level.upper()))}
        ranked = sorted((i for i in items if i.on_topic and i.level in ranks), key=lambda i: ranks[i.level])
        if third := len(ranked) // 3:
            # A level that a boundary falls in is split evenly, since rows of one level have no order.
            for label, part in (("weakest", ranked[:third]), ("strongest", ranked[-third:])):
                rates = {v: results.false_alarms([i for i in ranked if i.level == v]) for v in {i.level for i in part}}
                yield [
                    name,
                    label,
                    f"{part[0].level} to {part[-1].level}",
                    third,
                    np.mean([rates[i.level] for i in part]),
                ]
