"""The comparison of all the systems, and the two tables of Yoon et al."""

from collections.abc import Iterator, Sequence

import numpy as np

from detector.metrics import Scores, aor, prompt_recalls, prr3
from detector.systems import RESPONSE_VSM, parts
from pipeline.tables import format_table
from recipes.markdown import table
from recipes.reproduce.folds import Counts, cross_validate
from recipes.reproduce.papers import YOON, YOON_SPREAD, ZHA
from recipes.reproduce.runs import Runs

FILES = MARKDOWN, CSV = "tables.md", "table.csv"
_OURS = ("seen PRR3", "seen AOR", "unseen PRR3", "unseen AOR", "accuracy")
_COLUMNS = ("system", *_OURS, *(f"paper's {name}" for name in _OURS))

Figures = list[float | None]


def make(runs: Runs, rows: Sequence[str]) -> dict[str, bytes]:
    counts = {row: cross_validate(runs.data, np.column_stack([*map(runs.scores, parts(row))])) for row in rows}
    figures: dict[str, Figures] = {
        row: [*detection(runs, row), 100 * counts[row].pooled()[0], *ZHA.get(row, [None] * 4), YOON.get(row)]
        for row in rows
    }
    records = [dict(zip(_COLUMNS, [row, *values], strict=True)) for row, values in figures.items()]
    return {MARKDOWN: "\n".join(_lines(runs, figures, counts)).encode(), CSV: format_table(_COLUMNS, records)}


def detection(runs: Runs, row: str, part: int = 1) -> Figures:
    """PRR3 and AOR over the seen prompts, and then over the unseen."""
    data, scores = runs.data, runs.scores(row, part)
    places = {prompt: place for place, prompt in enumerate(data.rows)}
    prompts = np.array([places[item.prompt] for item in data.items])
    tested = ~(data.is_sample & (RESPONSE_VSM in parts(row)))
    figures: Figures = []
    for kept in (tested & np.array(data.seen), tested & ~np.array(data.seen)):
        recalls = np.array([*prompt_recalls(prompts[kept], data.on_topic[kept], scores[kept]).values()])
        figures += [100 * prr3(recalls), 100 * aor(recalls)] if len(recalls) else [None, None]
    return figures


def _lines(runs: Runs, figures: dict[str, Figures], counts: dict[str, Counts]) -> Iterator[str]:
    data = runs.data
    yield f"{len(data.training):,} training answers. {len(data.items):,} test rows, on {len(data.rows)} prompts."
    yield f"Word vectors: {runs.vectors}. Figures are percentages."
    yield from table(
        "system | seen PRR3 / AOR | unseen PRR3 / AOR | accuracy | paper: seen | unseen | accuracy",
        ([row, _both(f[:2]), _both(f[2:4]), f[4], _both(f[5:7]), _both(f[7:9]), f[9]] for row, f in figures.items()),
    )
    yield from table(
        "leaving one prompt out | accuracy | precision | recall | F",
        ([row, *(100 * figure for figure in counts[row].pooled())] for row in YOON if row in counts),
    )
    yield from table(
        "accuracy over prompts | mean | SD | minimum | maximum | paper: SD | minimum | maximum",
        ([row, *_spread(100 * counts[row].accuracies), *paper] for row, paper in YOON_SPREAD.items() if row in counts),
    )


def _both(figures: Figures) -> str:
    return " / ".join(f"{figure:.1f}" for figure in figures if figure is not None)


def _spread(values: Scores) -> list[float]:
    return [values.mean(), values.std(), values.min(), values.max()]
