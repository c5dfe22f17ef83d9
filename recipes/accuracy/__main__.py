"""Measures a detector on labelled suites, beside the sentence-embedding cosine. Prints the model card's tables."""

from collections.abc import Sequence
from pathlib import Path

from pipeline.cli import Parser, run_command, say


def main(arguments: Sequence[str] | None = None) -> int:
    parser = Parser("recipes.accuracy", __doc__)
    parser.add_argument("suites", type=Path, help="a folder of manifests with prompt, transcript and label")
    parser.add_detector()
    parser.add_device()
    args = parser.parse_args(arguments)

    from pipeline.screener import Screener
    from recipes.accuracy.study import study
    from recipes.suites import read_suites

    with Screener(detector=args.detector, device=args.device) as screener:
        for line in study(screener, read_suites(args.suites)):
            say(line)
    return 0


if __name__ == "__main__":
    run_command(main)
