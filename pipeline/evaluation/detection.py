"""How well labelled answers were told apart: by their scores, and by the statuses that they really got."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from detector import metrics
from detector.metrics import Labels, Scores, ratio
from pipeline.evaluation.intervals import Estimate, at_least_binomial, bootstrap
from pipeline.verdicts import Status


@dataclass(frozen=True)
class Case:
    """A labelled answer, and what became of it."""

    prompt: str
    on_topic: bool
    status: Status
    score: float | None


@dataclass(frozen=True)
class Counts:
    """Any status but `on_topic` on an honest answer is a false alarm. Only `off_topic` catches an off-topic one."""

    on_topic: int
    off_topic: int
    false_alarms: int
    caught: int

    @classmethod
    def of(cls, cases: Sequence[Case]) -> Self:
        honest = [case.status for case in cases if case.on_topic]
        off = [case.status for case in cases if not case.on_topic]
        return cls(len(honest), len(off), len(honest) - honest.count(Status.ON_TOPIC), off.count(Status.OFF_TOPIC))


@dataclass(frozen=True)
class Detection:
    """`scored` answers are behind AOR, PRR3 and AUC. `recalls` are the terms of AOR, by prompt."""

    counts: Counts
    scored: int
    figures: dict[str, Estimate]
    statuses: dict[str, dict[Status, int]]
    by_prompt: dict[str, Counts]
    recalls: dict[str, float]

    @property
    def answers(self) -> int:
        return self.counts.on_topic + self.counts.off_topic


@dataclass(frozen=True)
class Spread:
    prompts: int
    mean: float
    sd: float
    min: float
    median: float
    max: float


def measure_detection(cases: Sequence[Case], prevalence: float) -> Detection:
    """A figure that these answers cannot give, such as recall with no off-topic answer, is left out."""
    groups: dict[str, list[Case]] = {}
    for case in cases:
        groups.setdefault(case.prompt, []).append(case)
    by_prompt = {name: Counts.of(groups[name]) for name in sorted(groups)}
    places = {name: place for place, name in enumerate(by_prompt)}
    tallies = np.array([(c.on_topic, c.off_topic, c.false_alarms, c.caught) for c in by_prompt.values()])
    owners = np.array([places[case.prompt] for case in cases if case.score is not None], np.int64)
    on_topic, scores = scored(cases)
    recalls = metrics.prompt_recalls(owners, on_topic, scores)
    ranked = list(recalls)
    # Both are means over prompts, so a resample's is a weighted mean of each prompt's own.
    terms = {
        name: np.array([mean(np.array([recall])) for recall in recalls.values()])
        for name, mean in (("aor", metrics.aor), ("prr3", metrics.prr3))
    }

    def measure(draws: Scores) -> dict[str, Scores]:
        return {
            **{name: ratio(draws[:, ranked] @ each, draws[:, ranked].sum(1)) for name, each in terms.items()},
            "auc": metrics.auc(on_topic, scores, draws[:, owners]),
            **_from_statuses(draws @ tallies, prevalence),
        }

    counts, figures = Counts.of(cases), bootstrap(measure, len(places), len(cases))
    shares = {"false_alarms": (counts.false_alarms, counts.on_topic), "recall": (counts.caught, counts.off_topic)}
    figures |= {name: at_least_binomial(figures[name], *share) for name, share in shares.items() if name in figures}
    statuses = {
        label: dict(Counter(case.status for case in cases if case.on_topic == kind).most_common())
        for label, kind in (("on_topic", True), ("off_topic", False))
    }
    named = {name: recalls[place] for name, place in places.items() if place in recalls}
    return Detection(counts, len(scores), figures, statuses, by_prompt, named)


def scored(cases: Sequence[Case]) -> tuple[Labels, Scores]:
    kept = [case for case in cases if case.score is not None]
    return np.array([case.on_topic for case in kept], bool), np.array([case.score for case in kept], np.float64)


def spreads(detection: Detection) -> dict[str, Spread]:
    """How much the prompts differ."""
    counts = detection.by_prompt.values()
    shares = {
        "aor": [*detection.recalls.values()],
        "recall": [c.caught / c.off_topic for c in counts if c.off_topic],
        "false_alarms": [c.false_alarms / c.on_topic for c in counts if c.on_topic],
        "accuracy": [(c.caught + c.on_topic - c.false_alarms) / (c.on_topic + c.off_topic) for c in counts],
    }
    return {
        name: Spread(len(v), float(np.mean(v)), float(np.std(v, ddof=1)), min(v), float(np.median(v)), max(v))
        for name, v in shares.items()
        if len(v) > 1
    }


def _from_statuses(tallies: Scores, prevalence: float) -> dict[str, Scores]:
    honest, off, alarms, caught = tallies.T
    recall, false_alarms = ratio(caught, off), ratio(alarms, honest)
    mixed = {
        "accuracy": ratio(caught + honest - alarms, honest + off),
        "balanced_accuracy": (recall + 1 - false_alarms) / 2,
        "precision": ratio(caught, caught + alarms),
        "f1": metrics.f_score(caught, off - caught, alarms, 1),
        "f0.5": metrics.f_score(caught, off - caught, alarms, 0.5),
        "precision_at_prevalence": metrics.precision_at(prevalence, recall, false_alarms),
    }
    both_kinds = honest * off > 0
    return {"recall": recall, "false_alarms": false_alarms} | {
        name: np.where(both_kinds, values, np.nan) for name, values in mixed.items()
    }
