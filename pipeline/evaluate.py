"""Measures a finished run, as far as its columns allow: WER from `reference`, and AOR and the rest from `label`.

With honest answers only and no labels, make a labelled set first: python -m pipeline.mismatch --help

examples:
  python -m pipeline.evaluate results/
  python -m pipeline.evaluate results/ --by first_language --by level
  python -m pipeline.evaluate results/ --decisions decisions.csv
"""

from collections.abc import Sequence
from pathlib import Path

from pipeline.cli import Parser, fraction, run_command, say
from pipeline.evaluation import PREVALENCE

FIGURES = "evaluation.json"


def main(arguments: Sequence[str] | None = None) -> int:
    parser = Parser("pipeline.evaluate", __doc__)
    add = parser.add_argument
    add("results", type=Path, help="the results folder of a run")
    add("--out", metavar="DIR", type=Path, help="for the JSON and the plots (default: evaluation, inside the results)")
    add("--by", metavar="COLUMN", action="append", default=[], help="also report each value of this column; repeatable")
    add("--seen", metavar="FILE", type=Path, help="a table whose prompt column has the detector's training prompts")
    parser.add_decisions()
    add(
        "--prevalence",
        metavar="SHARE",
        type=fraction,
        default=PREVALENCE,
        help=f"the share of answers that are off-topic in real use, for precision (default: {PREVALENCE})",
    )
    args = parser.parse_args(arguments)

    from pipeline.evaluation.measurement import evaluate
    from pipeline.evaluation.plots import PLOTS, draw
    from pipeline.evaluation.report import as_json, lines
    from pipeline.labels import merge_decisions
    from pipeline.outputs import OutputFolder
    from pipeline.results import read_run

    run = read_run(args.results)
    if args.decisions:
        run = merge_decisions(run, args.decisions)
    folder = OutputFolder(args.out or args.results / "evaluation", (FIGURES, *PLOTS))
    evaluation = evaluate(run, args.by, args.seen, args.prevalence)
    files = {FIGURES: as_json(evaluation), **draw(evaluation)}
    folder.write(files)
    for line in (*lines(evaluation), "", f"Written to {folder.path}: {', '.join(files)}"):
        say(line)
    return 0


if __name__ == "__main__":
    run_command(main)
