"""Draws AOR and false alarms against WER."""

from collections.abc import Sequence

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from pipeline.evaluation.drawing import band, literal, png
from recipes.robustness.experiment import Point, Source
from recipes.robustness.report import Series

_PAPERS = {13: "13%: Zha 2020", 23: "23%: Yoon 2017"}
_FIGURES = {"aor": "AOR (%)", "false_alarms": "false alarms at the fixed threshold (%, log above 5)"}
_RATES = (0, 1, 2, 3, 4, 5, 10, 20, 50, 100)
_MARKERS = "osD^vP<>Xp*h"


def draw(series: Sequence[Series]) -> bytes:
    figure = Figure((6.2 * len(series), 8.6), layout="constrained")
    grid = figure.subplots(2, len(series), sharex="col", squeeze=False)
    for each, panels in zip(series, grid.T, strict=True):
        for axes, (key, label) in zip(panels, _FIGURES.items(), strict=True):
            _panel(axes, each.points, key)
            axes.set_ylabel(label)
        panels[0].set_title(each.title.replace(": ", "\n"), fontsize=11)
        panels[1].set_xlabel("measured WER (%)")
        # The few percent that matter would be lost beside a condition that ruins the audio.
        panels[1].set_yscale("symlog", linthresh=5, linscale=1)
        panels[1].set_yticks(_RATES, map(str, _RATES))
        panels[1].set_ylim(0, 100)
    entries = {name: mark for axes in grid[1] for mark, name in zip(*axes.get_legend_handles_labels(), strict=True)}
    figure.legend(entries.values(), entries, loc="outside lower center", ncols=2 * len(series), fontsize=9)
    return png(figure)


def _panel(axes: Axes, points: Sequence[Point], key: str) -> None:
    real = [point for point in points if point.source in (Source.RECOGNISER, Source.DEGRADED)]
    simulated = [point for point in points if point not in real] + [point.twin for point in real if point.twin]
    curve = sorted((point for point in simulated if key in point.detection.figures), key=lambda point: point.wer)
    wers, (values, lows, highs) = [100 * p.wer for p in curve], band([p.detection.figures[key] for p in curve])
    axes.plot(wers, values, ".-", color="0.3", label="simulated errors, 95% interval")
    axes.fill_between(wers, lows, highs, color="0.3", alpha=0.12, linewidth=0)
    for place, point in enumerate(real):
        if key in point.detection.figures:
            value, low, high = band([point.detection.figures[key]])
            colour, marker = f"C{place}", _MARKERS[place % len(_MARKERS)]
            axes.vlines(100 * point.wer, low, high, colour, alpha=0.45)
            face = colour if point.source is Source.RECOGNISER else "white"
            axes.plot(100 * point.wer, value, marker, color=colour, mfc=face, mew=1.5, label=literal(point.condition))
    for wer, paper in _PAPERS.items():
        axes.axvline(wer, color="0.5", linestyle=":")
        height, end = (0.02, "bottom") if key == "aor" else (0.98, "top")
        axes.text(wer, height, paper, transform=axes.get_xaxis_transform(), rotation=90, ha="right", va=end, size=8)
    axes.grid(alpha=0.2)
