"""An evaluation's pictures."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from scipy.special import ndtr, ndtri

from detector.metrics import det_curve
from pipeline.evaluation.detection import scored
from pipeline.evaluation.drawing import band, literal, png
from pipeline.evaluation.intervals import Estimate
from pipeline.evaluation.measurement import Evaluation
from pipeline.evaluation.report import NAMES

_ROWS = 30
_TICKS = (0.1, 0.5, 1, 2, 5, 10, 20, 40, 60, 80, 95)
_EDGES = (0.05, 98)


def draw(evaluation: Evaluation) -> dict[str, bytes]:
    """By file name: those that the run's columns allow."""
    return {name: png(figure) for name, plot in PLOTS.items() if (figure := plot(evaluation))}


def _det(evaluation: Evaluation) -> Figure | None:
    detection = evaluation.overall.detection
    if not detection or "auc" not in detection.figures:
        return None
    figure = Figure((5.6, 5.4), layout="constrained")
    axes, figures = figure.subplots(), detection.figures
    # The scale has no room for 0 or 100, so those lie on the frame.
    alarms, misses = (np.clip(100 * shares, *_EDGES) for shares in det_curve(*scored(evaluation.cases)))
    axes.plot(alarms, misses, label=f"by score: AUC {figures['auc']}", clip_on=False)
    used = np.clip([100 * figures["false_alarms"].value, 100 - 100 * figures["recall"].value], *_EDGES)
    axes.plot(*used, "o", label="by status, at the thresholds used", clip_on=False)
    deviates = (lambda percent: ndtri(percent / 100), lambda deviate: 100 * ndtr(deviate))
    axes.set(xlim=_EDGES, ylim=_EDGES, title="DET curve", xlabel="false alarms (%)", ylabel="off-topic missed (%)")
    for set_scale, axis in ((axes.set_xscale, axes.xaxis), (axes.set_yscale, axes.yaxis)):
        set_scale("function", functions=deviates)
        axis.set_ticks(_TICKS, [f"{tick:g}" for tick in _TICKS])
    axes.grid(alpha=0.3)
    axes.legend(loc="upper right")
    return figure


def _prompts(evaluation: Evaluation) -> Figure | None:
    detection = evaluation.overall.detection
    if not detection or not detection.recalls:
        return None
    worst = sorted(detection.recalls, key=detection.recalls.__getitem__)[:_ROWS]
    figure, (axes,) = _rows([f"{literal(name)} (n={detection.by_prompt[name].on_topic})" for name in worst], 1)
    axes.barh(range(len(worst)), [100 * detection.recalls[name] for name in worst])
    axes.axvline(100 * detection.figures["aor"].value, color="C1", label="AOR")
    axes.axvline(30, color="0.3", linestyle=":", label="PRR3's bar")
    title = f"The {len(worst)} hardest of {len(detection.recalls)} prompts, with their on-topic counts"
    axes.set(xlim=(0, 100), title=title, xlabel="off-topic recall at 99.9% on-topic recall (%)")
    figure.legend(loc="outside lower center", ncols=2)
    return figure


def _wer(evaluation: Evaluation) -> Figure | None:
    files = {name: errors for name, errors in evaluation.wer_by.get("file", {}).items() if errors.words}
    if not files:
        return None
    worst = sorted(files, key=lambda name: -(files[name].rate or 0))[:_ROWS]
    figure, (axes,) = _rows([literal(name) for name in worst], 1)
    left = np.zeros(len(worst))
    for kind in ("substitutions", "deletions", "insertions"):
        shares = [100 * getattr(files[name], kind) / files[name].words for name in worst]
        axes.barh(range(len(worst)), shares, left=left, label=kind)
        left = left + shares
    axes.set(title=f"The {len(worst)} worst of {len(files)} files", xlabel="WER (%)", xlim=(0, 1.05 * left.max() + 1))
    figure.legend(loc="outside lower center", ncols=3)
    return figure


def _groups(evaluation: Evaluation) -> Figure | None:
    labelled = {
        f"{literal(column)}: {literal(name)} (n={group.detection.answers})": group.detection.figures
        for column, groups in evaluation.groups.items()
        for name, group in groups.items()
        if group.detection and len(groups) <= _ROWS
    }
    if not labelled:
        return None
    keys = [key for key in ("false_alarms", "recall", "aor") if any(key in figures for figures in labelled.values())]
    figure, panels = _rows([*labelled], len(keys))
    for axes, key in zip(panels, keys, strict=True):
        _intervals(axes, {row: figures[key] for row, figures in enumerate(labelled.values()) if key in figures})
        axes.set_xlabel(f"{NAMES[key]} (%)")
    figure.suptitle("Groups, with 95% intervals")
    return figure


def _intervals(axes: Axes, estimates: Mapping[int, Estimate]) -> None:
    values, lows, highs = band([*estimates.values()])
    axes.hlines([*estimates], lows, highs)
    axes.plot(values, [*estimates], "o")
    axes.grid(alpha=0.3)


def _rows(labels: Sequence[str], panels: int) -> tuple[Figure, list[Axes]]:
    figure = Figure((6 + 2 * panels, 1.6 + 0.22 * len(labels)), layout="constrained")
    (row,) = figure.subplots(1, panels, sharey=True, squeeze=False)
    row[0].set_yticks(range(len(labels)), labels, fontsize=9)
    row[0].set_ylim(len(labels) - 0.4, -0.6)
    return figure, list(row)


PLOTS: dict[str, Callable[[Evaluation], Figure | None]] = {
    "det.png": _det,
    "prompts.png": _prompts,
    "wer.png": _wer,
    "groups.png": _groups,
}
