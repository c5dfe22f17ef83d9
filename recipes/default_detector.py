"""Trains the shipped detector. docs/model-card.md describes the data. The same command resumes."""

from collections.abc import Sequence
from pathlib import Path

from pipeline.cli import Parser, run_command


def main(arguments: Sequence[str] | None = None) -> int:
    parser = Parser("recipes.default_detector", __doc__)
    parser.add_argument("nict_jle", type=Path, help="the NICT JLE pairs, as gzipped JSON lines")
    parser.add_argument("suites", type=Path, help="a folder of labelled suites, which set the thresholds only")
    parser.add_argument("--out", metavar="DIR", type=Path, required=True)
    parser.add_device()
    args = parser.parse_args(arguments)

    from detector.training.building import build_detector, finish_detector
    from detector.training.fitting import fit_thresholds
    from detector.training.plan import Schedule, Start
    from recipes.corpus import training_pairs
    from recipes.suites import honest_pairs, read_suites
    from runtime.device import pick_device

    honest = [pair for items in read_suites(args.suites).values() for pair in honest_pairs(items)]
    schedule = Schedule(epochs=2, learning_rate=4e-4, batch=64)
    scorer = build_detector(args.out, Start(), training_pairs([args.nict_jle]), schedule, pick_device(args.device))
    finish_detector(args.out, fit_thresholds(scorer, honest))
    return 0


if __name__ == "__main__":
    run_command(main)
