"""An evaluation as lines for the terminal, and as JSON."""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict
from typing import Any

from asr.wer import Errors
from pipeline.cli import counted
from pipeline.evaluation.detection import Detection, spreads
from pipeline.evaluation.intervals import FEW_PROMPTS, TOO_NARROW
from pipeline.evaluation.layout import columns, percent
from pipeline.evaluation.measurement import Evaluation, Group

_WORST, _GROUPS_SHOWN = 5, 40
NAMES = {
    "aor": "AOR",
    "prr3": "PRR3",
    "auc": "AUC",
    "recall": "recall",
    "false_alarms": "false alarms",
    "accuracy": "accuracy",
    "balanced_accuracy": "balanced accuracy",
    "precision": "precision",
    "f1": "F1",
    "f0.5": "F0.5",
}


def lines(evaluation: Evaluation) -> Iterator[str]:
    overall = evaluation.overall
    answers = counted(overall.answers, "answer")
    yield f"{answers}, {overall.flagged:,} flagged. Figures are percentages, with 95% intervals."
    if evaluation.reviewed:
        yield f"{evaluation.reviewed:,} of {overall.answers:,} answers have a reviewer's label."
    if 0 < evaluation.reviewed < overall.answers:
        yield (
            "Reviewed answers are not a fair sample: people mostly review what was flagged, which overstates both "
            "false alarms and recall. Label a random sample to measure those."
        )
    if overall.errors:
        yield from _recognition(overall.errors, evaluation.wer_by)
    if overall.detection:
        yield from _detection(overall.detection, evaluation)
    for column, groups in evaluation.groups.items():
        yield from _groups(column, groups)


def as_json(evaluation: Evaluation) -> bytes:
    content = {
        "format": 1,
        **_group(evaluation.overall),
        "reviewed": evaluation.reviewed,
        "prevalence": evaluation.prevalence,
        "thresholds": evaluation.thresholds,
        "wer_by": {key: {n: _errors(e) for n, e in parts.items()} for key, parts in evaluation.wer_by.items()},
        "by": {key: {n: _group(g) for n, g in groups.items()} for key, groups in evaluation.groups.items()},
    }
    return (json.dumps(content, indent=2, allow_nan=False) + "\n").encode()


def _recognition(errors: Errors, wer_by: Mapping[str, Mapping[str, Errors]]) -> Iterator[str]:
    yield ""
    yield f"Recognition: {errors.empty_references:,} empty references, {errors.empty_transcripts:,} empty transcripts"
    rows: list[Sequence[object]] = [("", "WER", "answers", "words", "substitutions", "deletions", "insertions")]
    listed = [("all", errors)]
    for key, parts in wer_by.items():
        worst = sorted(parts.items(), key=lambda part: -part[1].errors / max(part[1].words, 1))
        listed += [(f"{key} {name}", part) for name, part in worst[:_WORST]]
    rows += [(n, percent(e.rate), e.answers, e.words, e.substitutions, e.deletions, e.insertions) for n, e in listed]
    yield from columns(rows)
    if any(len(parts) > _WORST for parts in wer_by.values()):
        yield f"  These are the worst {_WORST} of each. The JSON has all."


def _detection(detection: Detection, evaluation: Evaluation) -> Iterator[str]:
    counts, figures, prompts = detection.counts, detection.figures, len(detection.by_prompt)
    yield ""
    yield (
        f"Detection: {counts.on_topic:,} on-topic and {counts.off_topic:,} off-topic answers "
        f"to {counted(prompts, 'prompt')}"
    )
    if unlabelled := evaluation.overall.answers - detection.answers:
        yield f"  {unlabelled:,} more have no label, and are left out."
    yield (
        f"By score, over the {detection.scored:,} answers that have one ({detection.scored / detection.answers:.1%}). "
        f"AOR and PRR3 cover the {counted(len(detection.recalls), 'prompt')} with both kinds."
    )
    names = [
        *NAMES.items(),
        ("precision_at_prevalence", f"precision if {100 * evaluation.prevalence:g}% are off-topic"),
    ]
    table = list(columns([(name, figures.get(key)) for key, name in names]))
    yield from table[:3]
    yield f"By status, over all {detection.answers:,}{_thresholds(evaluation.thresholds)}:"
    yield from table[3:]
    for label, statuses in detection.statuses.items():
        if statuses:
            yield f"  Labelled {label}: " + ", ".join(f"{count:,} {status}" for status, count in statuses.items())
    if spread := spreads(detection):
        yield "Spread over prompts:"
        rows = [(NAMES[k], s.prompts, *map(percent, (s.mean, s.sd, s.min, s.median, s.max))) for k, s in spread.items()]
        yield from columns([("", "prompts", "mean", "SD", "min", "median", "max"), *rows])
    if prompts < FEW_PROMPTS:
        yield TOO_NARROW
    if "seen" not in evaluation.groups:
        yield "To report seen and unseen prompts apart, give --seen or a seen column."


def _thresholds(values: Sequence[float]) -> str:
    if len(values) > 2:
        return f", at the run's {len(values)} thresholds, from {values[0]:.2f} to {values[-1]:.2f}"
    return ", at the run's threshold of " + " or ".join(f"{value:.2f}" for value in values) if values else ""


def _groups(column: str, groups: Mapping[str, Group]) -> Iterator[str]:
    shown = set(sorted(groups, key=lambda name: -groups[name].answers)[:_GROUPS_SHOWN])
    rows = [{"": name, **_cells(group)} for name, group in groups.items() if name in shown]
    headings = dict.fromkeys(heading for row in sorted(rows, key=len, reverse=True) for heading in row)
    yield ""
    yield f"By {column}:"
    yield from columns([[*headings], *([row.get(heading) for heading in headings] for row in rows)])
    if len(groups) > len(shown):
        yield f"  These are the largest {len(shown)} of {len(groups):,} groups. The JSON has all."


def _cells(group: Group) -> dict[str, object]:
    cells: dict[str, object] = {"answers": group.answers}
    if detection := group.detection:
        figures = detection.figures
        cells |= {"on-topic": detection.counts.on_topic, "off-topic": detection.counts.off_topic}
        cells |= {NAMES[key]: figures.get(key) for key in ("false_alarms", "recall", "aor")}
        cells |= {NAMES[key]: percent(figures[key].value) if key in figures else None for key in ("prr3", "auc")}
    else:
        cells["flagged"] = percent(group.flagged / group.answers)
    if group.errors:
        cells |= {"words": group.errors.words, "WER": percent(group.errors.rate)}
    return cells


def _group(group: Group) -> dict[str, Any]:
    return {
        "answers": group.answers,
        "flagged": group.flagged,
        "recognition": group.errors and _errors(group.errors),
        "detection": group.detection and _figures(group.detection),
    }


def _errors(errors: Errors) -> dict[str, Any]:
    return {"wer": errors.rate, **asdict(errors)}


def _figures(detection: Detection) -> dict[str, Any]:
    return {
        "counts": {**asdict(detection.counts), "scored": detection.scored},
        "scored_share": detection.scored / detection.answers,
        **{name: asdict(estimate) for name, estimate in detection.figures.items()},
        "statuses": detection.statuses,
        "spread": {name: asdict(spread) for name, spread in spreads(detection).items()},
        "prompts": {n: {**asdict(c), "aor": detection.recalls.get(n)} for n, c in detection.by_prompt.items()},
    }
