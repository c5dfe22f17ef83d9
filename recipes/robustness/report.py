"""The experiment's table, for a file and for the terminal."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from statistics import fmean

from pipeline.cli import counted
from pipeline.evaluation.intervals import FEW_PROMPTS, TOO_NARROW, Estimate
from pipeline.evaluation.layout import columns, percent
from pipeline.tables import format_table
from pipeline.verdicts import Status
from recipes.robustness.experiment import Point

_SUSPECT = 0.05


@dataclass(frozen=True)
class Series:
    """Points that were measured on the same answers, the references first."""

    name: str
    points: Sequence[Point]

    @property
    def title(self) -> str:
        detection = self.points[0].detection
        counts = f"{detection.counts.on_topic:,} on-topic, {detection.counts.off_topic:,} off-topic"
        return f"{self.name}: {counts}, {counted(len(detection.by_prompt), 'prompt')}"


def table(series: Sequence[Series]) -> bytes:
    rows = [_row(each.name, point) for each in series for point in each.points]
    return format_table(list(rows[0]), rows)


def lines(series: Series) -> Iterator[str]:
    yield f"{series.title}. In percent, with 95% intervals."
    rows: list[Sequence[object]] = [("errors", "WER", "AOR", "fall", "false alarms", "unclear", "recall")]
    for point in series.points:
        figures = point.detection.figures
        name = f"{point.source}: {point.condition}"
        cells = figures.get("aor"), point.fall, figures["false_alarms"], percent(_share(point, Status.UNCLEAR))
        rows.append((name, percent(point.wer), *cells, percent(figures["recall"].value)))
    yield from columns(rows)
    if len(series.points[0].detection.by_prompt) < FEW_PROMPTS:
        yield TOO_NARROW
    if _share(series.points[0], Status.OFF_TOPIC) > _SUSPECT:
        yield (
            "Many answers that are taken to be honest are off_topic with no errors at all. If they really are, they "
            "distort every row: find them with pipeline.run, and label them."
        )
    twins = [(point.detection.figures, point.twin.detection.figures) for point in series.points if point.twin]
    for key, name in (("aor", "AOR"), ("false_alarms", "False alarms")):
        if gaps := [100 * (twin[key].value - real[key].value) for real, twin in twins if key in real and key in twin]:
            yield (
                f"{name}, simulated less real at the same WER: {fmean(gaps):+.1f} points on average, "
                f"from {min(gaps):+.1f} to {max(gaps):+.1f} over {len(gaps)} conditions."
            )


def _row(answers: str, point: Point) -> dict[str, object]:
    detection, errors = point.detection, point.errors
    twin = point.twin.detection.figures if point.twin else {}
    return {
        "answers": answers,
        "source": point.source,
        "condition": point.condition,
        "wer": percent(point.wer),
        "words": errors.words,
        "substitutions": errors.substitutions,
        "deletions": errors.deletions,
        "insertions": errors.insertions,
        "prompts": len(detection.by_prompt),
        "on_topic": detection.counts.on_topic,
        "off_topic": detection.counts.off_topic,
        "scored": detection.scored,
        **_cells("aor", detection.figures.get("aor")),
        **_cells("aor_fall", point.fall),
        **_cells("false_alarms", detection.figures["false_alarms"]),
        **_cells("recall", detection.figures["recall"]),
        "honest_off_topic": percent(_share(point, Status.OFF_TOPIC)),
        "honest_unclear": percent(_share(point, Status.UNCLEAR)),
        **{f"simulated_{k}": percent(twin[k].value) if k in twin else None for k in ("aor", "false_alarms")},
    }


def _cells(name: str, estimate: Estimate | None) -> dict[str, object]:
    values = (estimate.value, estimate.low, estimate.high) if estimate else (None, None, None)
    return {f"{name}{end}": percent(value) for end, value in zip(("", "_low", "_high"), values, strict=True)}


def _share(point: Point, status: Status) -> float:
    return point.detection.statuses["on_topic"].get(status, 0) / point.detection.counts.on_topic
