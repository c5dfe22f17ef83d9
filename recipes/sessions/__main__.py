"""Measures the figures in docs/sessions.md and docs/review.md.

examples:
  python -m recipes.sessions cuts work/                 answers cut within 2 s, on synthetic two-voice sessions
  python -m recipes.sessions review suites/*.csv        honest sessions reviewed, and planted faults found
  python -m recipes.sessions repeats suites/*.csv       the search for repeats, among up to 100,000 transcripts
  python -m recipes.sessions overhead manifest.csv      what the sessions and the report add to a run
  python -m recipes.sessions page suites/telephone.csv  the page with 20,000 answers; needs playwright and chromium

The tables are manifests of transcripts with a `speaker` column. Answers labelled off_topic are left out.
"""

from collections.abc import Sequence
from pathlib import Path

from pipeline.cli import Parser, run_command, say
from recipes.sessions.costs import overhead, page, repeats
from recipes.sessions.cuts import cuts
from recipes.sessions.reviews import review


def main(arguments: Sequence[str] | None = None) -> int:
    measures = {measure.__name__: measure for measure in (cuts, review, repeats, overhead, page)}
    parser = Parser("recipes.sessions", __doc__)
    parser.add_argument("measure", choices=measures)
    parser.add_argument("paths", type=Path, nargs="+")
    parser.add_seed()
    args = parser.parse_args(arguments)
    for line in measures[args.measure](args.paths, args.seed):
        say(line)
    return 0


if __name__ == "__main__":
    run_command(main)
